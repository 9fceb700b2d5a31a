import { describeAgent } from "../../../_server/api/agents.ts";
import { authorize } from "../../../_server/api/bearer.ts";
import { apiRoute, jsonReply } from "../../../_server/api/http.ts";
import { readFleet } from "../../../_server/store/fleet.ts";

export const GET = apiRoute(async (request) => {
  await authorize(request, "api");
  const { agents } = await readFleet(Date.now());
  return jsonReply({ agents: agents.map(describeAgent) });
});
