/**
 * What an agent is told when it starts. An agent would use any way past a guard that it was shown, so
 * these lines name no such command and no setting, and never quote a failure's message or remedy.
 */
import { readValidConfigs } from "../config/config.ts";
import type { Home } from "../machine/home.ts";
import type { Run } from "../protocol/report.ts";
import { listSome, plural, printable, shellCommand, truncate } from "../protocol/text.ts";
import { readRuns } from "../reporting/run-log.ts";
import { listGaps } from "../reporting/troubles.ts";
import { describeRestore } from "./after-restore.ts";
import { agentsOf, agentsRenamedTo } from "./callers.ts";
import { type ClaimNews, takeClaimNews } from "./claims.ts";
import type { Caller } from "./cycle-queue.ts";

const MOST_PLACES = 3;
const MOST_TAKEN = 10;
const MOST_LINES = 6;
const TELL = "Tell the user, and leave the backup's settings to them.";

const showPlace = (file: string, line?: number) =>
  truncate(printable(file), 300) + (line ? `:${line}` : "");

function listPlaces(places: { file: string; line?: number | undefined }[]): string {
  const shown = places.map(({ file, line }) => showPlace(file, line));
  return listSome(shown, MOST_PLACES);
}

function describeLoss({ gone }: Run): string[] {
  const lost = (gone?.files ?? []).filter(({ level }) => level === "loss");
  if (lost.length === 0) return [];
  const places = listPlaces([...new Set(lost.map(({ path }) => path))].map((file) => ({ file })));
  return [
    `memkeep: text was lost from ${places}, so your notes may be incomplete. The user can bring it back: do not rewrite it.`,
  ];
}

const failing = (agent: string, code: string) =>
  `memkeep: the backup of "${agent}" is failing (${code}). ${TELL}`;

const moved = (agent: string) =>
  `memkeep: "${agent}" has moved to another machine, so the notes that you write here are not backed up (taken-over). ${TELL}`;

function describeConflicts({ notices }: Run): string[] {
  const copies = notices.flatMap(({ code, path }) =>
    code === "conflict" && path ? { file: path } : [],
  );
  if (copies.length === 0) return [];
  return [
    `memkeep: a note was changed in two places at once, and the other version lies beside it: ${listPlaces(copies)}. Fold what is right into the note, then delete the copy.`,
  ];
}

function describeRun(run: Run): string[] {
  const { agent, outcome, failure, held } = run;
  if (outcome === "verified") return [];
  if (failure?.code === "taken-over") return [moved(agent)];
  if (failure) return [failing(agent, failure.code), ...describeLoss(run)];
  const causes = new Set(listGaps(agent, run).map(({ code }) => code));
  const secrets = held
    .filter(({ reason }) => reason === "secret" || reason === "purged")
    .map(({ path, line }) => ({ file: path, line }));
  return [
    `memkeep: the backup of "${agent}" is incomplete (${[...causes].join(", ")}). ${TELL}`,
    ...describeLoss(run),
    ...(secrets.length > 0 ? [`memkeep: take the credential out of ${listPlaces(secrets)}.`] : []),
  ];
}

function describeClaims(agent: string, news: ClaimNews | null): string[] {
  if (!news) return [];
  const { added, disproved, open } = news;
  const facts = [
    added.length > 0 && `has ${plural(added.length, "new status claim")}, at ${listPlaces(added)}`,
    open.length > 0 &&
      `still has ${plural(open.length, "open status claim")}, at ${listPlaces(open)}`,
    disproved.length > 0 &&
      `has ${plural(disproved.length, "claim")} proven false, at ${listPlaces(disproved)}`,
  ].filter(Boolean);
  if (facts.length === 0) return [];
  const command = shellCommand("memkeep", "sweep", agent, "--prompt");
  return [
    `memkeep: memory ${facts.join("; it ")}. Status goes stale: check it, move it to the board, and keep lessons in memory. For the clean-up brief, run: ${command}`,
  ];
}

/** A tool may have loaded its index before the hook ended. */
function describeTaken(files: string[]): string[] {
  if (files.length === 0) return [];
  const shown = files.map((file) => showPlace(file));
  return [
    `memkeep: what you learned on another machine has just arrived, perhaps after your memory was loaded. Read these again: ${listSome(shown, MOST_TAKEN)}.`,
  ];
}

/** Empty when all is well. `taken` are the files that were written just now. */
export async function brief(home: Home, caller: Caller, taken: string[] = []): Promise<string[]> {
  const agents = agentsOf(home, caller);
  const lines = [
    ...describeTaken(taken),
    ...agents.flatMap((agent) => describeRestore(home, agent)),
    // After a project is renamed its hooks match no agent, so there may be no failed run to tell of yet.
    ...agentsRenamedTo(home, caller)
      .filter((agent) => !agents.includes(agent))
      .map((agent) => failing(agent, "project-gone")),
    ...agents.flatMap((agent) =>
      readRuns(home, agent, 1).flatMap((run) => [...describeRun(run), ...describeConflicts(run)]),
    ),
  ];
  for (const config of readValidConfigs(home).filter(({ name }) => agents.includes(name))) {
    if (lines.length >= MOST_LINES) break;
    // A memory that cannot be swept fails its backup too, and that must still be said.
    const news = await takeClaimNews(home, config, Date.now()).catch(() => null);
    lines.push(...describeClaims(config.name, news));
  }
  return lines.slice(0, MOST_LINES);
}
