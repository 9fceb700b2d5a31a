/** An agent whose disk and history are in memory, and whose runs are the real loss guard and no more. */
import { createHash } from "node:crypto";
import { planTree } from "../../agent-runner/src/backup/comparison.ts";
import { judgeLoss, type Evidence } from "../../agent-runner/src/backup/loss/judge.ts";
import {
  describeDropped,
  describeLoss,
  listGone,
} from "../../agent-runner/src/backup/loss/tell.ts";
import type { Source } from "../../agent-runner/src/config/config.ts";
import { asRawPath, isWithin, type RawPath } from "../../agent-runner/src/git/repo-path.ts";
import { blobId, MODE, type Tree } from "../../agent-runner/src/git/tree.ts";
import { NO_LOSS, type LossRecord } from "../../agent-runner/src/machine/agent-state.ts";
import type { AskedEdit } from "../../agent-runner/src/machine/asked-edits.ts";
import { memoryFolder } from "../../agent-runner/src/protocol/layout.ts";
import type { Manifest } from "../../agent-runner/src/protocol/manifest.ts";
import type { SourceListing } from "../../agent-runner/src/sources/listing.ts";
import { DATABASE_MAGIC, startsWith } from "../../agent-runner/src/sources/sqlite-format.ts";
import type { Files } from "./scratch.ts";

const SOURCES: Source[] = [
  { kind: "tracker", path: "/home/tracker" },
  { kind: "memory", path: "/home/memory" },
];

/** Tests name a file as `TestAgent` has it on disk. */
const inRepo = (name: string) => asRawPath(name.replace(/^tracker\//, ""));

export class GuardedAgent {
  private readonly askedEdits: AskedEdit[] = [];
  private readonly disk = new Map<RawPath, Buffer>();
  private readonly blobs = new Map<string, Buffer>();
  private readonly commits = new Map<string, Tree>();
  private readonly manifest: Manifest;
  private record: LossRecord = NO_LOSS;

  private constructor(sources: Source[]) {
    const [label, none] = [{ id: "0", name: "scout" }, [] as never[]];
    const rules = { include: none, exclude: none, follow: none, allowed: none };
    const exempt = sources.some(({ policy }) => policy === "setup") ? ["*"] : [];
    this.manifest = {
      agent: label,
      machine: label,
      sources,
      rules,
      sweep: { exempt, include: [] },
    };
  }

  static async backedUp(files: Files, sources = SOURCES): Promise<GuardedAgent> {
    const agent = new GuardedAgent(sources);
    await agent.backup(files);
    return agent;
  }

  head = () => [...this.commits.keys()].at(-1) ?? null;
  sources = () => Object.fromEntries([...this.disk].map(([path, bytes]) => [path, `${bytes}`]));
  stored = () =>
    Object.fromEntries([...this.tip()].map(([path, { id }]) => [path, `${this.blobs.get(id)}`]));

  /** Makes these changes, and runs at `atMs`. */
  async backup(changes: Files = {}, atMs = 0, { acceptLoss = false } = {}) {
    this.write(changes);
    const evidence = this.scan();
    const { commit, tip, present } = evidence;
    const { record, blank } = acceptLoss
      ? { record: { ...NO_LOSS, dropped: this.record.dropped }, blank: [] }
      : await judgeLoss(evidence, this.record, atMs);
    const snapshot = { files: present, holds: [] };
    const { tree, holds } = planTree({ tip, snapshot }, { present, kept: new Map() }, blank);
    const isSame = ([path, { id }]: [RawPath, { id: string }]) => tip.get(path)?.id === id;
    const isChanged = tree.size !== tip.size || ![...tree].every(isSame);
    if (isChanged) this.commits.set(createHash("sha1").update(`${commit}`).digest("hex"), tree);
    this.record = record;
    const dropped = isChanged ? describeDropped(record.dropped, commit ?? undefined) : [];
    return {
      status: record.lost.length + holds.length > 0 ? 3 : 0,
      held: holds,
      notices: [...dropped, ...describeLoss(record.lost)],
      gone: listGone(record),
    };
  }

  private tip = (): Tree => this.commits.get(this.head() ?? "") ?? new Map();

  write(changes: Files): void {
    for (const [name, content] of Object.entries(changes)) {
      for (const path of content === null ? this.disk.keys() : [])
        if (isWithin(path, inRepo(name))) this.disk.delete(path);
      if (content !== null) this.disk.set(inRepo(name), Buffer.from(content));
    }
  }

  private list(source: Source): SourceListing {
    const folder = asRawPath(source.kind === "memory" ? memoryFolder(source.name) : "");
    const files = [...this.disk]
      .filter(([path]) => (folder ? isWithin(path, folder) : !path.startsWith("memory")))
      .map(([path, { length: size }]) => {
        return {
          path,
          location: path,
          size,
          isLink: false,
          inode: 0,
          modifiedAtMs: 0,
          changedAtMs: 0,
        };
      });
    return {
      source,
      folder,
      found: "folder",
      files,
      entered: [],
      links: [],
      holds: [],
      skipped: [],
    };
  }

  /** Writes as `tidy` and `undo` do. */
  writeAsAsked(files: Record<string, string | null>): void {
    this.write(files);
    const written = Object.entries(files).map(([name, text]) => {
      return { path: inRepo(name), id: blobId(Buffer.from(text ?? "")) };
    });
    this.askedEdits.push({ atMs: 0, commit: this.head()!, files: written });
  }

  private scan(): Evidence {
    const { blobs, commits, disk, manifest } = this;
    const present: Tree = new Map();
    for (const [path, bytes] of disk) {
      blobs.set(blobId(bytes), bytes);
      present.set(path, { mode: MODE.file, id: blobId(bytes) });
    }
    const [tip, order] = [this.tip(), [...commits.keys()]];
    return {
      commit: this.head(),
      tip,
      present,
      manifest,
      earlier: manifest,
      listings: manifest.sources.map((source) => this.list(source)),
      isTouched: [...tip].some(([path, { id }]) => present.get(path)?.id !== id),
      isSkipped: () => false,
      readPresent: async (path) => disk.get(path) ?? Buffer.alloc(0),
      isDatabaseAt: (path) => startsWith(disk.get(path)!, DATABASE_MAGIC),
      readAskedEdits: () => this.askedEdits,
      findExcuses: async () => new Map(),
      repo: {
        resolveCommit: async (revision) => (commits.has(revision) ? revision : null),
        descendsFrom: async (commit, ancestor) => order.indexOf(commit) >= order.indexOf(ancestor),
        readTree: async (commit) => commits.get(commit)!,
        readManifest: async () => manifest,
        readSizes: async (ids) => ids.map((id) => blobs.get(id)?.length ?? NaN),
        async *readBlobs(items) {
          for (const item of items) yield [item, blobs.get(item.id)!];
        },
      },
    };
  }
}
