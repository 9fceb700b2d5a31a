/** A search across agents. It reads the passages that may match in order, and stops when it has enough. */
import { setImmediate as nextTurn } from "node:timers/promises";
import { Failure } from "memkeep/protocol/failure";
import { findMatches, type Matches, type MaybeMatch } from "memkeep/search/match";
import { byCode, byPlace, KINDS } from "memkeep/search/passages";
import { parseQuery } from "memkeep/search/query";
import { inGroupsOf } from "../../_server/database/bulk.ts";
import { type FleetAgent, readAgents } from "../fleet/store.ts";
import { findGap, type Gap } from "./gap.rules.ts";
import { lookUpPassages, type Place, readIndexStates, readTexts, scanPassages } from "./store.ts";

/** A query's words, or why it is refused and what to do. */
export function readQuery(query: string): { words: string[] } | { refusal: string } {
  try {
    return { words: parseQuery(query) };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return { refusal: `${error.message} ${error.remedy}` };
  }
}

export const AGENTS_A_SCAN = 10;
const PASSAGES_A_READ = 100;

export interface FleetMatches extends Matches<FleetAgent> {
  gaps: (Gap & { agent: FleetAgent })[];
}

/** By name, the retired ones too. With `ids`, no other: that is all a token's holder ever sees. */
export async function listAgents(ids: string[] | null, now: number): Promise<FleetAgent[]> {
  const allowed = ids && new Set(ids);
  return (await readAgents(now)).agents
    .filter(({ id }) => allowed?.has(id) ?? true)
    .sort((a, b) => byCode(a.name, b.name) || byCode(a.id, b.id));
}

type Indexed = Omit<MaybeMatch<FleetAgent>, "passage">;

/** In the order of the results. */
async function* findPlaces(agentIds: string[], words: string[], history: boolean) {
  const ranks = new Map(agentIds.map((id, rank) => [id, rank]));
  const rankOf = ({ agentId }: Place) => ranks.get(agentId) ?? 0;
  const inOrder = (places: Place[]) =>
    places.sort((a, b) => rankOf(a) - rankOf(b) || byPlace(a, b));
  // The index covers the whole fleet, so a few agents are scanned sooner than looked up.
  const few = agentIds.length > AGENTS_A_SCAN && (await lookUpPassages(agentIds, words, history));
  for (const kind of KINDS.filter((each) => history || !each.startsWith("deleted"))) {
    if (few) yield inOrder(few.filter((place) => place.kind === kind));
    else
      for (const group of inGroupsOf(AGENTS_A_SCAN, agentIds))
        yield inOrder(await scanPassages(group, kind, words));
  }
}

async function* readCandidates(indexed: Map<string, Indexed>, words: string[], history: boolean) {
  for await (const places of findPlaces([...indexed.keys()], words, history)) {
    // SQLite's driver never lets go of the event loop by itself.
    await nextTurn();
    for (const some of inGroupsOf(PASSAGES_A_READ, places)) {
      const texts = await readTexts(some.map(({ key }) => key));
      for (const place of some) {
        const [owner, text] = [indexed.get(place.agentId), texts.get(place.key)];
        if (owner && text) yield { ...owner, passage: { ...place, ...text } };
      }
      await nextTurn();
    }
  }
}

export async function search(
  agents: FleetAgent[],
  words: string[],
  history: boolean,
): Promise<FleetMatches> {
  const states = await readIndexStates();
  const indexed = new Map<string, Indexed>();
  const gaps: FleetMatches["gaps"] = [];
  for (const agent of agents) {
    const index = states.get(agent.id);
    const gap = findGap(agent, { index, history });
    if (gap) gaps.push({ ...gap, agent });
    if (index?.head && (gap?.isPartial ?? true)) indexed.set(agent.id, { agent, head: index.head });
  }
  return { ...(await findMatches(readCandidates(indexed, words, history), words)), gaps };
}
