import { notFound, redirect } from "next/navigation";
import { cache } from "react";
import { requireViewer } from "../../_features/access/index.ts";
import { findAgents, type FleetAgent } from "../../_features/fleet/index.ts";
import { requestTime } from "../../_server/request-time.ts";
import { type SearchParams, withQuery } from "../../_ui/query.ts";

/** Next hands a segment over as it stands in the URL. */
function decoded(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}

/** The agent that a page's address names. A name that several share leads to a list of them. */
export const agentOfPage = cache(async (segment: string): Promise<FleetAgent> => {
  await requireViewer();
  const [agent, ...namesakes] = await findAgents(decoded(segment), requestTime());
  if (!agent) notFound();
  if (namesakes.length === 0) return agent;
  redirect(withQuery("/", { q: agent.name, state: agent.retiredAt === null ? "" : "retired" }));
});

/** What Next hands to a page under /agents/[agent].  */
export interface AgentPageProps<Others = unknown> {
  params: Promise<{ agent: string } & Others>;
  searchParams: SearchParams;
}

/** What most parts of those pages take. */
export interface AgentProps {
  agent: FleetAgent;
  now: number;
}
