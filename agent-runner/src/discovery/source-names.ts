import { createHash } from "node:crypto";
import path from "node:path";
import { FOUND_PREFIX, type Source } from "../config/config.ts";
import { foldersOf, isWithin } from "../git/repo-path.ts";
import { currentSurroundings, isGone, realPath } from "./look.ts";
import { recognise } from "./project-memory.ts";

function freeName(sources: Source[], folder: string, prefix: string): string {
  const own = path.basename(folder, ".md");
  const label = /^memor(y|ies)/.test(own) ? (recognise(folder, undefined)?.tool ?? own) : own;
  const plain =
    prefix +
    (label
      .match(/[A-Za-z0-9]+/g)
      ?.join("-")
      .slice(0, 50) ?? "more");
  const taken = sources.map(({ name }) => name?.toLowerCase());
  let name = plain;
  for (let number = 2; taken.includes(name.toLowerCase()); number++) name = `${plain}-${number}`;
  return name;
}

/** Adds folders to an agent's memory: the first as its main one, further ones under a free name. */
export function withMemory(sources: Source[], folders: string[]): Source[] {
  return folders.reduce((all, folder) => {
    const memories = all.filter(({ kind }) => kind === "memory");
    if (memories.some((source) => source.path === folder)) return all;
    const hasMain = memories.some(({ name }) => name === undefined);
    return [
      ...all,
      { kind: "memory", name: hasMain ? freeName(all, folder, "") : undefined, path: folder },
    ];
  }, sources);
}

/** A shared agent's project, and the machine that it is on. */
export interface Sharer {
  project: string;
  machineId: string;
}

/** Where a source is in its project, in words that every machine has. Null for one that has no such place, as a worktree's. */
export function placeInProject(source: string, project: string): string | null {
  const [root, real] = [realPath(project), realPath(source)];
  const place = recognise(source, root);
  const own = place?.ofProject?.(currentSurroundings(), root);
  if (own && realPath(own) === real) return `${place?.tool}:`;
  const isInnerCheckout = (dir: string) =>
    dir.startsWith(`${root}/`) && !isGone(path.join(dir, ".git"));
  return isWithin(real, root) && !foldersOf(real).some(isInnerCheckout)
    ? path.relative(root, real)
    : null;
}

/** Members merge the sources that have one name. So each place has its own ending, which is the same on every machine. */
export function endingOf(source: string, { project, machineId }: Sharer): string {
  const place = placeInProject(source, project) ?? `${machineId} ${source}`;
  return `.${createHash("sha256").update(place).digest("hex").slice(0, 6)}`;
}

/** The names that found sources have once their agent is shared. */
export const withEndings = (sources: Source[], sharer: Sharer): Source[] =>
  sources.flatMap((source) =>
    source.name?.startsWith(FOUND_PREFIX) ? withFound([], [source.path], sharer) : source,
  );

/** Adds files and folders that nobody named. */
export function withFound(sources: Source[], paths: string[], sharer?: Sharer): Source[] {
  return paths.reduce((all, found) => {
    const name = sharer
      ? freeName([], found, FOUND_PREFIX) + endingOf(found, sharer)
      : freeName(all, found, FOUND_PREFIX);
    return [...all, { kind: "memory", name, path: found }];
  }, sources);
}
