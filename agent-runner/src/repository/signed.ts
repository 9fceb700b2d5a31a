/** What a shared agent's history says of signatures and members. None of it is checked here. */
import * as z from "zod/mini";
import type { Range, SignedHistory } from "../core/trust.ts";
import { asRawPath } from "../git/repo-path.ts";
import type { BareRepo } from "../git/repo.ts";
import { MODE } from "../git/tree.ts";
import { formatJson } from "../protocol/manifest.ts";
import {
  chainSchema,
  findSignature,
  MEMBERS_PATH,
  type SignedCommit,
} from "../protocol/members.ts";
import { parseJson } from "../protocol/text.ts";
import { listLog, rangeOf } from "./history.ts";

export const waitingSchema = z.array(z.pipe(z.string(), z.transform(asRawPath)));

const membersFileSchema = z.object({ chain: chainSchema, waiting: waitingSchema });

export type MembersFile = z.infer<typeof membersFileSchema>;

export const formatMembersFile = ({ chain, waiting }: MembersFile) =>
  Buffer.from(formatJson({ chain, waiting }));

const parse = (bytes: Buffer | null) =>
  membersFileSchema.safeParse(parseJson(bytes?.toString("utf8") ?? "")).data ?? null;

export async function readMembersFile(repo: BareRepo, commit: string) {
  return parse(await repo.findBlob(`${commit}:${MEMBERS_PATH}`));
}

/** Each version that a commit in the range has brought, the oldest first. */
export async function* walkMembersFiles(repo: BareRepo, range: Range) {
  const flags = ["--reverse", "--topo-order", "--full-history", "--raw"];
  const log = await listLog(repo, rangeOf(range), flags, { paths: [MEMBERS_PATH] });
  const versions = log.flatMap(({ changes }) => changes.map(({ after }) => after));
  const ids = new Set(versions.flatMap((after) => (after?.mode === MODE.file ? after.id : [])));
  for await (const [, bytes] of repo.readBlobs(Array.from(ids, (id) => ({ id })))) {
    const file = parse(bytes);
    if (file) yield file;
  }
}

/** The newest first, whether signed or not. */
export async function listSigned(repo: BareRepo, range: Range): Promise<SignedCommit[]> {
  const log = await listLog(repo, rangeOf(range), ["--topo-order"], { details: "%B" });
  return log.map(({ commit, tree, parent, details }) => ({
    commit,
    tree,
    parent,
    signature: findSignature(details),
  }));
}

export const signedHistoryOf = (repo: BareRepo): SignedHistory => ({
  has: (commit) => repo.has(commit),
  descendsFrom: (commit, ancestor) => repo.descendsFrom(commit, ancestor),
  readTree: (commit) => repo.readTree(commit),
  walkLists: (range) => walkMembersFiles(repo, range),
  listSigned: (range) => listSigned(repo, range),
  readWaiting: async (commit) => (await readMembersFile(repo, commit))?.waiting ?? [],
});
