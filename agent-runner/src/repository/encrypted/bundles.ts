/** The git bundles that the parts hold. Stock git must be able to pull `main` from each in turn. */
import { createHash } from "node:crypto";
import fs from "node:fs";
import { deflateSync } from "node:zlib";
import { objectId } from "../../git/tree.ts";
import { bundleHeader } from "../bundle.ts";
import { rangeOf } from "../history.ts";
import { LARGE_FILE_BYTES } from "../partial.ts";
import { replay } from "../rejoin.ts";
import type { Repository } from "../repository.ts";

/** GitHub warns of a file over 50 MiB, and refuses one over 100. */
const MOST_BYTES = 48 * 1024 * 1024;

const MAIN = "refs/heads/main";

/** Long chains of deltas keep a roll-up from holding several whole copies of a log. */
const PACK = ["pack-objects", "--progress", "--delta-base-offset", "--depth=250"];
const PACK_CONFIG = { "pack.windowMemory": "64m" };

/** Marks a piece that holds only old versions of large files, so that a reader may index it later. */
const OLD_VERSIONS = "old versions";
/** Git hashes this much in a few hundredths of a second, so less is not worth a piece. */
const LEAST_OLD_BYTES = 8_000_000;

export interface Bundle {
  content: Buffer;
  /** Where `main` is after it. */
  tip: string;
}

/**
 * What `commit` has and `base` lacks, as lines for pack-objects. `old` are the large files that `commit` no
 * longer has. `edges` are commits that a reader has already, whose files a pack may build on.
 */
async function listObjects(repo: Repository, commit: string, base: string | null) {
  const range = rangeOf({ tip: commit, since: base });
  await repo.leftOut?.fetchFilesOf(...range);
  const listing = await repo.output(["rev-list", "--objects-edge", ...range]);
  // After the id comes a path, which is only a hint, and which pack-objects refuses if it is very long.
  const lines = listing.toString("latin1").match(/^-?[0-9a-f]{40}[^\n]{0,1000}/gm) ?? [];
  const edges = lines.filter((line) => line.startsWith("-"));
  const all = lines.filter((line) => !line.startsWith("-"));
  const format = "--batch-check=%(objecttype) %(objectsize) %(objectname)";
  const input = all.map((line) => `${line.slice(0, 40)}\n`).join("");
  const [described, tree] = await Promise.all([
    repo.text(["cat-file", format], { input }),
    repo.readTree(commit),
  ]);
  const current = new Set(Array.from(tree.values(), ({ id }) => id));
  const oldIds = new Set<string>();
  let oldBytes = 0;
  for (const [, size, id = ""] of described.matchAll(/^blob (\d+) (\w+)$/gm)) {
    if (Number(size) < LARGE_FILE_BYTES || current.has(id)) continue;
    oldIds.add(id);
    oldBytes += Number(size);
  }
  const isOld = (line: string) => oldBytes >= LEAST_OLD_BYTES && oldIds.has(line.slice(0, 40));
  return { edges, old: all.filter(isOld), rest: all.filter((line) => !isOld(line)) };
}

const asInput = (lines: string[]) =>
  Buffer.from(lines.map((line) => `${line}\n`).join(""), "latin1");

