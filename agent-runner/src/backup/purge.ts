/**
 * Takes a text out of a backup's history. The caller holds the agent's lock, and has just backed up.
 * All is written in the cache first and leaves in one push, so a kill leaves the old history or the new.
 */
import { readValidConfigs } from "../config/config.ts";
import { markedPath, tracesOf, withMarks } from "../core/marks.ts";
import { ACCEPTED } from "../core/trust.ts";
import type { RefMove } from "../git/remote.ts";
import { toRawPath, toTextPath, type RawPath } from "../git/repo-path.ts";
import { MODE } from "../git/tree.ts";
import { configPath } from "../machine/home.ts";
import { withAgentLock } from "../machine/lock.ts";
import { membershipOf } from "../machine/membership.ts";
import { rememberTraces } from "../machine/purged.ts";
import { Failure } from "../protocol/failure.ts";
import { isUserFile } from "../protocol/layout.ts";
import { MANIFEST_PATH } from "../protocol/manifest.ts";
import { redact } from "../protocol/redact.ts";
import { listSome } from "../protocol/text.ts";
import { readOuter } from "../repository/encrypted/open.ts";
import type { Repository } from "../repository/repository.ts";
import { rewriteHistory, rewriteRef, type Rewrite } from "../repository/rewrite.ts";
import { readSourceFile } from "../sources/read-file.ts";
import { openCache } from "./cache.ts";
import { withLastBackup } from "./last-backup.ts";
import { withOwnFiles } from "./manifest.ts";
import { cleanMachine, openSetAside } from "./meet-purge.ts";
import { commitTree } from "./own-push.ts";
import { findInHistory, hasText } from "./purge-check.ts";
import { openCommit } from "./put-back.ts";
import { listAgentFiles } from "./read.ts";
import { carryAlone, fetchOtherRefs, pushCommit } from "./remote.ts";
import type { LocalAgent, RunRequest } from "./request.ts";
import { loadState, requireSeen, updateState } from "./state.ts";
import { signerOf } from "./vouch.ts";

const shown = (path: RawPath, texts: string[]) => redact(toTextPath(markedPath(path, texts)));

async function listOnDisk(agent: LocalAgent, texts: string[]): Promise<string[]> {
  const holders: string[] = [];
  for (const file of listAgentFiles(agent).flatMap(({ files }) => files)) {
    const read = await readSourceFile(file);
    const isInside = read && "bytes" in read && withMarks(read.bytes, texts) !== read.bytes;
    if (isInside || markedPath(file.path, texts) !== file.path)
      holders.push(shown(file.path, texts));
  }
  return holders;
}

/** The newest snapshot's notes get marks like any others, unless this disk has the text too. */
async function refuseAtTip(request: RunRequest, repo: Repository, tip: string, texts: string[]) {
  const has = (content: Buffer) => withMarks(content, texts) !== content;
  const keysWithText = (fields: object) =>
    Object.entries(fields).flatMap(([key, value]) =>
      has(Buffer.from(JSON.stringify(value ?? null))) ? key : [],
    );
  const rules = keysWithText(request.config.rules);
  if (rules.length > 0) {
    throw new Failure("purge-refused", {
      message: `The text is in the config, under ${listSome(rules)}, and each backup records those rules. Nothing was purged.`,
      remedy: `Reword the rule in ${configPath(request.home, request.config.name)}, such as with * in the text's place, then run this again.`,
    });
  }
  const files = Array.from(await repo.readTree(tip), ([path, entry]) => ({ path, ...entry }));
  // A name on the list of what waits cannot change, or members would take the file for accepted.
  const holders = (membershipOf(request)?.vouched?.waiting ?? [])
    .filter((path) => markedPath(path, texts) !== path)
    .map((path) => shown(path, texts));
  let isInNotes = false;
  const blobs = files.filter(({ mode }) => mode !== MODE.submodule);
  for await (const [{ path }, content] of repo.readBlobs(blobs))
    if (path === MANIFEST_PATH && has(content)) {
      // The purge itself writes `purgedPaths` anew.
      const keys = keysWithText({ ...(await repo.readManifest(tip)), purgedPaths: [] });
      holders.push(...keys.map((key) => `"${key}" of ${MANIFEST_PATH}`));
    } else if (markedPath(path, texts) !== path || has(content)) {
      if (isUserFile(path) || path.startsWith(ACCEPTED)) isInNotes = true;
      else holders.push(shown(path, texts));
    }
  const onDisk = isInNotes ? await listOnDisk(request, texts) : [];
  if (onDisk.length > 0) {
    throw new Failure("purge-refused", {
      message: `This machine still has that text, in ${listSome(onDisk)}. Nothing was purged.`,
      remedy: "Take it out, then run this again.",
    });
  }
  if (holders.length === 0) return;
  throw new Failure("purge-refused", {
    message: `The newest backup still has that text, in ${listSome(holders)}. Nothing was purged.`,
    remedy:
      "Take it out, or reject the change that waits with memkeep pull --reject. Then run this again.",
  });
}

