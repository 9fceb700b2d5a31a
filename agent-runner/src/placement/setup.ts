/**
 * Where a set-up's files go. Settings are put beside their place, and so never switched on. The backup
 * has a copy of whatever a link leads to: a restore respects the links that this machine has, and makes
 * again those that led to another part of the same backup.
 */
import fs from "node:fs";
import { posix } from "node:path";
import { attempt, realPath } from "../discovery/look.ts";
import {
  asRawPath,
  foldersOf,
  isWithin,
  joinPath,
  nameOf,
  parentOf,
  toFsPath,
  toRawPath,
  toTextPath,
  type RawPath,
} from "../git/repo-path.ts";
import { blobId, MODE } from "../git/tree.ts";
import { memoryFolder } from "../protocol/layout.ts";
import { besideSettings, roleInSetup, roleOfStored } from "../protocol/setup.ts";
import { MARKDOWN } from "../sources/cited.ts";
import { formatOf } from "../sources/stored-settings.ts";
import type { Placed, Site } from "./placement.ts";
import type { Step } from "./plan.ts";
import type { LeftOut } from "./stored-sources.ts";
import { holdsEntry, lookAt } from "./survey.ts";
import type { Target } from "./targets.ts";

/** Null for a file that goes in its own place. An unknown file may be a program, so it replaces nothing unless it is Markdown. */
export function placeBeside(placed: Placed, commit: string, isTaken: boolean): Placed | null {
  const { name } = placed.site.target.source;
  const isInert = MARKDOWN.test(placed.path) || (!isTaken && !formatOf(placed.path));
  if (isInert && roleInSetup(name, placed.path) === "unknown") return null;
  const beside = besideSettings(name, placed.path, commit);
  if (beside === null) return null;
  const path = asRawPath(beside);
  return {
    ...placed,
    path,
    location: joinPath(placed.site.root, path),
    liveSetting: placed.location,
  };
}

/** Where a file belongs if a link lies on the way to it. The link's own end may still be missing. */
function findBehindLink(placed: Placed, sites: Site[]): Placed | null {
  const { site, path, mode } = placed;
  const link = [...foldersOf(path), ...(mode === MODE.link ? [] : [path])].findLast((at) =>
    attempt(() => lookAt(joinPath(site.root, at))?.isSymbolicLink()),
  );
  if (link === undefined) return null;
  const start = toTextPath(joinPath(site.root, link));
  const end = realPath(posix.resolve(realPath(posix.dirname(start)), fs.readlinkSync(start)));
  const root = parentOf(toRawPath(end));
  const within = asRawPath(nameOf(toRawPath(end)) + path.slice(link.length));
  const real = joinPath(root, within);
  // An earlier restore may have made the link, and must not have opened a way to a tool's settings.
  const roles = sites
    .filter((each) => isWithin(real, each.root))
    .map((each) => roleInSetup(each.target.source.name, posix.relative(each.root, real)));
  const isOpen = roles.length > 0 ? roles.includes("instructions") : fs.existsSync(end);
  return isOpen ? { ...placed, site: { ...site, root }, path: within, location: real } : null;
}

/** Follows this machine's links. If two different files then have one place, the one that needs no link gets it. */
export function throughOwnersLinks(
  all: Placed[],
  { sites, guarded }: { sites: Site[]; guarded: RawPath[] },
  leftOut: LeftOut[],
): Placed[] {
  const ids = new Map(all.map(({ location, id }) => [location, id]));
  return all.flatMap((placed) => {
    const moved = !placed.liveSetting && findBehindLink(placed, sites);
    if (!moved || guarded.some((folder) => isWithin(moved.location, folder))) return placed;
    // A copy shares the fate of its original. Any other file that is there already stays.
    if (ids.get(moved.location) === moved.id) return moved;
    if (fs.existsSync(toFsPath(moved.location))) return placed;
    if (ids.has(moved.location)) {
      leftOut.push({ stored: placed.stored, reason: "duplicate" });
      return [];
    }
    ids.set(moved.location, moved.id);
    return moved;
  });
}

/** Null for anything but instructions, since whoever can push can name any link. */
function locate(targets: Target[], stored: string): RawPath | null {
  const [folder, ...names] = stored.split("/");
  const target = targets.find(({ source }) => memoryFolder(source.name) === folder);
  const isSound = posix.normalize(stored) === stored && roleOfStored(stored) === "instructions";
  return target && isSound ? toRawPath(posix.join(realPath(target.path), ...names)) : null;
}

/** A link takes the place of its copies only where nothing is yet, and where it will lead to those very files. */
export function withLinksAgain(planned: Step[], targets: Target[]): Step[] {
  const steps = new Map(planned.map((step) => [step.stored, step]));
  for (const { path, to } of targets.flatMap(({ source }) => source.aliases ?? [])) {
    const [location, end] = [locate(targets, path), locate(targets, to)];
    if (!location || !end || isWithin(end, location) || attempt(() => lookAt(location))) continue;
    const isMatched = (copy: Step) => {
      const rest = copy.stored.slice(toRawPath(path).length);
      if (copy.action !== "create" || copy.location !== location + rest) return false;
      const original = steps.get(asRawPath(toRawPath(to) + rest));
      const onDisk = { ...copy, location: asRawPath(end + rest) };
      return original
        ? original.id === copy.id
        : attempt(() => holdsEntry(onDisk, fs.statSync(toFsPath(onDisk.location))));
    };
    const copies = [...steps.values()].filter(({ stored }) => isWithin(stored, toRawPath(path)));
    if (!copies.every(isMatched)) continue;
    const linkText = asRawPath(posix.relative(parentOf(location), end));
    const link = {
      location,
      linkText,
      mode: MODE.link,
      id: blobId(Buffer.from(linkText, "latin1")),
    };
    for (const copy of copies) {
      const within = asRawPath(posix.relative(copy.site.root, location));
      steps.set(copy.stored, { ...copy, ...link, path: within });
    }
  }
  return [...steps.values()];
}
