/** From a commit of the outer history to the inner history that its parts hold. */
import { isAboutContent } from "../../git/process.ts";
import { README_PATH, type OuterManifest } from "../../protocol/encryption.ts";
import { Failure } from "../../protocol/failure.ts";
import {
  MANIFEST_PATH,
  parseOuterManifest,
  refuseUnknownManifest,
} from "../../protocol/manifest.ts";
import { rangeOf } from "../history.ts";
import { INDEX_PACK } from "../partial.ts";
import type { Repository } from "../repository.ts";
import { decrypt } from "./age.ts";
import { parseBundle } from "./bundles.ts";
import { findGap, type OpenedPart, type Part } from "./parts.ts";
import { innerTipOf } from "./record.ts";

export interface Outer {
  manifest: OuterManifest;
  parts: Part[];
  /** How many other files someone has put there, in the clear. */
  strays: number;
}

function damaged(cause: string): Failure {
  return new Failure("remote-damaged", {
    message: `The encrypted backup is not whole: ${cause}.`,
    remedy:
      "If someone changed the repo, undo that with git revert. To restore meanwhile, clone it, reset the clone to the last commit by memkeep, and give that to --remote.",
  });
}

/** It needs no key. Null for a commit that is not of an encrypted backup. */
export async function readOuter(repo: Repository, commit: string): Promise<Outer | null> {
  const text = (await repo.findBlob(`${commit}:${MANIFEST_PATH}`))?.toString("utf8") ?? "";
  const manifest = parseOuterManifest(text);
  if (!manifest) {
    refuseUnknownManifest(text);
    return null;
  }
  const parts: Part[] = [];
  let strays = 0;
  for await (const { path: name, id, size } of repo.listFiles(commit)) {
    if (/^[^/]+\.age$/.test(name)) parts.push({ name, id, size });
    else if (name !== README_PATH && name !== MANIFEST_PATH) strays += 1;
  }
  const gap = findGap(parts, manifest);
  if (gap) throw damaged(gap);
  return { manifest, parts, strays };
}

/** Those of the keys that open it. Two parts are tried, so that one foreign part is not blamed on the key. */
export async function findOpeners(repo: Repository, parts: Part[], identities: string[]) {
  const smallest =
    identities.length > 0 ? parts.toSorted((a, b) => a.size - b.size).slice(0, 2) : [];
  const openers = new Set<string>();
  for await (const [, file] of repo.readBlobs(smallest)) {
    for (const identity of identities)
      if ((await decrypt(file, [identity])) !== "wrong-key") openers.add(identity);
  }
  return [...openers];
}

/** Each part with its bundle. One of the keys is known to open the backup. */
export async function* decryptParts<Each extends Part>(
  repo: Repository,
  parts: Each[],
  identities: string[],
): AsyncGenerator<[Each, Buffer]> {
  for await (const [part, file] of repo.readBlobs(parts)) {
    const content = await decrypt(file, identities);
    if (content === "damaged") throw damaged(`${part.name} is damaged`);
    if (content === "wrong-key")
      throw damaged(
        `the key that opens its other parts does not open ${part.name}, which is damaged or from another backup`,
      );
    yield [part, content];
  }
}

/** If `work` fails, that is the backup's damage, unless it only needed old versions that are still waiting. */
async function orDamaged(repo: Repository, cause: string, work: () => Promise<unknown>) {
  const retry = async (error: unknown) => {
    if (!repo.leftOut?.hasWaitingPacks) throw error;
    await repo.leftOut.fetchAll();
    await work();
  };
  await work()
    .catch(retry)
    .catch((error: unknown) => {
      throw isAboutContent(error) ? damaged(`${cause} (${error.message})`) : error;
    });
}

/** Only the files of earlier snapshots may be missing, and only while packs are waiting. */
async function checkHistory(repo: Repository, tip: string, base: string | null) {
  const walk = (...args: string[]) => repo.output(["rev-list", "--objects", "--quiet", ...args]);
  const range = rangeOf({ tip, since: base });
  if (!repo.leftOut?.hasWaitingPacks) return walk(...range);
  await walk("--filter=blob:none", ...range);
  return walk("--no-walk", tip);
}

async function takeIn(repo: Repository, name: string, content: Buffer, base: string | null) {
  const bundle = parseBundle(content);
  if (!bundle) throw damaged(`${name} holds no git bundle`);
  const { prerequisites, main, hasOnlyOldVersions, pack } = bundle;
  const tip = main ?? base;
  if (!tip || (base ? !prerequisites.includes(base) : prerequisites.length > 0))
    throw damaged(
      `${name} does not follow the parts before it, so one is missing, out of order or from another backup`,
    );
  const index = () => repo.output(INDEX_PACK, { input: pack });
  // The checksum keeps apart the packs of two histories that use the same part numbers.
  if (hasOnlyOldVersions && repo.leftOut)
    repo.leftOut.keepWaiting(`${name}-${pack.subarray(-20).toString("hex")}`, pack);
  else await orDamaged(repo, `${name} cannot be unpacked`, index);
  return tip;
}

/** The parts at the start that are as they were when `known` was read. */
function unchangedParts({ parts }: Outer, known: OpenedPart[]): OpenedPart[] {
  const firstNew = known.findIndex(({ id }, index) => parts[index]?.id !== id);
  return known
    .slice(0, firstNew < 0 ? undefined : firstNew)
    .map(({ tip }, index) => ({ ...(parts[index] as Part), tip }));
}

/** Decrypts into `repo` the parts that are not `known`, and checks that they make one whole history. */
export async function openParts(
  repo: Repository,
  outer: Outer,
  identities: string[],
  known: OpenedPart[] = [],
): Promise<OpenedPart[]> {
  const unchanged = unchangedParts(outer, known);
  const parts = [...unchanged];
  for await (const [part, content] of decryptParts(
    repo,
    outer.parts.slice(parts.length),
    identities,
  ))
    parts.push({ ...part, tip: await takeIn(repo, part.name, content, innerTipOf({ parts })) });
  const [tip, base] = [innerTipOf({ parts }) ?? "", innerTipOf({ parts: unchanged })];
  await orDamaged(repo, "its parts lack some of its history", () => checkHistory(repo, tip, base));
  // One recovery key may open a whole fleet's backups, so the key does not show whose parts these are.
  const owner = (await repo.readManifest(tip))?.agent;
  if (owner && owner.id !== outer.manifest.agent.id)
    throw damaged("its parts are from another agent's backup");
  return parts;
}
