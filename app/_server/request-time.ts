import { cache } from "react";

/** One reading of the clock for a whole page, so that its parts agree. */
export const requestTime = cache(() => Date.now());
