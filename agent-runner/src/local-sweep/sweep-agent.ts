import type { AgentConfig } from "../config/config.ts";
import type { Home } from "../machine/home.ts";
import { claimVerdicts } from "../reporting/outbox.ts";
import { type Judging, sweepMemory } from "../sources/sweep-memory.ts";
import type { LocalSweep } from "../sweep/findings.ts";
import { findDeadPaths, knownDeadPaths } from "./dead-paths.ts";
import { followFindings } from "./known-claims.ts";

interface Options extends Pick<Judging, "review"> {
  stamp?: string | null;
  /** An agent is waiting, so the project's history is not read. */
  isInHaste?: boolean;
}

/** Sweeps an agent's memory, in the light of its last sweep and of what the dashboard has said. */
export async function sweepAgent(
  home: Home,
  config: AgentConfig,
  { stamp = null, isInHaste, review }: Options,
): Promise<LocalSweep> {
  const verdicts = claimVerdicts(home, config.name).read();
  const result = await sweepMemory(home, config, {
    review,
    told: { reviewed: new Set(verdicts?.reviewed), marked: new Set(verdicts?.marked) },
    findDead: (mentions) =>
      isInHaste
        ? (knownDeadPaths(home, config.name).read() ?? [])
        : findDeadPaths(home, config, mentions),
  });
  return followFindings(home, config.name, result, verdicts, stamp);
}
