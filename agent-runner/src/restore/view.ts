import type { OutsideView } from "../backup/members.ts";
import { attempt, isGone, realPath } from "../discovery/look.ts";
import { recognise } from "../discovery/project-memory.ts";
import { isWithin, toTextPath, type RawPath } from "../git/repo-path.ts";
import { resolvePath, configPath } from "../machine/home.ts";
import { asideFolder } from "../placement/derived-targets.ts";
import { isWrite, type Action, type Step } from "../placement/plan.ts";
import type { RestoreRequest } from "../placement/request.ts";
import { isScriptsOwn, LEFT_OUT_REASONS } from "../placement/stored-sources.ts";
import type { Unwritten } from "../placement/survey.ts";
import { isLeftAlone, labelOf, type Target } from "../placement/targets.ts";
import type { WrittenBack } from "../placement/write-back.ts";
import { Failure } from "../protocol/failure.ts";
import { redact } from "../protocol/redact.ts";
import { withoutCredentials } from "../protocol/remote-url.ts";
import { hasSetup, listOfStored, REMOVED } from "../protocol/setup.ts";
import {
  decodeText,
  listSome,
  plural,
  shellCommand,
  shortCommit,
  truncate,
} from "../protocol/text.ts";
import { readOnce } from "../sources/read-once.ts";
import { print, type Span } from "../terminal/output.ts";
import { printCapped } from "../terminal/run-view.ts";
import { listInstallCommands } from "./install-commands.ts";
import { listDropped } from "./keys.ts";
import type { MoveIn } from "./move-in.ts";
import type { Restoration } from "./prepare.ts";

const WORDS: Record<Action | "merge", string> = {
  create: "new",
  replace: "replaced",
  merge: "merged",
  delete: "deleted",
  keep: "kept",
  unchanged: "unchanged",
};

const wordFor = ({ action, isMerged }: Step) => WORDS[isMerged ? "merge" : action];

const printNote = (text: string) => print("  ", ["yellow", "note"], ` ${text}`);

function printStep(step: Step): void {
  const { action, path, stored, isRenamed, besideOf, linkText } = step;
  const label: Span = [action === "create" ? "green" : "yellow", wordFor(step).padEnd(9)];
  const remarks = [
    action === "keep" && "it has changed since the backup",
    step.isLinked && "it lies behind a link, which is left as it is",
    step.link && `through a link, in ${toTextPath(step.location)}`,
    besideOf && `the backup's version of ${toTextPath(besideOf)}, which could not be merged`,
    linkText && `a link to ${toTextPath(linkText)}`,
    isRenamed && `this disk takes ${toTextPath(stored)} for another file's name`,
  ].filter(Boolean);
  const remark = remarks.length > 0 ? ` (${remarks.join("; ")})` : "";
  print("    ", label, ` ${toTextPath(step.link?.path ?? path)}`, ["dim", remark]);
}

function printTarget({ home, steps }: Restoration, target: Target, listsAll: boolean): void {
  const ofTarget = steps.filter(({ site }) => site.target === target);
  // A link may stand for many files.
  const own = [...new Map(ofTarget.map((step) => [step.location, step])).values()];
  const counts = Object.values(WORDS).flatMap((word) => {
    const count = own.filter((step) => wordFor(step) === word).length;
    return count > 0 ? `${count.toLocaleString("en-US")} ${word}` : [];
  });
  print(`  ${labelOf(target.source)} → ${target.path}  `, ["dim", counts.join(", ")]);
  if (
    target.origin !== "flag" &&
    isWithin(target.path, asideFolder(home)) &&
    !isWithin(resolvePath(target.source.path ?? "/", home.userDir), asideFolder(home))
  )
    printNote(`That was ${target.source.path}, in a worktree or folder that this machine lacks.`);
  // A preview lists every write. Afterwards, new files are no news.
  if (listsAll) {
    return own.filter(({ action }) => action !== "unchanged").forEach(printStep);
  }
  const isNews = ({ action, isRenamed, besideOf }: Step) =>
    isRenamed || besideOf !== undefined || action === "replace" || action === "keep";
  printCapped(own.filter(isNews), printStep);
}