/** Null if it would be too large for one file. */
async function writePack(repo: Repository, lines: string[]): Promise<Buffer | null> {
  const chunks: Buffer[] = [];
  let size = 0;
  const args = [...PACK, "--stdout"];
  for await (const chunk of repo.chunks(args, asInput(lines), { config: PACK_CONFIG })) {
    if ((size += chunk.length) > MOST_BYTES) return null;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** One pack, or several where one would be too large. */
async function* writePacks(repo: Repository, edges: string[], objects: string[]) {
  const whole = await writePack(repo, [...edges, ...objects]);
  if (whole) return yield* [{ pack: whole, isLast: true }];
  const dir = `${repo.dir}/pieces.tmp`;
  const remove = () => fs.rmSync(dir, { recursive: true, force: true });
  remove();
  fs.mkdirSync(dir);
  try {
    const args = [...PACK, `--max-pack-size=${MOST_BYTES}`, `${dir}/piece`];
    const options = { input: asInput(objects), config: PACK_CONFIG };
    const names = (await repo.text(args, options)).split("\n");
    for (const name of names) {
      const pack = fs.readFileSync(/* turbopackIgnore: true */ `${dir}/piece-${name}.pack`);
      yield { pack, isLast: name === names.at(-1) };
    }
  } finally {
    remove();
  }
}

function asBundle(pack: Buffer, commit: string, base: string | null): Bundle {
  return { content: Buffer.concat([bundleHeader({ [MAIN]: commit }, base), pack]), tip: commit };
}

const TAG_TYPE = 4;
const [COUNT_OFFSET, CHECKSUM_BYTES] = [8, 20];

/**
 * A bundle of objects that a later one needs. Git would skip a bundle whose `main` it has already, so
 * here `main` is a new tag of that commit, added to the pack as gitformat-pack(5) has it.
 */
function asPiece(pack: Buffer, base: string, comment?: string): Bundle {
  const checksum = pack.subarray(-CHECKSUM_BYTES).toString("hex");
  const tagger = "tagger memkeep <memkeep@memkeep.invalid> 0 +0000";
  const tag = Buffer.from(`object ${base}\ntype commit\ntag main\n${tagger}\n\n${checksum}\n`);
  const entry = Buffer.of(0x80 | (TAG_TYPE << 4) | (tag.length & 0xf), tag.length >> 4);
  const body = Buffer.concat([pack.subarray(0, -CHECKSUM_BYTES), entry, deflateSync(tag)]);
  body.writeUInt32BE(body.readUInt32BE(COUNT_OFFSET) + 1, COUNT_OFFSET);
  const header = bundleHeader({ "refs/tags/main": objectId("tag", tag) }, base, comment);
  const content = Buffer.concat([header, body, createHash("sha1").update(body).digest()]);
  return { content, tip: base };
}

/** A commit with no parent whose files are sure to fit into one bundle. */
async function findSmallRoot(repo: Repository, commit: string): Promise<string | null> {
  for (const root of (await repo.text(["rev-list", "--max-parents=0", commit])).split("\n")) {
    let bytes = 0;
    for await (const { path, size } of repo.listFiles(root)) bytes += size + path.length + 200;
    if (bytes < MOST_BYTES * 0.9) return root;
  }
  return null;
}

/**
 * Pieces need a commit before them. So where a history starts with too much for one bundle, this gives
 * a child of `commit`, with the same files, whose second parent is an empty commit.
 */
export async function withSmallRoot(repo: Repository, commit: string): Promise<string> {
  if (await findSmallRoot(repo, commit)) return commit;
  const emptyTree = await repo.text(["hash-object", "-t", "tree", "-w", "--stdin"]);
  return replay(repo, commit, [commit, await replay(repo, commit, [], emptyTree)]);
}

/** What `commit` has and `base` lacks, as one bundle. Pieces come before it with old versions, and with what does not fit. */
export async function* writeBundles(
  repo: Repository,
  commit: string,
  base: string | null,
): AsyncGenerator<Bundle> {
  const { edges, old, rest } = await listObjects(repo, commit, base);
  if (base) {
    for await (const { pack } of old.length > 0 ? writePacks(repo, edges, old) : [])
      yield asPiece(pack, base, OLD_VERSIONS);
    for await (const { pack, isLast } of writePacks(repo, edges, rest))
      yield isLast ? asBundle(pack, commit, base) : asPiece(pack, base);
    return;
  }
  const root = await findSmallRoot(repo, commit);
  const whole = (old.length === 0 || !root) && (await writePack(repo, [...rest, ...old]));
  if (whole) return yield* [asBundle(whole, commit, null)];
  if (!root || root === commit)
    throw new Error("The history's first commit is too large for one encrypted file.");
  yield* writeBundles(repo, root, null);
  yield* writeBundles(repo, commit, root);
}

/** Null for content that is no bundle. `main` is null for a piece. */
export function parseBundle(content: Buffer) {
  const end = content.indexOf("\n\n");
  const header = content.toString("latin1", 0, Math.max(0, end));
  if (!/^# v[23] git bundle\n/.test(header)) return null;
  return {
    prerequisites: header.match(/(?<=^-)[0-9a-f]{40}/gm) ?? ([] as string[]),
    main: /^([0-9a-f]{40}) refs\/heads\/main$/m.exec(header)?.[1] ?? null,
    hasOnlyOldVersions: header.includes(` ${OLD_VERSIONS}\n`),
    pack: content.subarray(end + 2),
  };
}
