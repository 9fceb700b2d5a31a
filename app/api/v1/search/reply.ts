/** A search as programs ask for it, by the API or over MCP. */
import { TOO_BROAD } from "memkeep/search/query";
import { answerSchema, describeMatch } from "memkeep/search/results";
import * as z from "zod/mini";
import { agentsCalled, type FleetAgent } from "../../../_features/fleet/index.ts";
import { readQuery, search } from "../../../_features/search/index.ts";
import { ApiRefusal } from "../../../_server/http/api.ts";
import { restoreOffer } from "../../../agents/restore-offer.ts";

const RESULTS_A_PAGE = 50;

export const searchParamsSchema = z.object({
  q: z
    .string("give the words to search for")
    .check(z.describe("Words. All must match, in any letter case.")),
  agent: z.optional(z.string()).check(z.describe("Only the agent with this name or id.")),
  history: z.optional(z.enum(["true", "false"])).check(z.describe("Also text that was deleted.")),
  page: z
    .optional(z.string().check(z.regex(/^[1-9]\d{0,5}$/)))
    .check(z.describe(`From 1. A page has ${RESULTS_A_PAGE} results.`)),
});

const ofAgent = { agentId: z.string() };

export const searchReplySchema = z.extend(answerSchema, {
  results: z.array(z.extend(answerSchema.shape.results.def.element, ofAgent)),
  unsearched: z.array(z.extend(answerSchema.shape.unsearched.def.element, ofAgent)),
  page: z.int(),
  nextPage: z.nullable(z.int()),
});

/** An agent that the token may not read gets the same answer as one that does not exist. */
export function requireAgents(allowed: FleetAgent[], idOrName: string): FleetAgent[] {
  const agents = agentsCalled(allowed, idOrName);
  if (agents.length > 0) return agents;
  throw new ApiRefusal(404, "no-such-agent", "This token reads no agent of that name or id.");
}

interface SearchRequest {
  query: string;
  agent?: string | undefined;
  history: boolean;
  page: number;
}

export async function answerSearch(
  allowed: FleetAgent[],
  { query, agent, history, page }: SearchRequest,
): Promise<z.infer<typeof searchReplySchema>> {
  const asked = readQuery(query);
  if ("refusal" in asked) throw new ApiRefusal(400, "bad-query", asked.refusal);
  const agents = agent ? requireAgents(allowed, agent) : allowed;
  const { matches, isTooBroad, gaps } = await search(agents, asked.words, history);
  const end = page * RESULTS_A_PAGE;
  return {
    results: matches.slice(end - RESULTS_A_PAGE, end).map((match) => ({
      ...describeMatch(match, restoreOffer(match.agent, { ...match, isLostText: true }).command),
      agentId: match.agent.id,
    })),
    total: matches.length,
    page,
    nextPage: end < matches.length ? page + 1 : null,
    tooBroad: isTooBroad,
    message: isTooBroad ? TOO_BROAD : null,
    unsearched: gaps.map(({ agent, reason }) => ({ agent: agent.name, agentId: agent.id, reason })),
  };
}
