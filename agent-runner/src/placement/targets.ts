/** Where each source goes: by a flag, else by this machine's config, else by `--project`. */
import fs from "node:fs";
import path from "node:path";
import type { AgentConfig, Source } from "../config/config.ts";
import { attempt, isGone, realPath } from "../discovery/look.ts";
import { isWithin } from "../git/repo-path.ts";
import { resolvePath, type Home } from "../machine/home.ts";
import { Failure } from "../protocol/failure.ts";
import { memoryFolder } from "../protocol/layout.ts";
import { withoutCredentials } from "../protocol/remote-url.ts";
import { plural, shellCommand } from "../protocol/text.ts";
import type { Contents } from "./contents.ts";
import {
  asideFolder,
  deriveTarget,
  findAside,
  followProject,
  isOutranked,
  isSensitive,
} from "./derived-targets.ts";
import type { RestoreRequest } from "./request.ts";
import { isLike, sortIntoSources, type LeftOut, type StoredSource } from "./stored-sources.ts";

export interface Target {
  source: StoredSource;
  /** A folder, or for a source that is one file, that file. */
  path: string;
  origin: "flag" | "config" | "project";
  /** The agent has gone on writing here since its project moved, so a file that differs is the newer one. */
  isInUse?: boolean;
}

/** A commit of a backup, and what is known of where its files belong on this machine. */
export interface Situation {
  home: Home;
  request: RestoreRequest;
  /** This agent's config on this machine. */
  local: AgentConfig | null;
  contents: Contents;
  sources: StoredSource[];
  /** The entries that belong to no source. */
  strays: LeftOut[];
}

export function situate(
  home: Home,
  request: RestoreRequest,
  local: AgentConfig | null,
  contents: Contents,
): Situation {
  const own = local?.sources.map((each) => ({ ...each, file: kindOnDisk(each.path) === "file" }));
  const { sources, leftOut: strays } = sortIntoSources(contents, own, request.named);
  return { home, request, local, contents, sources, strays };
}

export const projectOf = ({ request, local }: Situation) => request.project ?? local?.project;

/** A source as `--tracker` or `--memory` names it. */
export const flagFor = ({ kind, name }: Pick<Source, "kind" | "name">, target: string) => [
  `--${kind}`,
  name ? `${name}=${target}` : target,
];

/** Null if it is absent, or cannot be looked at. In that case its files are later reported one by one. */
export function kindOnDisk(target: string): "folder" | "file" | null {
  const stats = attempt(() => fs.statSync(target));
  return stats && (stats.isDirectory() ? "folder" : "file");
}

export function labelOf({ kind, name }: Pick<Source, "kind" | "name">): string {
  return kind === "tracker" ? kind : memoryFolder(name);
}

/** A source that is one file goes into a named folder, or to a named file. */
function fitToSource(source: StoredSource, named: string): string {
  if (!source.file) return named;
  const name = path.basename(source.path ?? "");
  const found = kindOnDisk(named) ?? (path.basename(named) === name ? "file" : "folder");
  return found === "file" ? named : path.join(named, name);
}

/** One `--tracker` takes every tracker, and several go in the backup's order. */
function findNamed({ request, sources }: Situation, source: StoredSource): Source | undefined {
  const [named, stored] = [request.named.filter(isLike(source)), sources.filter(isLike(source))];
  if (named.length <= 1) return named[0];
  if (named.length === stored.length) return named[stored.indexOf(source)];
  throw new Failure("usage", {
    message: `${named.length} targets are named for the ${labelOf(source)}, and the backup has ${plural(stored.length, "such source")}.`,
    remedy: "Name one folder for all of them, or one target for each, in the backup's order.",
  });
}

/** The source in this machine's config that stands for a source of the backup. */
export function findCounterpart(situation: Situation, source: StoredSource): Source | undefined {
  const { home, local, sources } = situation;
  const [own, stored] = [
    local?.sources.filter(isLike(source)) ?? [],
    sources.filter(isLike(source)),
  ];
  const lived = source.path && resolvePath(source.path, home.userDir);
  const namesakes = own.filter((each) => path.basename(each.path) === path.basename(lived ?? ""));
  return (
    own.find((each) => lived && realPath(each.path) === realPath(lived)) ??
    (namesakes.length === 1 ? namesakes[0] : undefined) ??
    (own.length === stored.length ? own[stored.indexOf(source)] : undefined) ??
    own.find((each) => kindOnDisk(each.path) === "folder")
  );
}

/** While the old project is still there, `--project` may be only a trial, so backups stay with the old one. */
export function isProjectMove({ local, request }: Situation): boolean {
  const [from, to] = [local?.project, request.project];
  if (from === undefined || to === undefined || from === to) return false;
  const isWhole = request.at === undefined && request.only === undefined;
  return isWhole && (isGone(from) || realPath(from) === realPath(to));
}

/** A source of this machine's config, after any move of its project. */
export function relocate({ home, local, request }: Situation, own: Source): string {
  const { project } = request;
  const isNew = project !== undefined && project !== local?.project;
  const follows = isNew && !isOutranked(home, own, local, project);
  return (follows && followProject(own, local?.project, project)) || own.path;
}

/** A user who restores one source into a named folder, to look at it, does not want the others rolled back. */
export function isLeftAlone({ local, request }: Situation, source: StoredSource): boolean {
  const isLook =
    local !== null && request.named.length > 0 && !request.project && !request.takeOver;
  return isLook && !request.named.some(isLike(source));
}

