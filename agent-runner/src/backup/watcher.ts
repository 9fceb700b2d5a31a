/** The job that a write to a source starts. Each of its runs logs and reports itself. */
import { setTimeout as sleep } from "node:timers/promises";
import { findConfig } from "../config/config.ts";
import type { Home } from "../machine/home.ts";
import { readMachine } from "../machine/identity.ts";
import { readRuns } from "../reporting/run-log.ts";
import { scheduleKindOf } from "../schedule/schedule.ts";
import { listRound } from "../schedule/timer.ts";
import { refreshWatch } from "../schedule/watch.ts";
import { outlineOf } from "../sources/stamps.ts";
import { listAgentFiles } from "./read.ts";
import { runBackup } from "./run.ts";
import { loadState } from "./state.ts";
import { followWrites } from "./write-pace.ts";

/** More than hooks can start in one pause. */
const RECENT_RUNS = 200;

async function look(home: Home, name: string, isFirst: boolean) {
  const config = findConfig(home, name);
  if (!config || scheduleKindOf(home, name) === "none") return null;
  // If the scheduler refuses, the folders that are watched already stay so.
  if (isFirst) await refreshWatch(home, config).catch(() => undefined);
  const agent = { home, config, machine: readMachine(home) };
  const outline = outlineOf(listAgentFiles(agent).flatMap(({ files }) => files));
  const last = readRuns(home, name, RECENT_RUNS).find(({ trigger }) => trigger === "write");
  return {
    outline,
    isBackedUp: outline === loadState(agent).outline,
    lastRunEndedAt: last ? Date.parse(last.finishedAt) : 0,
  };
}

/** Without a name it follows the agents of the round as one, and backs up each whose turn has come. */
export function backUpWrites(home: Home, agent: string | undefined): Promise<void> {
  const tried = new Map<string, number>();
  let next: { name: string; outline: number } | undefined;
  const lookAtAll = async () => {
    const due = [];
    const names = agent === undefined ? listRound(home) : [agent];
    for (const name of names) {
      // What keeps the sources from being listed fails the timer's run, which says why.
      const seen = await look(home, name, name === names[0]).catch(() => null);
      if (seen && !seen.isBackedUp && seen.outline !== tried.get(name)) due.push({ ...seen, name });
    }
    const [first] = due.sort((a, b) => a.lastRunEndedAt - b.lastRunEndedAt);
    next = first;
    return first ?? null;
  };
  const backUp = async () => {
    if (!next) return;
    tried.set(next.name, next.outline);
    await runBackup(home, next.name, { trigger: "write" });
  };
  return followWrites({ look: lookAtAll, backUp }, { now: Date.now, sleep });
}