/** Sorts the remote's other refs into the agent's tags, which move, and the rest that have the text. */
async function planRefs(request: RunRequest, repo: Repository, text: string, { ids }: Rewrite) {
  const [tip, texts] = [requireSeen(request), [text]];
  const [tags, holders]: [RefMove[], string[]] = [[], []];
  for (const { name, id } of await fetchOtherRefs(request, repo, tip.branch)) {
    const commit = await repo.resolveCommit(id);
    if (!commit) continue;
    const inner = request.config.encryption ? await openCommit(request, repo, commit) : commit;
    // What no key here opens may be this agent's, from before a take-over.
    const lockedFor = inner ? null : (await readOuter(repo, commit))?.manifest.agent.name;
    if (lockedFor === request.config.name || hasText(Buffer.from(name), text)) holders.push(name);
    else if (
      inner &&
      name.startsWith("refs/tags/") &&
      (await repo.descendsFrom(tip.commit, inner))
    ) {
      const marked = ids.get(inner);
      if (marked && inner !== commit) ids.set(commit, await carryAlone(request, repo, marked));
      const to = await rewriteRef(repo, id, ids, texts);
      if (to !== id) tags.push({ name, id, to });
    } else if (inner) {
      const { isFound } = await findInHistory(repo, [inner], text);
      if (isFound || (await rewriteRef(repo, id, new Map(), texts)) !== id) holders.push(name);
    }
  }
  return { tags, holders };
}

export type PurgePlan = Awaited<ReturnType<typeof planPurge>>;

export async function planPurge(request: RunRequest, text: string) {
  const { repo } = await openCache(request.home, request.config.name);
  const [tip, texts] = [requireSeen(request), [text]];
  await refuseAtTip(request, repo, tip.commit, texts);
  const bundles = await openSetAside(request, repo);
  const owned = [tip.commit, ...bundles.values()].filter((commit) => commit !== null);
  const rewrite = await rewriteHistory(repo, owned, texts, request.onProgress);
  const purgedPaths = [...rewrite.paths].map(toTextPath).map(redact);
  request.onProgress("Looking for other spellings");
  const rewritten = owned.map((commit) => rewrite.ids.get(commit) ?? commit);
  const { paths, isInMessage } = await findInHistory(repo, rewritten, text);
  const missed = paths.map((path) => shown(path, texts));
  if (isInMessage) missed.push("a commit message");
  const refs = await planRefs(request, repo, text, rewrite);
  return { ...rewrite, ...refs, tip, texts, purgedPaths, missed, bundles };
}

/** Takes the text for that of a purge which this machine could not work out. False if there was none. */
export function learnPurged(agent: LocalAgent, text: string): boolean {
  if (loadState(agent).unknownPurgeAtMs === undefined) return false;
  rememberTraces(agent.home, agent.config, tracesOf([text]));
  updateState(agent, { unknownPurgeAtMs: undefined });
  return true;
}

/** The cache keeps what it fetched from a repo that the agent had before. */
export async function isInCache({ home, config }: LocalAgent, text: string): Promise<boolean> {
  const { repo } = await openCache(home, config.name);
  const objects = await repo.text(["cat-file", "--batch-all-objects", "--batch-check"]);
  const blobs = (objects.match(/^\w+(?= blob )/gm) ?? []).map((id) => ({ id }));
  let isFound = false;
  for await (const [, content] of repo.readBlobs(blobs))
    isFound ||= withMarks(content, [text]) !== content;
  return isFound;
}

/** The machine's other agents whose history has the text, or cannot be read. One secret is often in several. */
export async function listOtherHolders(request: RunRequest, text: string): Promise<string[]> {
  const { home, machine } = request;
  const holders: string[] = [];
  for (const config of readValidConfigs(home)) {
    const agent = { home, machine, config };
    const isIn = async (repo: Repository, tip: string) =>
      (await findInHistory(repo, [tip], text)).isFound;
    const look = async () => !!loadState(agent).seen && withLastBackup(agent, isIn);
    if (config.name === request.config.name) continue;
    request.onProgress(`Reading the backup of ${config.name}`);
    if (await withAgentLock(home, config.name, look).catch(() => true)) holders.push(config.name);
  }
  return holders;
}

export async function purge(request: RunRequest, plan: PurgePlan): Promise<void> {
  const { repo } = await openCache(request.home, request.config.name);
  const { tip, texts, ids, tags } = plan;
  const parent = ids.get(tip.commit) ?? tip.commit;
  const [tree, manifest] = [await repo.readTree(parent), await repo.readManifest(tip.commit)];
  const earlier = (manifest?.purgedPaths ?? []).map((path) => shown(toRawPath(path), texts));
  const record = {
    purges: (manifest?.purges ?? 0) + 1,
    purgedPaths: [...new Set([...earlier, ...plan.purgedPaths])].sort(),
  };
  const contents = manifest ? withOwnFiles(tree, { ...manifest, ...record }, new Map()) : [];
  const commit = await commitTree(request, repo, { parent, tree, contents }, signerOf(request));
  rememberTraces(request.home, request.config, tracesOf(texts));
  updateState(request, { untoldPurge: record.purges });
  const { head } = await pushCommit(request, repo, commit, tip, { startsAnew: true, tags });
  if (head.commit !== commit) {
    throw new Failure("remote-busy", {
      message: "The remote has changed meanwhile, so nothing was purged.",
      remedy: "Run this again.",
    });
  }
  await cleanMachine(request, repo, { ...plan, ids: ids.set(tip.commit, commit), record });
}
