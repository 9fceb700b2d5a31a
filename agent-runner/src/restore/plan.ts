/** From what the backup holds and what the targets hold, to what is written. Pure. */
import { isWithin, toTextPath } from "../git/repo-path.ts";
import { Failure } from "../protocol/failure.ts";
import { plural } from "../protocol/text.ts";
import type { Unwritten } from "./left-out.ts";
import type { Placed } from "./placement.ts";
import type { RestoreRequest } from "./request.ts";
import type { Claim, Finding } from "./survey.ts";

export type Action = "create" | "replace" | "unchanged" | "keep";

export interface Step extends Placed {
  action: Action;
}

export interface Plan {
  steps: Step[];
  unwritten: Unwritten[];
}

const ACTIONS = { nothing: "create", other: "replace", same: "unchanged" } as const;

function refuseOthersNotes(steps: Step[], claims: Claim[]): void {
  for (const { location, owner } of claims) {
    const overwritten = steps.filter(
      (step) => step.action === "replace" && isWithin(step.location, location),
    );
    const [first] = overwritten;
    if (!first) continue;
    throw new Failure("restore-refused", {
      message: `${toTextPath(location)} is also used by ${owner}, and ${plural(overwritten.length, "file")} there, such as ${toTextPath(first.path)}, would be overwritten. Nothing was written.`,
      remedy: `Name another target with --${first.site.target.source.kind}, or add --overwrite, which keeps a safety copy.`,
    });
  }
}

export function planRestore(
  surveyed: { placed: Placed; finding: Finding }[],
  claims: Claim[],
  { at, only, overwrite }: Pick<RestoreRequest, "at" | "only" | "overwrite">,
): Plan {
  const wantsBackupsVersion = overwrite || at !== undefined || only !== undefined;
  const plan: Plan = { steps: [], unwritten: [] };
  for (const { placed, finding } of surveyed) {
    const isNewer = finding.is === "other" && placed.site.target.isInUse && !wantsBackupsVersion;
    if (finding.is === "immovable") {
      plan.unwritten.push({ location: placed.location, cause: finding.cause });
    } else plan.steps.push({ ...placed, action: isNewer ? "keep" : ACTIONS[finding.is] });
  }
  if (!overwrite) refuseOthersNotes(plan.steps, claims);
  return plan;
}

export const isWrite = ({ action }: Step) => action === "create" || action === "replace";