function printOmissions({ leftOut, unwritten }: Pick<Restoration, "leftOut" | "unwritten">): void {
  printCapped(leftOut, ({ stored, reason }) => {
    const why = `(${reason}: ${LEFT_OUT_REASONS[reason]})`;
    print("  ", ["yellow", "left out"], ` ${toTextPath(stored)} `, ["dim", why]);
  });
  printCapped(unwritten, ({ location, cause }) =>
    print("  ", ["red", "not written"], ` ${toTextPath(location)} `, ["dim", `(${cause})`]),
  );
}

function printHeldBack({ heldBack, contents, request }: Restoration): void {
  const { agent, only, lost } = request;
  printCapped(heldBack, ({ path, reason }) => {
    const isStored = contents.entries.some(({ stored }) => isWithin(toTextPath(stored), path));
    const why = `(the backup was holding back ${isStored ? "its newer version" : "all of it"}: ${reason})`;
    print("  ", ["yellow", isStored ? "old" : "missing"], ` ${path} `, ["dim", why]);
  });
  if (only !== undefined || lost) return;
  const { held, lastGood } = contents.manifest ?? {};
  if (held?.more) printNote(`The backup was holding back ${plural(held.more, "more file")}.`);
  if (!lastGood) return;
  const command = shellCommand("memkeep", "restore", agent, "--lost");
  printNote(
    `A loss was open, so notes that were overwritten have their text in ${lastGood.map(shortCommit).join(", ")}. Where this agent is backed up, run: ${command}`,
  );
}

function printNotes(done: Restoration): void {
  const { request, local, sources, contents, targets, config, moveIn } = done;
  const { project, only } = request;
  const alone = sources.filter((each) => each.entries.length > 0 && isLeftAlone(done, each));
  for (const label of new Set(alone.map(labelOf))) {
    printNote(`The ${label} is left as it is, because no flag names a target for it.`);
  }
  if (only === undefined && contents.entries.some((entry) => isScriptsOwn(contents, entry))) {
    printNote("The .gitignore at the top is the backup script's own, and is not restored.");
  }
  const isRecreated = targets.some(({ path }) => !!local?.project && isWithin(path, local.project));
  if (done.isProjectMissing && !moveIn && (project !== undefined || isRecreated)) {
    const advice = project
      ? "Check its spelling."
      : "If it has moved, backups now read a dead copy: remove that, and restore with --project NEW_DIR.";
    printNote(`The project folder ${project ?? local?.project} did not exist. ${advice}`);
  }
  if (project !== undefined && local && local.project !== project && !config && !only) {
    printNote("Backups still read the sources in the config. --take-over points them here.");
  }
}

function printRegenerated({ targets, request }: Restoration): void {
  if (request.only !== undefined || request.lost) return;
  for (const { path, source } of targets) {
    const pattern = recognise(path, undefined)?.housekeeping?.prunes;
    const { length } = source.entries.filter((entry) => pattern?.test(toTextPath(entry.path)));
    if (length === 0) continue;
    printNote(
      `The agent tool rebuilds ${plural(length, "file")} in ${path} from data that is not in the backup, and may delete them when it starts. The history keeps them.`,
    );
  }
}

const MOST_SETTING_LINES = 30;

const printSettingBeside = (location: RawPath, live: RawPath) =>
  printNote(
    `Settings are not switched on. Read ${toTextPath(location)}, and copy what you want into ${toTextPath(live)}`,
  );

