/** From what the backup holds and what the targets hold, to what is written. Pure. */
import { isWithin, toTextPath, type RawPath } from "../git/repo-path.ts";
import type { TreeEntry } from "../git/tree.ts";
import { Failure } from "../protocol/failure.ts";
import { plural } from "../protocol/text.ts";
import { databaseOf, SMALLEST_PAGE } from "../sources/sqlite-format.ts";
import type { Unwritten } from "./left-out.ts";
import type { Placed } from "./placement.ts";
import type { RestoreRequest } from "./request.ts";
import type { OthersNotes, Occupant } from "./survey.ts";

export type Action = "create" | "replace" | "delete" | "unchanged" | "keep";

export interface Step extends Placed {
  action: Action;
  /** It is a conflict copy of this file. */
  besideOf?: RawPath | undefined;
  /** In place of the backup's. */
  content?: Buffer | undefined;
  isMerged?: boolean;
  /** It is made only while the file is still this version, or for undefined, still absent. */
  expects?: { before: TreeEntry | undefined };
}

export interface RestorePlan {
  steps: Step[];
  unwritten: Unwritten[];
}

const ACTIONS = { nothing: "create", other: "replace", same: "unchanged" } as const;

function refuseOthersNotes(steps: Step[], others: OthersNotes[]): void {
  for (const { location, owner } of others) {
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

export function planSteps(
  surveyed: { placed: Placed; occupant: Occupant }[],
  { others, held }: { others: OthersNotes[]; held: Set<string> },
  { at, only, overwrite }: Pick<RestoreRequest, "at" | "only" | "overwrite">,
): RestorePlan {
  const wantsBackupsVersion = overwrite || at !== undefined || only !== undefined;
  const plan: RestorePlan = { steps: [], unwritten: [] };
  for (const { placed, occupant } of surveyed) {
    const isKnownNewer = placed.site.target.isInUse || held.has(toTextPath(placed.stored));
    const isNewer = occupant.is === "other" && isKnownNewer && !wantsBackupsVersion;
    // Whoever links a tool's file into a dotfiles repo keeps it there.
    if (
      occupant.is === "immovable" &&
      occupant.isLinked &&
      placed.site.target.source.policy === "setup"
    )
      plan.steps.push({ ...placed, action: "keep" });
    else if (occupant.is === "immovable") {
      plan.unwritten.push({ location: placed.location, cause: occupant.cause });
    } else plan.steps.push({ ...placed, action: isNewer ? "keep" : ACTIONS[occupant.is] });
  }
  if (!overwrite) refuseOthersNotes(plan.steps, others);
  return plan;
}

/** Format 1 may have a database's side files. They come back with it, or not at all. */
export function withDatabasesWhole(steps: Step[]): Step[] {
  const byPath = new Map(steps.map((step) => [step.stored, step]));
  return steps.map((step) => {
    const database = byPath.get(databaseOf(step.stored) ?? "");
    if (!database || database.action === "unchanged" || database.size % SMALLEST_PAGE !== 0)
      return step;
    return { ...step, action: isWrite(database) ? "replace" : "keep" };
  });
}

export const isWrite = ({ action }: Step) => action === "create" || action === "replace";
