/** What `tidy`, `undo` and the project's git have written, so that the loss guard does not miss what the owner had them take out. */
import * as z from "zod/mini";
import { asRawPath } from "../git/repo-path.ts";
import { DAY } from "../protocol/time.ts";
import type { Home } from "./home.ts";
import { agentRecord } from "./records.ts";

/** A snapshot from before an edit is compared with for 30 days after it. */
const KEPT_MS = 31 * DAY;

const editSchema = z.object({
  atMs: z.number(),
  /** The last snapshot before it. */
  commit: z.string(),
  /** The blob that each file became, which is the empty one where it was deleted. */
  files: z.array(z.object({ path: z.pipe(z.string(), z.transform(asRawPath)), id: z.string() })),
});

export type AskedEdit = z.infer<typeof editSchema>;

const record = agentRecord("askedEdits", z.array(editSchema));

export const readAskedEdits = (home: Home, agent: string) => record(home, agent).read() ?? [];

export function recordAskedEdit(home: Home, agent: string, edit: AskedEdit): void {
  const isKept = ({ atMs }: AskedEdit) => edit.atMs - atMs < KEPT_MS;
  record(home, agent).update((was) => [...(was?.filter(isKept) ?? []), edit]);
}