export function findTarget(situation: Situation, source: StoredSource): Target | null {
  const { home, request, local } = situation;
  const named = findNamed(situation, source);
  if (named) return { source, path: fitToSource(source, named.path), origin: "flag" };
  const own = findCounterpart(situation, source);
  if (own) {
    const now = relocate(situation, own);
    const isOtherProject =
      !!request.project && !!local?.project && request.project !== local.project;
    const hasMovedAlong = isWithin(own.path, local?.project ?? "") && isGone(own.path);
    const isSameFolder = hasMovedAlong || realPath(own.path) === realPath(now);
    return {
      source,
      path: kindOnDisk(now) === "folder" ? fitToSource(source, now) : now,
      origin: "config",
      // A machine that takes over may hold older files than the backup.
      isInUse: isOtherProject && isSameFolder && !request.takeOver,
    };
  }
  const accepted = new Map(Object.entries(request.accepted ?? {})).get(source.path ?? "");
  const [{ agent, project }, { manifest }] = [request, situation.contents];
  const derived =
    accepted ??
    findAside(home, agent, source, manifest?.project, project) ??
    (project &&
      (isOutranked(home, source, manifest, project)
        ? path.join(asideFolder(home), agent, labelOf(source))
        : deriveTarget(home, source, manifest?.project, project)));
  return derived ? { source, path: derived, origin: "project" } : null;
}

function suggestPath(home: Home, label: string | undefined): string | undefined {
  const suggestion = label && resolvePath(label, home.userDir);
  return suggestion && !isSensitive(suggestion) ? suggestion : undefined;
}

/** The user's command, with the manifest's paths filled in where a target is unknown. */
export function suggestCommand(situation: Situation, needed: StoredSource[]): string {
  const { home, request, local, sources, contents } = situation;
  const project =
    request.project ?? (local ? undefined : suggestPath(home, contents.manifest?.project));
  const hoped = { ...situation, request: { ...request, project } };
  const unknown = needed.filter((source) => !findTarget(hoped, source));
  // With a config, naming one source would leave the others alone.
  const spelledOut = sources.filter(
    (source) =>
      [...unknown, ...request.named].some(isLike(source)) || (local && findTarget(hoped, source)),
  );
  const targetFlags = spelledOut.flatMap((source) =>
    flagFor(source, findTarget(hoped, source)?.path ?? suggestPath(home, source.path) ?? "DIR"),
  );
  const switches = {
    "--overwrite": request.overwrite,
    "--no-clone": request.clone === false,
    "--take-over": request.takeOver,
    "--dashboard-reads": request.dashboardReads,
    "--no-schedule": request.schedule === false,
    "--no-hook": request.hook === false,
    "--dry-run": request.dryRun,
  };
  const valued = (flag: string, value: string | undefined) => (value ? [flag, value] : []);
  return shellCommand(
    ...["memkeep", "restore", request.agent],
    ...valued("--remote", request.remote && withoutCredentials(request.remote)),
    ...valued("--bundle", request.bundle),
    ...valued("--identity", request.identity),
    ...valued("--project", project),
    ...targetFlags,
    ...valued("--at", request.at),
    ...valued("--only", request.only),
    ...(request.recipient ?? []).flatMap((key) => valued("--recipient", key)),
    ...Object.entries(switches).flatMap(([flag, isOn]) => (isOn ? flag : [])),
  );
}

/** The files of a source that was taken out of the config are most likely still on disk. */
function leftTheConfig({ home, request }: Situation, sources: StoredSource[]): Failure {
  const flags = sources.flatMap((each) => flagFor(each, suggestPath(home, each.path) ?? "DIR"));
  const names = [...new Set(sources.map(labelOf))].join(" and the ");
  return new Failure("restore-refused", {
    message: `The lost text is from the ${names}, which the config no longer names.`,
    remedy: `Check the path, then put it back in the config and back up. Run: ${shellCommand("memkeep", "add", request.agent, ...flags)} && ${shellCommand("memkeep", "backup", request.agent)}`,
  });
}

/** In one folder, one source's index would displace the other's. Only the owner's own flags or config may ask for that. */
function refuseOneTarget(targets: Target[]): void {
  const memories = targets.filter(({ source }) => source.kind === "memory");
  for (const { source, path: at } of memories.filter(({ origin }) => origin === "project")) {
    const rival = memories.find((each) => each.path === at && each.source.path !== source.path);
    if (!rival) continue;
    throw new Failure("usage", {
      message: `The ${labelOf(source)} and the ${labelOf(rival.source)} would both go to ${at}, so nothing was written.`,
      remedy: `Give one of them another folder, as with: ${flagFor(source, "DIR").join(" ")}`,
    });
  }
}

/** Every target that is known. Throws if that of a needed source is not. */
export function chooseTargets(situation: Situation, needed: StoredSource[]): Target[] {
  const { request, sources } = situation;
  const stray = request.named.find((named) => !sources.some(isLike(named)));
  if (stray) {
    throw new Failure("usage", {
      message: `The backup has no ${labelOf(stray)}. It has: ${[...new Set(sources.map(labelOf))].join(", ")}.`,
      remedy: "Name a target for memory-NAME as --memory NAME=DIR.",
    });
  }
  const inScope = sources.filter((source) => !isLeftAlone(situation, source));
  const targets = inScope.flatMap((source) => findTarget(situation, source) ?? []);
  refuseOneTarget(targets.filter(({ source }) => source.entries.length > 0));
  const unknown = inScope.filter(
    (source) => needed.includes(source) && !targets.some((target) => target.source === source),
  );
  if (unknown.length === 0) return targets;
  if (request.lost) throw leftTheConfig(situation, unknown);
  const names = [...new Set(unknown.map(labelOf))].join(" and the ");
  throw new Failure("usage", {
    message: `Nothing says where the ${names} should go, so nothing was written.`,
    remedy: `The backup suggests these paths. Check them, then run: ${suggestCommand(situation, needed)}`,
  });
}
