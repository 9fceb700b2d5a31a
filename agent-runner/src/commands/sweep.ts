import fs from "node:fs";
import path from "node:path";
import { type Command, Option } from "commander";
import { type AgentConfig, listAgents, readConfig } from "../config/config.ts";
import { requireAgentOfFolder } from "../discovery/current-agent.ts";
import type { LocalReview } from "../local-sweep/local-review.ts";
import { chooseReview } from "../local-sweep/offer-review.ts";
import { findHome, type Home, resolvePath } from "../machine/home.ts";
import { EXIT } from "../protocol/codes.ts";
import { asFailure, Failure } from "../protocol/failure.ts";
import type { Review } from "../sources/sweep-memory.ts";
import { isStatusClaim, isWhole, withFiles, type LocalSweep } from "../sweep/findings.ts";
import { cleanUpPrompt } from "../sweep/prompt.ts";
import { print, printError, printFailure, printJson, printText } from "../terminal/output.ts";
import { printGaps, printSent, printSweep } from "../terminal/sweep-view.ts";

interface Flags {
  all?: boolean;
  json?: boolean;
  prompt?: boolean;
  review?: boolean;
}

export function define(command: Command): void {
  command
    .description("find status claims in memory, where they go stale")
    .argument("[agent-or-paths...]", "by default, the agent of the current folder")
    .option("--all", "every agent on this machine")
    .option("--review", "send the notes to your own model, which finds more than the rules")
    .option("--no-review", "send nothing, and take back a yes to the review")
    .option("--json", "print the findings as JSON, in a line for each agent")
    .addOption(
      new Option("--prompt", "print a brief that has the agent clean up").conflicts("json"),
    )
    .addHelpText(
      "after",
      "\nExit codes: 0 no claim found, 1 a note was not read, judged or reviewed, 2 wrong usage, 3 status claims.",
    )
    .action(async (targets: string[], flags: Flags) => {
      const home = findHome();
      const subjects = flags.all
        ? allAgents(home, targets)
        : [chooseAgent(home, targets) ?? requirePaths(home, targets)];
      const reviewer = await chooseReview(home, flags);
      const codes = new Set<number>();
      for (const subject of subjects) {
        try {
          codes.add(await sweepAndPrint(home, subject, flags, reviewer));
        } catch (error) {
          if (!flags.all) throw error;
          printFailure(asFailure(error), String(subject));
          codes.add(EXIT.failed);
        }
      }
      process.exitCode = [EXIT.partial, EXIT.failed].find((code) => codes.has(code)) ?? EXIT.ok;
    });
}

/** An agent's name, or paths. */
type Subject = string | string[];

async function sweepSubject(home: Home, subject: Subject, review: Review | undefined) {
  if (typeof subject !== "string") {
    const { sweepPaths } = await import("../sources/sweep-memory.ts");
    return { result: { ...(await sweepPaths(subject, review)), dismissed: [] } };
  }
  const { sweepAgent } = await import("../local-sweep/sweep-agent.ts");
  const config = readConfig(home, subject);
  return { config, result: await sweepAgent(home, config, { review }) };
}

/** Returns the exit code. */
async function sweepAndPrint(
  home: Home,
  subject: Subject,
  flags: Flags,
  reviewer: LocalReview | undefined,
): Promise<number> {
  const { config, result } = await sweepSubject(home, subject, reviewer?.review);
  const sent = reviewer?.takeSent();
  if (flags.json) {
    printJson({ agent: config?.name, ...withShortPaths(result), sent });
  } else {
    if (flags.all) print(["bold", `## ${config?.name}`]);
    if (flags.prompt) printPrompt(result, config && boardOf(config));
    else printSweep(withShortPaths(result));
    if (sent) printSent(sent, result.reviewed);
    if (flags.all) print();
  }
  if (result.findings.some(isStatusClaim)) return EXIT.partial;
  return isWhole(result) ? EXIT.ok : EXIT.failed;
}

function allAgents(home: Home, targets: string[]): string[] {
  if (targets.length > 0) {
    throw new Failure("usage", {
      message: "--all takes no agent or path.",
      remedy: "Leave out one or the other.",
    });
  }
  const agents = listAgents(home);
  if (agents.length > 0) return agents;
  throw new Failure("usage", {
    message: "This machine has no agents.",
    remedy: "Register one first. Run: memkeep add",
  });
}

/** An agent's name wins over a folder of the same name, which `./name` still reaches. */
function chooseAgent(home: Home, targets: string[]): string | undefined {
  const [name = requireAgentOfFolder(home, process.cwd()), ...others] = targets;
  return others.length === 0 && listAgents(home).includes(name) ? name : undefined;
}

function requirePaths(home: Home, targets: string[]): string[] {
  return targets.map((typed) => {
    const absolute = resolvePath(typed, home.userDir);
    if (typed !== "" && fs.existsSync(absolute)) return absolute;
    const agents = listAgents(home);
    const known = agents.length > 0 ? ` This machine has: ${agents.join(", ")}.` : "";
    throw new Failure("usage", {
      message: `There is no file or folder "${typed}".`,
      remedy: `Name one agent, or any number of notes and folders.${known}`,
    });
  });
}

/** Paths below the current folder become relative, as in any linter. */
function withShortPaths(result: LocalSweep): LocalSweep {
  const folder = process.cwd();
  const shorten = (file: string) =>
    file.startsWith(folder + path.sep) ? path.relative(folder, file) : file;
  const dismissed = result.dismissed.map((one) => ({ ...one, file: shorten(one.file) }));
  return { ...withFiles(result, shorten), dismissed };
}

/** Config names the board by its path in the backup, and the agent needs the one on disk. */
function boardOf({ sources, board, trackerFolder }: AgentConfig): string | undefined {
  const name = path.relative(
    trackerFolder ?? ".",
    board ?? path.join(trackerFolder ?? ".", "board.md"),
  );
  return sources
    .filter(({ kind }) => kind === "tracker")
    .map((source) =>
      path.basename(source.path) === name ? source.path : path.join(source.path, name),
    )
    .find((file) => fs.existsSync(file));
}

/** Standard output holds the brief alone, so that it can be piped to the agent. */
function printPrompt(result: LocalSweep, board: string | undefined): void {
  const findings = result.findings.map((finding) => ({
    ...finding,
    disproof: finding.disproved && "GitHub contradicts it",
  }));
  const prompt = cleanUpPrompt(findings, board);
  if (prompt === null) printError("No status claims were found, so there is no brief.");
  else printText(prompt);
  printGaps(result);
}
