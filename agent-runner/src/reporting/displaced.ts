/** How an agent stands on a machine that another has taken it over from. It contacts nothing. */
import { readConfig } from "../config/config.ts";
import type { Coverage } from "../discovery/coverage.ts";
import { attempt } from "../discovery/look.ts";
import { toTextPath } from "../git/repo-path.ts";
import type { Home } from "../machine/home.ts";
import { redact } from "../protocol/redact.ts";
import { remedyFor, remedyText } from "../protocol/remedies.ts";
import type { Run } from "../protocol/report.ts";
import { listSome } from "../protocol/text.ts";
import { listSources } from "../sources/listing.ts";
import { skipRulesOf } from "../sources/skip-rules.ts";
import { readRuns } from "./run-log.ts";

function listWrittenSince(home: Home, { agent, startedAt }: Run): string[] {
  const config = readConfig(home, agent);
  return listSources(home, config, skipRulesOf(config))
    .flatMap(({ files }) => files)
    .filter(({ modifiedAtMs }) => modifiedAtMs > Date.parse(startedAt))
    .map(({ path }) => redact(toTextPath(path)));
}

/**
 * The failure of its last run, if that was `taken-over`. No timer runs after that, so the files that
 * were written since are added.
 */
export function findDisplacement(home: Home, agent: string): Run["failure"] {
  const [run] = readRuns(home, agent, 1);
  if (run?.failure?.code !== "taken-over") return undefined;
  const written = attempt(() => listWrittenSince(home, run)) ?? [];
  const [path] = written;
  if (path === undefined) return run.failure;
  return {
    ...run.failure,
    message: `${run.failure.message} Written here since its last run: ${listSome(written)}.`,
    remedy: remedyText(remedyFor("taken-over", { agent, path })),
    path,
  };
}

/** A displaced agent covers nothing on this machine. */
export function withoutDisplaced(home: Home, { folders, setup }: Coverage): Coverage {
  const uncover = <Folder extends { agent: string | null }>(folder: Folder) => {
    const failure = folder.agent && findDisplacement(home, folder.agent);
    return failure ? { ...folder, agent: null, remedy: failure.remedy } : folder;
  };
  return { folders: folders.map(uncover), setup: setup.map(uncover) };
}
