import { Command, CommanderError } from "commander";
import { addHelp, orderOf } from "./commands/help.ts";
import { onlooker } from "./git/process.ts";
import { RUNNER } from "./machine/identity.ts";
import { EXIT } from "./protocol/codes.ts";
import { asFailure } from "./protocol/failure.ts";
import { isAgentName } from "./protocol/names.ts";
import { redact } from "./protocol/redact.ts";
import { printableLines } from "./protocol/text.ts";
import { printFailure } from "./terminal/output.ts";
import { startProgress } from "./terminal/progress.ts";

/** Gives a command its description, flags and action. The action sets `process.exitCode` or throws. */
type Define = (command: Command) => void;

const COMMANDS: Record<string, () => Promise<{ define: Define }>> = {
  init: () => import("./commands/init.ts"),
  add: () => import("./commands/add.ts"),
  backup: () => import("./commands/backup.ts"),
  restore: () => import("./commands/restore.ts"),
  pull: () => import("./commands/pull.ts"),
  undo: () => import("./commands/undo.ts"),
  conflicts: () => import("./commands/conflicts.ts"),
  invite: () => import("./commands/invite.ts"),
  join: () => import("./commands/join.ts"),
  members: () => import("./commands/members.ts"),
  run: () => import("./commands/run.ts"),
  verify: () => import("./commands/verify.ts"),
  status: () => import("./commands/status.ts"),
  log: () => import("./commands/log.ts"),
  search: () => import("./commands/search.ts"),
  history: () => import("./commands/history.ts"),
  sweep: () => import("./commands/sweep.ts"),
  tidy: () => import("./commands/tidy.ts"),
  board: () => import("./commands/board.ts"),
  discover: () => import("./commands/discover.ts"),
  doctor: () => import("./commands/doctor.ts"),
  connect: () => import("./commands/connect.ts"),
  mcp: () => import("./commands/mcp.ts"),
  allow: () => import("./commands/allow.ts"),
  "put-back": () => import("./commands/put-back.ts"),
  forget: () => import("./commands/forget.ts"),
  purge: () => import("./commands/purge.ts"),
  recipients: () => import("./commands/recipients.ts"),
  rekey: () => import("./commands/rekey.ts"),
  install: () => import("./commands/install.ts"),
  upgrade: () => import("./commands/upgrade.ts"),
  remove: () => import("./commands/remove.ts"),
  uninstall: () => import("./commands/uninstall.ts"),
  hook: () => import("./commands/hook.ts"),
};

async function main(args: string[]): Promise<void> {
  const program = new Command("memkeep")
    .description("Backs up what coding agents know, and proves it.")
    .version(`${RUNNER.version} (${RUNNER.build})`)
    .showHelpAfterError("Add --help to see how it is used.")
    .configureOutput({ outputError: (text, write) => write(printableLines(redact(text))) })
    .exitOverride();
  // Loading only the command that was asked for keeps the start quick.
  const all = Object.entries(COMMANDS).sort(([a], [b]) => orderOf(a) - orderOf(b));
  const asked = all.filter(([name]) => name === (args[0] ?? "status"));
  for (const [name, load] of asked.length > 0 ? asked : all) {
    (await load()).define(program.command(name));
  }
  addHelp(program);
  let agent: string | undefined;
  program.hook("preAction", (_, { args: words, registeredArguments: [first] }) => {
    if (first?.name().startsWith("agent")) agent = words.find(isAgentName);
  });
  try {
    if (args.length > 0) await program.parseAsync(args, { from: "user" });
    else process.exitCode = (await import("./commands/status.ts")).answerSafety();
  } catch (error) {
    const isUsage = reportError(error, agent);
    // Exit code 2 from a hook would keep the agent running.
    if (isUsage) process.exitCode = args[0] === "hook" ? EXIT.failed : EXIT.usage;
  }
}

/** Returns whether the fault lies in how the command was called. */
function reportError(error: unknown, agent: string | undefined): boolean {
  if (error instanceof CommanderError) return error.exitCode !== 0;
  const failure = asFailure(error);
  printFailure(failure, agent);
  process.exitCode = EXIT.failed;
  return failure.code === "usage";
}

// Git runs in sessions of its own, which an orderly exit ends and a bare signal would not.
for (const [signal, number] of Object.entries({ SIGHUP: 1, SIGINT: 2, SIGTERM: 15 })) {
  process.once(signal, () => process.exit(128 + number));
}
// A closed pipe, as with `| head`, must not cut a backup or a restore short.
process.stdout.on("error", () => undefined);
process.stderr.on("error", () => undefined);
onlooker.start = startProgress;

void main(process.argv.slice(2));
