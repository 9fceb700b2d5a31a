import { once } from "node:events";
import { GitError, type GitProcess } from "../git/process.ts";
import type { RawPath } from "../git/repo-path.ts";
import { treeId, type Tree } from "../git/tree.ts";
import type { Signable } from "../protocol/members.ts";
import type { Repository } from "./repository.ts";

export const CANDIDATE_REF = "refs/memkeep/candidate";

/** Returns the line that signs a commit, for the end of its message. */
export type Sign = (commit: Signable) => string;

export interface Authorship {
  message: string;
  committerEmail: string;
  time: Date;
}

/** As a commit's header has it. Git rejects a time before 1970, and a backup must not depend on the clock. */
export const formatCommitter = ({ committerEmail, time }: Authorship) =>
  `memkeep <${committerEmail}> ${Math.max(0, Math.floor(time.getTime() / 1000))} +0000`;

export function quotePath(path: RawPath): string {
  const octal = (byte: string) => `\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}`;
  return `"${path.replace(/[^ -~]|["\\]/g, octal)}"`;
}

/**
 * A commit in the making. Files stream into `git fast-import` as they are read, so none waits in memory, and
 * no index, ignore file, filter or hook can change them. Git is started only once there is something to write.
 */
export class PendingCommit {
  private readonly repo: Repository;
  private readonly onContent: (() => void) | undefined;
  private git: GitProcess | undefined;
  private replies = "";

  constructor(repo: Repository, onContent?: () => void) {
    this.repo = repo;
    this.onContent = onContent;
  }

  async addContent(content: Uint8Array): Promise<void> {
    this.onContent?.();
    await this.send(`blob\ndata ${content.length}\n`, content, "\n");
  }

  /**
   * Every file of the tree must have been added, or be in the repo. The tree's id is worked out from the bytes
   * that were read, and compared with git's, which proves that the commit equals the sources.
   */
  async write(draft: Authorship & { parent: string | null; tree: Tree }, sign?: Sign) {
    const [{ parent }, tree] = [draft, treeId(draft.tree)];
    const message = draft.message + (sign?.({ parent, tree }) ?? "");
    await this.send(
      `commit ${CANDIDATE_REF}\nmark :1\ncommitter ${formatCommitter(draft)}\n`,
      `data ${Buffer.byteLength(message)}\n${message}\n`,
      parent ? `from ${parent}\n` : "",
      // The whole tree is spelt out, so that nothing of the parent's can stay by accident.
      "deleteall\n",
      Array.from(draft.tree, ([path, { mode, id }]) => `M ${mode} ${id} ${quotePath(path)}\n`).join(
        "",
      ),
      '\nget-mark :1\nls :1 ""\n',
    );
    const [, commit, stored] = /^(\w+)\n040000 tree (\w+)/.exec(await this.finish()) ?? [];
    if (!commit) throw new Error("Git did not say which commit it wrote.");
    if (stored !== tree) throw new Error("Git stored another tree than the sources hold.");
    return { commit, tree };
  }

  /** Returns git's replies, once all is stored. */
  async finish(): Promise<string> {
    const git = await this.send("done\n");
    git.stdin.end();
    const exit = await git.exit;
    if (exit.status !== 0) throw new GitError("fast-import", exit);
    return this.replies;
  }

  /** Lets the repo read what was added. Needed at the end, whether or not a commit was written. A later write starts git again. */
  async flush(): Promise<void> {
    if (!this.git) return;
    if (!this.git.stdin.writableEnded) this.git.stdin.end("done\n");
    await this.git.exit;
    this.git = undefined;
  }

  /** Writes commands of fast-import. */
  async send(...parts: (string | Uint8Array)[]): Promise<GitProcess> {
    const git = (this.git ??= this.start());
    // Corked, many small files go out in a few writes.
    if (!git.stdin.writableCorked) {
      git.stdin.cork();
      setImmediate(() => git.stdin.uncork());
    }
    for (const part of parts) git.stdin.write(part);
    if (git.stdin.writableNeedDrain) {
      const drained = once(git.stdin, "drain").then(
        () => null,
        () => git.exit,
      );
      const exit = await Promise.race([drained, git.exit]);
      if (exit) throw new GitError("fast-import", exit);
    }
    return git;
  }

  private start(): GitProcess {
    // A small import is unpacked again at once, so harder compression would be wasted.
    const config = { "pack.compression": "1" };
    const git = this.repo.start(["fast-import", "--quiet", "--force", "--done"], { config });
    git.stdout.setEncoding("latin1").on("data", (chunk: string) => (this.replies += chunk));
    return git;
  }
}
