import { mkdirSync } from "node:fs";
import { loadManifest, type Manifest } from "../protocol/manifest.ts";
import { GitError, runGit, startGit, whatGitSaid, type GitOptions } from "./process.ts";
import { asRawPath } from "./repo-path.ts";
import type { Tree } from "./tree.ts";

type RunOptions = Parameters<typeof runGit>[1];

/** A bare repo on this disk. */
export class BareRepo {
  /** An absolute path. */
  readonly dir: string;

  constructor(dir: string) {
    this.dir = dir;
  }

  /** Creates it, private to the user. Harmless where it exists. */
  static async init(dir: string): Promise<BareRepo> {
    mkdirSync(dir, { recursive: true, mode: 0o700 });
    const repo = new BareRepo(dir);
    // Backups are SHA-1, as GitHub needs. Git 3 would choose SHA-256.
    await repo.output(["init", "--quiet", "--bare", "--template=", "--object-format=sha1"]);
    return repo;
  }

  start(args: string[], options?: GitOptions) {
    return startGit([`--git-dir=${this.dir}`, ...args], options);
  }

  run(args: string[], options?: RunOptions) {
    return runGit([`--git-dir=${this.dir}`, ...args], options);
  }

  /** Throws GitError unless git exits with 0. */
  async output(args: string[], options?: RunOptions): Promise<Buffer> {
    const result = await this.run(args, options);
    if (result.status !== 0) throw new GitError(args[0] ?? "", result);
    return result.stdout;
  }

  async text(args: string[], options?: RunOptions): Promise<string> {
    return (await this.output(args, options)).toString("utf8").trimEnd();
  }

  /** Git's output as it comes. Git is ended as soon as the caller has seen enough. */
  async *chunks(
    args: string[],
    input?: string | Buffer,
    options?: GitOptions,
  ): AsyncGenerator<Buffer> {
    const git = this.start(args, options);
    git.stdin.end(input);
    try {
      yield* git.stdout as AsyncIterable<Buffer>;
      const exit = await git.exit;
      if (exit.status !== 0) throw new GitError(args[0] ?? "", exit);
    } finally {
      git.kill();
    }
  }

  /** The NUL-ended fields of git's output, one byte a character. */
  async *fields(args: string[]): AsyncGenerator<string> {
    let rest = "";
    for await (const chunk of this.chunks(args)) {
      const fields = (rest + chunk.toString("latin1")).split("\0");
      rest = fields.pop() ?? "";
      yield* fields;
    }
  }

  /** For commands that answer "no" by exiting with 1. */
  private async ask(args: string[]): Promise<string | null> {
    const result = await this.run(args);
    if (result.status === 1) return null;
    if (result.status !== 0) throw new GitError(args[0] ?? "", result);
    return result.stdout.toString("utf8").trimEnd();
  }

  protected resolve(name: string): Promise<string | null> {
    return this.ask(["rev-parse", "--quiet", "--verify", "--end-of-options", name]);
  }

  /** The full id, or null if the repo has no such commit. */
  resolveCommit(revision: string): Promise<string | null> {
    return this.resolve(`${revision}^{commit}`);
  }

  async has(commit: string): Promise<boolean> {
    return (await this.resolveCommit(commit)) !== null;
  }

  /** Moves these refs, all or none. Null deletes one. */
  async setRefs(refs: Record<string, string | null>): Promise<void> {
    const input = Object.entries(refs)
      .map(([ref, id]) => (id ? `update ${ref} ${id}\n` : `delete ${ref}\n`))
      .join("");
    await this.output(["update-ref", "--stdin"], { input });
  }

  /** The id of each ref below these names. */
  async readRefs(...names: string[]): Promise<Map<string, string>> {
    const listing = await this.text([
      "for-each-ref",
      "--format=%(refname) %(objectname)",
      ...names,
    ]);
    const lines = listing.matchAll(/^([^ \n]+) (\w+)$/gm);
    return new Map(Array.from(lines, ([, ref = "", id = ""]) => [ref, id]));
  }

  /** Deletes each ref below these names. Their bytes are passed on as they are, since they need not be UTF-8. */
  async deleteRefs(...names: string[]): Promise<void> {
    const input = await this.output(["for-each-ref", "--format=delete %(refname)", ...names]);
    await this.output(["update-ref", "--stdin"], { input });
  }

  treeIdOf(commit: string): Promise<string> {
    return this.text(["rev-parse", "--verify", "--end-of-options", `${commit}^{tree}`]);
  }

  /** Whether `ancestor` is in the history of `commit`, or is it. False if the repo lacks it. */
  async descendsFrom(commit: string, ancestor: string): Promise<boolean> {
    if (commit === ancestor) return true;
    if (!(await this.has(ancestor))) return false;
    return (await this.ask(["merge-base", "--is-ancestor", "--", ancestor, commit])) !== null;
  }

