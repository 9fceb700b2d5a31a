import { authorize } from "../../../../_server/api/bearer.ts";
import { apiRoute, jsonReply } from "../../../../_server/api/http.ts";
import { readLatestSweepReply } from "../../../../_server/sweep/latest-sweep.ts";

export const GET = apiRoute(async (request) => {
  await authorize(request, "api");
  return jsonReply(await readLatestSweepReply(Date.now()));
});
