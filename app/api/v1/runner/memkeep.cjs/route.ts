import { authorize } from "../../../../_server/api/bearer.ts";
import { apiRoute } from "../../../../_server/api/http.ts";
import { readRunnerCopy } from "../../../../_server/runner/release.ts";

export const GET = apiRoute(async (request) => {
  await authorize(request, "machine", "enroll");
  const headers = { "content-type": "application/octet-stream", "cache-control": "no-store" };
  return new Response((await readRunnerCopy()).bundle, { headers });
});