  async shareHistory(a: string, b: string): Promise<boolean> {
    return (await this.ask(["merge-base", "--", a, b])) !== null;
  }

  async readTree(commit: string): Promise<Tree> {
    const tree: Tree = new Map();
    const listing = await this.output(["ls-tree", "-r", "-z", "--end-of-options", commit]);
    const entries = listing.toString("latin1").matchAll(/(\d{6}) \w+ (\w+)\t([^\0]*)\0/g);
    for (const [, mode = "", id = "", path = ""] of entries)
      tree.set(asRawPath(path), { mode, id });
    return tree;
  }

  /** Sizes in bytes, in the order asked. NaN for an object that the repo lacks. */
  async readSizes(ids: string[]): Promise<number[]> {
    if (ids.length === 0) return [];
    const input = `${ids.join("\n")}\n`;
    const sizes = await this.text(["cat-file", "--batch-check=%(objectsize)"], { input });
    return sizes.split("\n").map(Number);
  }

  readBlob(id: string): Promise<Buffer> {
    return this.output(["cat-file", "blob", "--end-of-options", id]);
  }

  /** Each item with its blob, in order, through one git process and one blob in memory at a time. */
  async *readBlobs<Item extends { id: string }>(items: Item[]): AsyncGenerator<[Item, Buffer]> {
    if (items.length === 0) return;
    const git = this.start(["cat-file", "--batch", "--buffer"]);
    git.stdin.end(items.map(({ id }) => `${id}\n`).join(""));
    const chunks = git.stdout[Symbol.asyncIterator]() as AsyncIterator<Buffer, undefined>;
    let pending: Buffer = Buffer.alloc(0);
    const next = async () => {
      const { value } = await chunks.next();
      if (!value) throw new GitError("cat-file", await git.exit);
      return value;
    };
    try {
      for (const item of items) {
        while (!pending.includes("\n")) pending = Buffer.concat([pending, await next()]);
        const start = pending.indexOf("\n") + 1;
        const header = pending.toString("latin1", 0, start - 1);
        const size = Number(/ blob (\d+)$/.exec(header)?.[1] ?? NaN);
        if (Number.isNaN(size))
          throw new GitError("cat-file", { status: 1, stderr: header, timedOut: false });
        // With the line feed that follows it.
        const blob = Buffer.allocUnsafe(size + 1);
        pending = pending.subarray(start);
        for (let filled = 0; filled < blob.length;) {
          if (pending.length === 0) pending = await next();
          const copied = pending.copy(blob, filled);
          [filled, pending] = [filled + copied, pending.subarray(copied)];
        }
        yield [item, blob.subarray(0, size)];
      }
    } finally {
      git.kill();
      git.stdout.destroy();
    }
  }

  /** Null if the repo lacks it. */
  async findBlob(id: string): Promise<Buffer | null> {
    const { status, stdout } = await this.run(["cat-file", "blob", "--end-of-options", id]);
    return status === 0 ? stdout : null;
  }

  /**
   * The newest manifest in a commit's history. It may be older than the commit, because a script
   * that still mirrors into the repo deletes files that it does not know.
   */
  readManifest(commit: string, machine?: { id: string }): Promise<Manifest | null> {
    return loadManifest(async (path) => {
      // The commit's own is tried first, because the log below may have to read the whole history.
      const atCommit = await this.findBlob(`${commit}:${path}`);
      if (atCommit) return atCommit.toString("utf8");
      const flags = ["-1", "--format=%H", "--diff-filter=AM", "--end-of-options"];
      const holder = await this.text(["log", ...flags, commit, "--", path]);
      return holder === "" ? null : (await this.readBlob(`${holder}:${path}`)).toString("utf8");
    }, machine);
  }

  /** The last commit that had a path which is gone by `commit`, or null. */
  async findLastHolder(commit: string, path: string): Promise<string | null> {
    const flags = ["-1", "--first-parent", "--diff-filter=D", "--format=%P"];
    // Git rejects a path outside the repo, which then has no holder either.
    const { stdout } = await this.run(["log", ...flags, commit, "--", path]);
    return /^\w+/.exec(stdout.toString("latin1"))?.[0] ?? null;
  }

  /** Reads and hashes every object. Null when all are whole, else what git found. */
  async findDamage(): Promise<string | null> {
    const result = await this.run(["fsck", "--full", "--no-dangling", "--progress"]);
    if (result.status === 0) return null;
    const complaints = `${result.stdout.toString("utf8")}\n${result.stderr}`;
    return whatGitSaid(complaints.replace(/^notice:.*$/gm, ""));
  }
}