function printSettings({ steps, contents, request, sources }: Restoration): void {
  for (const path of contents.manifest?.setup?.skipped ?? [])
    printNote(`${path} is not in the backup, because it held a credential.`);
  printCapped(
    steps.filter(({ liveSetting, stored }) => liveSetting !== undefined && !listOfStored(stored)),
    ({ location, liveSetting = "" }) => {
      printSettingBeside(location, liveSetting);
      // With the secret guard off, settings may hold credentials, so they are not printed.
      const isShown = !request.dryRun && contents.manifest?.encryption?.hasSecretGuard !== false;
      const bytes = isShown && attempt(() => readOnce(location).bytes);
      const lines = bytes ? decodeText(bytes).trimEnd().split(/\r?\n/) : [];
      for (const line of lines.slice(0, MOST_SETTING_LINES))
        print(["dim", `      ${truncate(redact(line), 200)}`]);
      if (lines.length > MOST_SETTING_LINES)
        print(["dim", `      … and ${plural(lines.length - MOST_SETTING_LINES, "more line")}`]);
      const marked = lines.flatMap((line, index) => (line.includes(REMOVED) ? `${index + 1}` : []));
      if (marked.length > 0)
        printNote(
          `It held a credential. Put your values in place of ${REMOVED}, at line ${listSome(marked, 20)}.`,
        );
    },
  );
  const isWritten = hasSetup({ sources }) && !request.dryRun;
  const commands = isWritten ? listInstallCommands(steps.filter(isWrite)) : [];
  if (commands.length === 0) return;
  const fillIn = commands.some((each) => each.includes(REMOVED))
    ? ` Put your values in place of ${REMOVED}.`
    : "";
  printNote(
    `Plugins and MCP servers are not installed.${fillIn} Read these commands, and run those that you want:`,
  );
  for (const command of commands) print("    ", ["cyan", command]);
}

/** Names each file that has the old home's path. A restore changes no byte, so the owner has to correct them. */
function printOldHomes({ steps, contents, home, request }: Restoration): void {
  const isOther = (old: string) => old.length > 1 && realPath(old) !== realPath(home.userDir);
  const homes = contents.manifest?.homes?.filter(isOther) ?? [];
  if (request.dryRun || homes.length === 0) return;
  // In `app/root/`, /root is no home.
  const startsWithin = (line: string, old: string) =>
    line
      .split(`${old}/`)
      .slice(0, -1)
      .some((before) => !/[\w.~]$/.test(before));
  const namesHome = (line: string) => homes.some((old) => startsWithin(line, old));
  const places = steps.filter(isWrite).flatMap(({ location, linkText }) => {
    const bytes = !linkText && attempt(() => readOnce(location).bytes);
    const first = bytes ? decodeText(bytes).split("\n").findIndex(namesHome) : -1;
    return first < 0 ? [] : `${toTextPath(location)}:${first + 1}`;
  });
  printCapped(places, (place) =>
    printNote(`${place} names the old home, ${homes[0]}. Change each such path to ${home.userDir}`),
  );
}

function printCheckout(checkout: MoveIn["checkout"] | undefined, isPlan: boolean): void {
  if (!checkout) return;
  const url = withoutCredentials(checkout.url);
  if (isPlan || !isGone(`${checkout.dir}/.git`))
    print(`  code → ${checkout.dir}  `, ["dim", `a clone of ${url}`]);
  else
    printNote(
      `The code could not be cloned. Run: ${shellCommand("git", "clone", "--", url, checkout.dir)}`,
    );
}

function printKeys({ home, request, config, contents: { manifest } }: Restoration): void {
  if (!config) return;
  if (request.takeOver && config.encryption?.hasSecretGuard === false)
    printNote("The secret guard is off for it.");
  const again = (...flags: string[]) =>
    `To let it in again, run: ${shellCommand("memkeep", "recipients", config.name, ...flags)}`;
  for (const { key, kind } of listDropped(home, config, manifest)) {
    const [who, remedy] = {
      machine: [`The old key on "${manifest?.machine.name}"`, "This machine gets a new one."],
      recovery: [`The recovery key ${key}`, again("--add", key)],
      dashboard: ["The dashboard's key", again("--dashboard-reads")],
    }[kind];
    printNote(`${who} is dropped, and opens no later backup. ${remedy}`);
  }
}

