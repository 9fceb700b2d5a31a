/**
 * The hashes of the texts that were purged, in one file for each agent. They lie outside its state, because they
 * also count for the other agents of its repo, and for one that gets its folders after a `remove` or a `join`.
 */
import path from "node:path";
import * as z from "zod/mini";
import type { Trace } from "../core/marks.ts";
import { repoKeyOf } from "../protocol/remote-url.ts";
import { listIfPresent, readState, writeState } from "./files.ts";
import type { Home } from "./home.ts";
import { agentIdOf, readMachine } from "./identity.ts";

interface Agent {
  id?: string | undefined;
  name: string;
  remote: string;
  sources: { path: string }[];
}

const purgedSchema = z.object({
  /** The agent's id, its repo and its sources. */
  places: z.array(z.string()),
  traces: z.array(z.object({ length: z.int(), sum: z.int(), hash: z.string() })),
});

const dirOf = (home: Home) => path.join(home.stateDir, "purged");

const placesOf = (home: Home, agent: Agent) => [
  agentIdOf(agent, readMachine(home)),
  repoKeyOf(agent.remote),
  ...agent.sources.map(({ path }) => path),
];

export function readTraces(home: Home, agent: Agent): Trace[] {
  return listIfPresent(dirOf(home)).flatMap((name) => {
    const purged = readState(path.join(dirOf(home), name), purgedSchema);
    return placesOf(home, agent).some((place) => purged?.places.includes(place))
      ? (purged?.traces ?? [])
      : [];
  });
}

/** From now on a run holds each file that has one of these texts. The caller holds the agent's lock. */
export function rememberTraces(home: Home, agent: Agent, added: Trace[]): void {
  const file = path.join(dirOf(home), `${agentIdOf(agent, readMachine(home))}.json`);
  const { places = [], traces = [] } = readState(file, purgedSchema) ?? {};
  writeState(file, {
    places: [...new Set([...places, ...placesOf(home, agent)])],
    traces: [...new Map([...traces, ...added].map((each) => [each.hash, each])).values()],
  });
}
