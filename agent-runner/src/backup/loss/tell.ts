/** What a run says of the text that went. Pure. */
import { toTextPath } from "../../git/repo-path.ts";
import type { DroppedFile, GoneFile, LossRecord, LostFile } from "../../machine/agent-state.ts";
import { redact } from "../../protocol/redact.ts";
import type { Notice, Run } from "../../protocol/report.ts";
import { plural, shortCommit } from "../../protocol/text.ts";
import { notice } from "../notices.ts";

const MOST_LISTED = 100;

/** One notice for all of it, the same from run to run. */
export function describeLoss(lost: LostFile[]): Notice[] {
  // The guard lists the newest snapshot first, and the oldest is the one from before all of it.
  const first = lost.find(({ commit }) => commit === lost.at(-1)?.commit);
  if (!first) return [];
  const [path, others] = [toTextPath(first.path), new Set(lost.map((file) => file.path)).size - 1];
  const what = others > 0 ? `${path} and ${plural(others, "more file")}` : path;
  const { commit } = first;
  const where = lost.some(({ isSetAside }) => isSetAside)
    ? "The remote has lost that history too, so the only copy is the one set aside on this machine."
    : `The last good commit is ${shortCommit(commit)}.`;
  const ifRenamed = lost.every(({ path, isBlank }) => isBlank && !/^memory(-[^/]+)?\//.test(path))
    ? " If the tracker was only renamed or moved, give its new path to `memkeep add` with --tracker instead."
    : "";
  return [notice("loss", `Text was lost from ${what}. ${where}${ifRenamed}`, { commit })];
}

/** The tip on top of which its text went. */
export const baseOf = ({ judgedOn, commit }: DroppedFile) => judgedOn ?? commit;

/** For what the commit on top of `base` dropped. */
export function describeDropped(dropped: DroppedFile[], base: string | undefined): Notice[] {
  return dropped
    .filter((file) => baseOf(file) === base)
    .map(({ path: stored, commit }) => {
      const path = toTextPath(stored);
      const message = `${path} dropped text. Its last whole version is in ${shortCommit(commit)}.`;
      return notice("file-shrank", message, { path, commit });
    });
}

export function listGone({ lost, dropped }: LossRecord): NonNullable<Run["gone"]> {
  const listed = (level: string, files: GoneFile[]) =>
    files.slice(0, MOST_LISTED).map(({ path, commit, atMs }) => {
      return { path: redact(toTextPath(path)), level, commit, at: new Date(atMs).toISOString() };
    });
  const files = [...listed("loss", lost), ...listed("dropped", dropped)];
  return { files, more: lost.length + dropped.length - files.length };
}
