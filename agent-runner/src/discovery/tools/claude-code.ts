import fs from "node:fs";
import path from "node:path";
import { resolvePath } from "../../machine/home.ts";
import { errnoOf } from "../../protocol/failure.ts";
import { claudeCode as description } from "../../tools/claude-code.ts";
import { encodeProject, encodeProjectShortly } from "../encoded-names.ts";
import { jsonField, repoRootOf, type Surroundings } from "../look.ts";
import { activeFolder, everyFolder } from "../tool-folders.ts";
import type { InstalledHooks, Obstacle, ToolCode } from "../tool.ts";

const claudeDir = (here: Surroundings) => activeFolder(description, here);

function accountOf(here: Surroundings, folder: string): Surroundings {
  const [account] = /^\.claude-[^/]+/.exec(path.relative(here.userDir, folder)) ?? [];
  if (!account || here.env.CLAUDE_CONFIG_DIR) return here;
  return { ...here, env: { ...here.env, CLAUDE_CONFIG_DIR: path.join(here.userDir, account) } };
}

/** It lies beside ~/.claude, but inside a folder that was moved. */
const stateFile = (here: Surroundings) =>
  path.join(here.env.CLAUDE_CONFIG_DIR ? claudeDir(here) : here.userDir, ".claude.json");

function overrideIn(here: Surroundings, settingsFile: string): string | null {
  const typed = jsonField(settingsFile, "autoMemoryDirectory");
  return typeof typed === "string" && /^~?\//.test(typed) ? resolvePath(typed, here.userDir) : null;
}

function userOverride(here: Surroundings): string | null {
  return overrideIn(here, path.join(claudeDir(here), "settings.json"));
}

function refusesName(dir: string, name: string): boolean {
  try {
    fs.statSync(path.join(dir, name), { throwIfNoEntry: false });
    return false;
  } catch (error) {
    return errnoOf(error) === "ENAMETOOLONG";
  }
}

function defaultMemory(here: Surroundings, root: string): string {
  const projects = path.join(claudeDir(here), "projects");
  const spelled = here.platform === "darwin" ? root.normalize("NFC") : root;
  const chosen = here.env.CLAUDE_CONFIG_DIR && here.env.CLAUDE_CODE_PROJECT_DIR_NAME;
  const name = chosen || encodeProject(spelled);
  const usable = refusesName(projects, name) ? encodeProjectShortly(spelled) : name;
  return path.join(projects, usable, "memory");
}

export function claudeMemory(here: Surroundings, project: string): string {
  const root = repoRootOf(project);
  const inProject = (file: string) =>
    overrideIn(here, path.join(project, ".claude", file)) ??
    overrideIn(here, path.join(root, ".claude", file));
  // Claude Code's docs and its SDK disagree on whether checked-in settings count. Anyone who can
  // commit could point them at a private folder, so they count only for what looks like its memory.
  const checkedIn = inProject("settings.json");
  const isInUse = checkedIn !== null && fs.existsSync(path.join(checkedIn, "MEMORY.md"));
  return (
    inProject("settings.local.json") ??
    (isInUse ? checkedIn : null) ??
    userOverride(here) ??
    defaultMemory(here, root)
  );
}

function findObstacle({ file, project, findSetting }: InstalledHooks): Obstacle | null {
  const ofProject = ["settings.local.json", "settings.json"].flatMap((name) =>
    project ? [project, repoRootOf(project)].map((dir) => path.join(dir, ".claude", name)) : [],
  );
  const off = findSetting([...ofProject, file], "disableAllHooks");
  if (off?.value !== true) return null;
  return { cause: `${off.file} sets disableAllHooks`, remedy: "Take that setting out." };
}

export const claudeCode: ToolCode = {
  variables: ["CLAUDE_CODE_PROJECT_DIR_NAME"],
  isInUse: (here) => [claudeDir(here), stateFile(here)].some((at) => fs.existsSync(at)),
  main: {
    ofUser: (here) => [userOverride(here) ?? []].flat(),
    ofProject: claudeMemory,
    rootOf: repoRootOf,
    projects: (here) => Object.keys(jsonField(stateFile(here), "projects") ?? {}),
    stores: (here) => everyFolder(description, here).map((dir) => path.join(dir, "projects")),
    accountOf,
    hasEncodedNames: true,
  },
  hooks: {
    settingsFile(here, memory = "") {
      // People keep several config folders, and the memory says which one this agent uses.
      const owner = /^(.+)\/projects\/-[^/]*\/memory$/.exec(memory)?.[1];
      return path.join(owner ?? claudeDir(here), "settings.json");
    },
    // Stop does not fire after an interrupt.
    events: { SessionStart: "start", Stop: "end", SessionEnd: "end" },
    timeout: 10,
    // Its working folder follows its shell.
    projectVariable: "CLAUDE_PROJECT_DIR",
    findObstacle,
  },
  restore: { obeyed: /\/\.claude\/(hooks|settings[^/]*\.json)(\/|$)/i },
};
