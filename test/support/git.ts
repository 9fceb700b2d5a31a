/** Plain git, as an owner or a script would use it. */
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { readFiles, scratchDir, writeFiles, type Files } from "./scratch.ts";

export const PLAIN_GIT_ENV = {
  PATH: process.env.PATH,
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_TERMINAL_PROMPT: "0",
  GIT_AUTHOR_NAME: "owner",
  GIT_AUTHOR_EMAIL: "owner@example.invalid",
  GIT_COMMITTER_NAME: "owner",
  GIT_COMMITTER_EMAIL: "owner@example.invalid",
} as Partial<NodeJS.ProcessEnv> as NodeJS.ProcessEnv;

export function git(cwd: string, ...args: string[]): string {
  return execFileSync("git", ["-c", "safe.directory=*", ...args], {
    cwd,
    env: PLAIN_GIT_ENV,
    encoding: "utf8",
    stdio: "pipe",
    maxBuffer: 256 * 1024 * 1024,
  }).trimEnd();
}

/** A bare repo that stands for an agent's remote. */
export class TestRemote {
  readonly dir: string;

  constructor({ branch = "main", dir = path.join(scratchDir(), "backup.git") } = {}) {
    this.dir = dir;
    fs.mkdirSync(dir, { recursive: true });
    git(dir, "init", "--quiet", "--bare", "--template=", `--initial-branch=${branch}`);
  }

  git(...args: string[]): string {
    return git(this.dir, ...args);
  }

  head(): string {
    return this.git("rev-parse", "HEAD");
  }

  commits(): string[] {
    return this.git("rev-list", "--all").split("\n").filter(Boolean);
  }

  clone(): string {
    const checkout = path.join(scratchDir(), "clone");
    this.git("clone", "--quiet", "--template=", this.dir, checkout);
    return checkout;
  }

  /** What a plain clone holds, less git's and memkeep's own files. */
  files(): Record<string, string> {
    const files = Object.entries(readFiles(this.clone()));
    return Object.fromEntries(
      files.filter(([name]) => !/^\.(git|memkeep)\/|^\.gitattributes$/.test(name)),
    );
  }

  /** Whether any object, reachable or not, holds this text. */
  holds(text: string): boolean {
    return this.git("cat-file", "--batch-all-objects", "--batch").includes(text);
  }

  /** A commit made elsewhere. A null deletes a file. */
  commit(files: Files, message = "Edit"): string {
    const checkout = this.clone();
    writeFiles(checkout, files);
    git(checkout, "add", "--all", "--force");
    git(checkout, "commit", "--quiet", "--allow-empty", "-m", message);
    git(checkout, "push", "--quiet", "origin", `HEAD:${this.git("symbolic-ref", "HEAD")}`);
    return this.head();
  }

  /** Moves the default branch back, or with null empties the repo, and drops what was cut off. */
  rewind(commit: string | null): void {
    const branch = this.git("symbolic-ref", "HEAD");
    this.git("update-ref", ...(commit ? [branch, commit] : ["-d", branch]));
    this.git("gc", "--quiet", "--prune=now");
  }

  /** Installs a shell script as a hook, or with null removes it. */
  hook(name: string, script: string | null): void {
    writeFiles(this.dir, { [`hooks/${name}`]: script && `#!/bin/sh\n${script}\n` });
    if (script) fs.chmodSync(path.join(this.dir, "hooks", name), 0o755);
  }
}
