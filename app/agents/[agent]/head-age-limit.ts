import * as z from "zod";

const error = "The limit must be between 0.25 and 8,760 hours, or empty for none.";

/** From a field in hours, which may be empty, to minutes or null. */
export const headAgeLimitSchema = z
  .union([z.literal(""), z.coerce.number().min(0.25, error).max(8760, error)], { error })
  .transform((hours) => (hours === "" ? null : Math.round(hours * 60)));
