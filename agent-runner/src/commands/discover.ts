import type { Command } from "commander";
import { readValidConfigs } from "../config/config.ts";
import { surveyCoverage, type Coverage } from "../discovery/coverage.ts";
import { covererFinder, FLAG_MEANINGS, type DiscoveredFolder } from "../discovery/discover.ts";
import { isGone, realPath, repoRootOf } from "../discovery/look.ts";
import { recognise } from "../discovery/project-memory.ts";
import { findSetupSources } from "../discovery/setup-folders.ts";
import { isWithin } from "../git/repo-path.ts";
import { abbreviatePath, findHome, type Home } from "../machine/home.ts";
import { usage } from "../protocol/failure.ts";
import { plural, shellCommand } from "../protocol/text.ts";
import { withoutDisplaced } from "../reporting/displaced.ts";
import { absolute } from "../setup/agent-plan.ts";
import { listMixedFolders } from "../sources/encrypted-places.ts";
import { asPrivate, leaveOut, marksOf } from "../sources/left-out.ts";
import { print, printJson, printTable, type Span } from "../terminal/output.ts";

export function define(command: Command): void {
  command
    .description("list the memory folders and the tools' set-up on this machine, covered or not")
    .option("--json", "print one line of JSON")
    .option(
      "--leave-out <dir>",
      "keep this memory folder, or the projects in it, out of the backups",
    )
    .action(({ json, leaveOut: dir }: { json?: boolean; leaveOut?: string }) => {
      const home = findHome();
      if (dir !== undefined) return keepOut(home, absolute(home, dir));
      const coverage = withoutDisplaced(home, surveyCoverage(home, [process.cwd()]));
      if (json) return printJson(coverage);
      const shorten = (folder: string) => abbreviatePath(folder, home.userDir);
      printFolders(coverage.folders, shorten);
      printSetup(coverage.setup, shorten);
    });
}

function keepOut(home: Home, dir: string): void {
  if (isGone(dir)) throw usage(`${dir} does not exist.`, "Name a project, or a memory folder.");
  const agents = readValidConfigs(home);
  const isInside = (path: string | undefined) => !!path && isWithin(realPath(path), realPath(dir));
  const agent =
    agents.find(({ project, sources }) =>
      [project, ...sources.map(({ path }) => path)].some(isInside),
    )?.name ?? covererFinder(agents)(dir);
  if (agent !== null) {
    const remedy = `To stop that, run: ${shellCommand("memkeep", "remove", agent)}. For a part of it, take that out of its config first.`;
    throw usage(`${agent} backs up ${dir}, or a part of it.`, remedy);
  }
  const isPart =
    agents.some(({ project }) => project && repoRootOf(dir) === realPath(project)) ||
    !!recognise(dir, undefined);
  const mixed = isPart ? [] : listMixedFolders(findSetupSources()).map(({ location }) => location);
  leaveOut(home, marksOf(home, { project: dir, folders: mixed }).map(asPrivate));
  print(`${dir} and all in it stay out of the backups, until memkeep add names a part.`);
  for (const folder of mixed) print(`So does ${folder}, whose texts may be any project's.`);
}

const coverer = (agent: string | null): Span =>
  agent === null ? ["yellow", "uncovered"] : ["green", agent];

const needsAgent = ({ agent, remedy }: Coverage["setup"][number]) => agent === null && !remedy;

function printRemedies(folders: Coverage["setup"], shorten: (path: string) => string): void {
  for (const { path, remedy } of folders)
    if (remedy) print(["yellow", "uncovered"], ` ${shorten(path)} has lost its agent. ${remedy}`);
}

function printSetup(setup: Coverage["setup"], shorten: (path: string) => string): void {
  if (setup.length === 0) return;
  print();
  printTable([
    ["AGENT", "TOOL", "SET-UP"].map((title): Span => ["dim", title]),
    ...setup.map(({ agent, tool, path }) => [coverer(agent), tool, shorten(path)]),
  ]);
  printRemedies(setup, shorten);
  if (!setup.some(needsAgent)) return;
  print();
  print("To back up instructions, skills and settings, run: memkeep add NAME --setup");
}

function printFolders(folders: DiscoveredFolder[], shorten: (path: string) => string): void {
  if (folders.length === 0) {
    print("No memory folders found. Name one yourself: memkeep add NAME --memory DIR --remote URL");
    return;
  }
  printTable([
    ["AGENT", "TOOL", "PROJECT", "FOLDER"].map((title): Span => ["dim", title]),
    ...folders.map(({ agent, tool, project, path }): Span[] => [
      coverer(agent),
      tool,
      project === null ? "-" : shorten(project),
      shorten(path),
    ]),
  ]);
  print();
  for (const { path, flags } of folders) {
    for (const flag of flags) print(["yellow", flag], ` ${shorten(path)}: ${FLAG_MEANINGS[flag]}.`);
    const caveat = recognise(path, undefined)?.caveat;
    if (caveat) print(["yellow", "note"], ` ${shorten(path)}: ${caveat}`);
  }
  const uncovered = folders.filter(({ agent }) => agent === null).length;
  const total = plural(folders.length, "memory folder");
  const advice = folders.some(needsAgent) ? " To back them up, run: memkeep add" : "";
  printRemedies(folders, shorten);
  print(uncovered === 0 ? `${total}, all covered.` : `${total}, ${uncovered} uncovered.${advice}`);
}
