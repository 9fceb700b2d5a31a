import { authorize } from "../../../_server/api/bearer.ts";
import { apiRoute, jsonReply } from "../../../_server/api/http.ts";
import { readRunnerCopy } from "../../../_server/runner/release.ts";

export const GET = apiRoute(async (request) => {
  await authorize(request, "machine", "enroll");
  return jsonReply((await readRunnerCopy()).release);
});
