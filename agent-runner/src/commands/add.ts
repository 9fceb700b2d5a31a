import type { Command } from "commander";
import { planAdoption } from "../backup/adopt.ts";
import { previewBackup } from "../backup/preview.ts";
import {
  findConfig,
  findSourcesProblem,
  newAgentConfig,
  splitMemory,
  writeConfig,
  type AgentConfig,
  type Source,
} from "../machine/config.ts";
import { findProjectMemory } from "../machine/discovery/project-memory.ts";
import { configPath, findHome, resolvePath, type Home } from "../machine/home.ts";
import { Failure } from "../protocol/failure.ts";
import { parseRemote } from "../protocol/remote-url.ts";
import { print } from "../terminal/output.ts";
import { printPreview } from "../terminal/preview-view.ts";

interface Flags {
  tracker: string[];
  memory: string[];
  project?: string;
  remote?: string;
  adopt?: string;
  dryRun?: boolean;
}

function configFrom(home: Home, name: string, flags: Flags): AgentConfig {
  const absolute = (typed: string) => resolvePath(typed, home.userDir);
  const existing = findConfig(home, name);
  const typedRemote = flags.remote ?? existing?.remote;
  if (typedRemote === undefined) {
    throw new Failure("usage", {
      message: "A new agent needs a repo.",
      remedy: "Add --remote URL.",
    });
  }
  const remote = parseRemote(typedRemote) ? typedRemote : absolute(typedRemote);
  const base = existing ?? newAgentConfig(name, remote);
  const project = flags.project === undefined ? base.project : absolute(flags.project);
  const choose = (kind: Source["kind"], given: Source[]) =>
    given.length > 0 ? given : base.sources.filter((source) => source.kind === kind);
  const trackers = choose(
    "tracker",
    flags.tracker.map((path) => ({ kind: "tracker", path: absolute(path) })),
  );
  const typedMemory =
    flags.memory.length === 0 && flags.project && project
      ? findProjectMemory(project).slice(0, 1)
      : flags.memory;
  const memories = choose(
    "memory",
    typedMemory
      .map(splitMemory)
      .map(({ name, path }) => ({ kind: "memory", name, path: absolute(path) })),
  );
  const sources = [...trackers, ...memories];
  const problem = findSourcesProblem(sources);
  if (problem)
    throw new Failure("usage", {
      message: problem,
      remedy: "Use --tracker, --memory or --project.",
    });
  return { ...base, remote, project, sources };
}

export function define(command: Command): void {
  const collect = (value: string, earlier: string[]) => [...earlier, value];
  command
    .description("register an agent, or update it")
    .argument("<agent>")
    .option("--tracker <path>", "a file or folder of the tracker", collect, [])
    .option("--memory <[name=]dir>", "a memory folder", collect, [])
    .option("--project <dir>", "the agent's project, which finds its memory folder")
    .option("--remote <url>", "the private repo to back up into")
    .option("--adopt <commit>", "continue a backup that a script made, whose tip this is")
    .option("--dry-run", "show what would be backed up, and change nothing")
    .option("--no-schedule", "do not schedule it")
    .option("--no-hook", "do not hook it into the agent")
    .action(async (name: string, flags: Flags) => {
      const home = findHome();
      const asked = configFrom(home, name, flags);
      const { config, preview } = flags.adopt
        ? await planAdoption(home, asked, flags.adopt)
        : { config: asked, preview: await previewBackup(home, asked) };
      printPreview(name, preview);
      if (flags.dryRun) return;
      writeConfig(home, config);
      print(`Saved ${configPath(home, name)}`);
    });
}