/** Whom a take-over of a shared agent drops, and what becomes of the files that no member has signed. */
export function printShared(request: RestoreRequest, { members, accepted, unsigned }: OutsideView) {
  const { agent, takeOver, bundle } = request;
  if (takeOver) {
    const names = members.map(({ name, role }) => `${name} (${role})`).join(", ");
    const invite = shellCommand("memkeep", "invite", agent, "--name", "NAME");
    printNote(`${agent} is shared. A take-over drops each of these from it: ${names}.`);
    printNote(`If a member still works, an invitation drops nobody. There, run: ${invite}`);
  }
  if (unsigned.length === 0) return;
  const files = listSome(unsigned.map(toTextPath), 20);
  if (!accepted)
    return printNote(
      `No member's signature can be verified, so these are restored unsigned. Read them before the agent does: ${files}.`,
    );
  const fate =
    takeOver && !bundle
      ? `Those changes wait for: ${shellCommand("memkeep", "pull", agent)}`
      : "Only a restore with --at HEAD writes those changes.";
  printNote(`No member has accepted the newest changes to: ${files}. ${fate}`);
}

function printDoubts(moveIn: MoveIn | null | undefined): void {
  for (const { path, reason } of moveIn?.doubts ?? [])
    print("  ", ["yellow", "check"], ` ${path}: ${reason}`);
}

/** Where an agent's files would go, before the question whether they may. */
export function printMoveIn(moveIn: MoveIn): void {
  printCheckout(moveIn.checkout, true);
  for (const { label, path } of moveIn.targets) print(`  ${label} → ${path}`);
  printDoubts(moveIn);
}

/** One agent's part of the plan for a whole machine. */
export function printPlacement(planned: Restoration): void {
  printCheckout(planned.moveIn?.checkout, true);
  for (const target of planned.targets) printTarget(planned, target, false);
  printDoubts(planned.moveIn);
  if (planned.config?.encryption) printNote("It is encrypted, and stays so.");
  else if (planned.home.lent?.identities.length) printNote("It is not encrypted.");
  printKeys(planned);
  if (planned.outside) printShared(planned.request, planned.outside);
  if (hasSetup(planned))
    printNote(
      "A set-up has instructions, skills and commands, which the agent tools will follow and run.",
    );
}

export function printRestoration(restoration: Restoration): void {
  const { home, request, contents, targets, steps, safetyCopy, config } = restoration;
  const { agent, dryRun } = request;
  const files = plural(steps.filter(isWrite).length, "file");
  const colour = restoration.unwritten.length > 0 ? "yellow" : "green";
  const verb: Span = dryRun ? ["cyan", "would restore"] : [colour, "restored"];
  print(["bold", agent], " ", verb, ` ${files} from ${shortCommit(contents.commit)}`);
  printCheckout(restoration.moveIn?.checkout, !!dryRun);
  for (const target of targets) printTarget(restoration, target, !!dryRun);
  printDoubts(restoration.moveIn);
  printOmissions(restoration);
  printCapped(restoration.leftBehind, (location) =>
    printNote(
      `${toTextPath(location)} is not in the backup as it is now. Copy what you need from it.`,
    ),
  );
  printCapped(restoration.skippedBehind, (path) =>
    printNote(`${path} is skipped by a rule, so it stays there. Move it yourself.`),
  );
  printHeldBack(restoration);
  printNotes(restoration);
  printRegenerated(restoration);
  printSettings(restoration);
  printOldHomes(restoration);
  printKeys(restoration);
  if (restoration.hasKept) print("  What was replaced is in the backup's history too.");
  if (safetyCopy) print(`  A safety copy of what was replaced is in ${safetyCopy}`);
  if (config) print(`  ${dryRun ? "Would save" : "Saved"} ${configPath(home, agent)}`);
  if (dryRun) print("Nothing was written.");
}

/** After a pull or an undo, whose changes were shown before. */
export function printWrittenBack(done: WrittenBack): void {
  printOmissions(done);
  for (const step of done.steps.filter(isWrite))
    if (step.liveSetting) printSettingBeside(step.location, step.liveSetting);
  const count = done.steps.filter(({ action }) => action !== "keep").length;
  print(
    `Changed ${plural(count, "file")}.`,
    done.safetyCopy ? ` What was there is in ${done.safetyCopy}` : "",
  );
}

export function refuseUnwritten(unwritten: Unwritten[]): void {
  if (unwritten.length === 0) return;
  throw new Failure("restore-incomplete", {
    message: `${plural(unwritten.length, "file")} cannot be written.`,
    remedy: "Remove each cause named above, then run this again. It goes on where it stopped.",
  });
}
