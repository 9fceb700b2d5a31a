/** The core's ledger and history, on an agent's state folder and on a repo. */
import fs from "node:fs";
import path from "node:path";
import type { Source } from "../config/config.ts";
import type { Agreement, History, Ledger } from "../core/ports.ts";
import type { SignedHistory } from "../core/trust.ts";
import { blobId } from "../git/tree.ts";
import { listIfPresent, readIfPresent, writeAtomically } from "../machine/files.ts";
import { abbreviatePath, agentStateDir, type Home } from "../machine/home.ts";
import { findLastRun, listVersions } from "../repository/history.ts";
import { readBeforeRewind } from "../repository/rejoin.ts";
import type { Repository } from "../repository/repository.ts";
import { signedHistoryOf } from "../repository/signed.ts";
import type { LocalAgent } from "./request.ts";
import { loadState, updateState } from "./state.ts";

/** Base versions that a merge has absorbed, and that no commit has. */
export const basesDir = (home: Home, agent: string) =>
  path.join(agentStateDir(home, agent), "bases");

/** With `~` for the home folder, which may be copied to another place. */
const labelsOf = ({ userDir }: Home, sources: Source[]) =>
  sources.map(({ kind, name, path }) => ({ kind, name, path: abbreviatePath(path, userDir) }));

function listNamed({ base, intent }: Agreement): Set<string> {
  const differs = [base, intent && "push" in intent ? intent.push : null].flatMap(
    (each) => each?.differs ?? [],
  );
  return new Set(
    differs.flatMap(({ version }) => (version && version !== "unsure" ? version.id : [])),
  );
}

export function ledgerOf(agent: LocalAgent): Ledger {
  const dir = basesDir(agent.home, agent.config.name);
  return {
    read() {
      const { base, intent } = loadState(agent);
      return { base, intent };
    },
    write(agreement) {
      updateState(agent, { ...agreement, sources: labelsOf(agent.home, agent.config.sources) });
      const named = listNamed(agreement);
      for (const id of listIfPresent(dir)) if (!named.has(id)) fs.rmSync(path.join(dir, id));
    },
    async keep(id, read) {
      const content = !fs.existsSync(path.join(dir, id)) && (await read());
      if (content) writeAtomically(path.join(dir, id), content);
    },
  };
}

export function historyOf(home: Home, agent: string, repo: Repository): History & SignedHistory {
  return {
    ...signedHistoryOf(repo),
    readBlobs: (versions) => repo.readBlobs(versions),
    listVersions: (commit, paths) => listVersions(repo, commit, paths),
    readBeforeRewind: (tip, commit) => readBeforeRewind(repo, tip, commit),
    findLastRun: (commit) => findLastRun(repo, commit),
    async readContent(id) {
      const kept = readIfPresent(path.join(basesDir(home, agent), id));
      return kept && blobId(kept) === id ? kept : repo.findBlob(id);
    },
  };
}

/** Returns a test of whether a source has moved to another folder since the base was stored. */
export function movedFinder(agent: LocalAgent): (source: Omit<Source, "path">) => boolean {
  const [former, now] = [loadState(agent).sources, labelsOf(agent.home, agent.config.sources)];
  const lacks = (list: Source[]) => (source: Source) =>
    !list.some(({ path }) => path === source.path);
  const [left, arrived] = [former.filter(lacks(now)), now.filter(lacks(former))];
  return ({ kind, name }) =>
    [left, arrived].every((list) => list.some((each) => each.kind === kind && each.name === name));
}
