import { buffer } from "node:stream/consumers";
import type { Command } from "commander";
import { formerReposOf } from "../backup/move.ts";
import { hasText } from "../backup/purge-check.ts";
import {
  isInCache,
  learnPurged,
  listOtherHolders,
  planPurge,
  purge,
  type PurgePlan,
} from "../backup/purge.ts";
import { ordinaryRequest, readAgent } from "../backup/request.ts";
import { exitCodeOf, mayForget } from "../backup/run.ts";
import { readConfig } from "../config/config.ts";
import { FEWEST_CHARS, MARK, withMarks } from "../core/marks.ts";
import { findHome } from "../machine/home.ts";
import { withAgentLock } from "../machine/lock.ts";
import { findInSafetyCopies } from "../placement/safety-copy.ts";
import { EXIT } from "../protocol/codes.ts";
import { Failure, usage } from "../protocol/failure.ts";
import { parseRemote } from "../protocol/remote-url.ts";
import { decodeText, listSome, plural, shellCommand } from "../protocol/text.ts";
import { requireConsent } from "../setup/whole-plan.ts";
import { print } from "../terminal/output.ts";
import { startProgress } from "../terminal/progress.ts";
import { askSecret, canPrompt } from "../terminal/prompts.ts";
import { backUpAndPrint } from "./backup.ts";

/** The text is never an argument, because the process list and the shell's history would show it. */
async function readText(): Promise<string> {
  const question = "Paste the secret, or a part that nothing else has";
  const text = canPrompt()
    ? await askSecret(question)
    : decodeText(await buffer(process.stdin)).trim();
  if (text.length >= FEWEST_CHARS && !/[\r\n]/.test(text) && !MARK.includes(text.toLowerCase()))
    return text;
  throw usage(
    `The text to purge must be one line of ${FEWEST_CHARS} characters or more, and no part of ${MARK}.`,
    "Run this on a terminal, or give the text on standard input.",
  );
}

const isEmpty = ({ count, tags }: PurgePlan) => count + tags.length === 0;

function printPlan({ count, purgedPaths, tags }: PurgePlan): void {
  const where = purgedPaths.length > 0 ? `, in ${listSome(purgedPaths)}` : "";
  print(`${MARK} will take the text's place${where}. All else stays as it is.`);
  const andTags = tags.length > 0 ? ` and ${plural(tags.length, "tag")}` : "";
  print(`That gives new ids to ${plural(count, "snapshot")}${andTags}.`);
}

/** Names where the text stays: in other spellings, and under refs that a purge does not rewrite. Null for nowhere. */
function describeRest({ missed, holders, texts }: PurgePlan) {
  const [messages, remedies]: [string[], string[]] = [[], []];
  if (missed.length > 0) {
    messages.push(
      `The backup still has the text in another letter case or spelling, in ${listSome(missed)}.`,
    );
    remedies.push(
      "A purge replaces only the exact text. Find the other spellings with memkeep search, and purge each that must go.",
    );
  }
  if (holders.length > 0) {
    const names = withMarks(Buffer.from(holders.join(", ")), texts).toString();
    messages.push(`The text is still in the repo, under ${names}.`);
    remedies.push(
      "Only the agent's branch and its tags are rewritten. Delete those refs on the host.",
    );
  }
  return messages.length > 0 ? { message: messages.join(" "), remedy: remedies.join(" ") } : null;
}

function describeAbsent(name: string, isCached: boolean) {
  const forget = `If you removed an agent of this name, forget that one on its dashboard page. To erase what this machine and the dashboard keep of an earlier repo, run: ${shellCommand("memkeep", "forget", name)}`;
  return {
    message: `The backup's history does not have that text${isCached ? ", but this machine's cache does" : ""}. Nothing was purged.`,
    remedy: isCached ? forget : `Check its spelling. ${forget}`,
  };
}

async function run(name: string, flags: { yes?: boolean }): Promise<void> {
  const home = findHome();
  readConfig(home, name);
  const text = await readText();
  const backUp = () => backUpAndPrint(home, name, { trigger: "manual" });
  if (!mayForget(await backUp())) {
    process.exitCode = EXIT.failed;
    return print(
      "Nothing is purged until a backup succeeds, and any loss is restored or accepted.",
    );
  }
  const { show, clear } = startProgress();
  const request = { ...ordinaryRequest(readAgent(home, name)), onProgress: show };
  // The lock is kept during the question, because a run would move the tip that was rewritten.
  const plan = await withAgentLock(home, name, async () => {
    const planned = await planPurge(request, text).finally(clear);
    if (isEmpty(planned)) return planned;
    printPlan(planned);
    if (!flags.yes) await requireConsent("Purge it?", "Yes, rewrite the history");
    await purge(request, planned).finally(clear);
    return planned;
  });
  if (!isEmpty(plan)) process.exitCode = exitCodeOf([await backUp()]);
  const others = await listOtherHolders(request, text).finally(clear);
  for (const other of others) {
    const remedy = `Run: ${shellCommand("memkeep", "purge", other)}`;
    print(
      ["yellow", "warning"],
      ` The backup of ${other} may have it${isEmpty(plan) ? "" : " too"}. ${remedy}`,
    );
  }
  const isAbsent = isEmpty(plan) && plan.holders.length === 0;
  if (isAbsent && (await withAgentLock(home, name, async () => learnPurged(request, text))))
    return print(
      "The history does not have that text. This machine now holds each note that has it.",
    );
  if (isEmpty(plan)) {
    const isCached = () => withAgentLock(home, name, () => isInCache(request, text));
    throw new Failure(
      "purge-refused",
      describeRest(plan) ?? describeAbsent(name, await isCached()),
    );
  }
  const damaged = [...plan.bundles].flatMap(([file, commit]) => (commit ? [] : file));
  for (const file of damaged)
    print(["yellow", "warning"], ` Set-aside history that is damaged may have it. Delete ${file}`);
  for (const file of findInSafetyCopies(home, name, (content) => hasText(content, text)))
    print(["yellow", "warning"], ` A restore's safety copy still has it. Delete ${file}`);
  for (const { remote } of formerReposOf(home, name).read() ?? [])
    print(
      ["yellow", "warning"],
      ` The agent's earlier repo ${remote} may have it, unless you have deleted that.`,
    );
  const address = parseRemote(request.config.remote);
  // memkeep does not prune by itself, because that can damage a push which another agent is making.
  if (address?.protocol === "file") {
    const prune = shellCommand("git", "-C", address.path, "gc", "--prune=now");
    print(
      ["yellow", "warning"],
      ` The repo on this disk keeps the old snapshots until you run: ${prune}`,
    );
  }
  print("Revoke the secret: a host may serve old commits by their ids until it collects them.");
  const rest = describeRest(plan);
  if (rest) throw new Failure("purge-incomplete", rest);
  if (others.length > 0) return;
  print(
    ["green", "The text is gone from the history and from this machine's cache."],
    " A dashboard erases its copy when a report reaches it.",
  );
}

export function define(command: Command): void {
  command
    .description(
      "take a secret out of a backup's history; it is asked for, or read from standard input",
    )
    .argument("<agent>")
    .option("--yes", "do not ask first")
    .action(run);
}
