import { authorize } from "../../../../_server/api/bearer.ts";
import { apiRoute } from "../../../../_server/api/http.ts";
import { installScript } from "../../../../_server/runner/install-script.ts";
import { readRunnerCopy } from "../../../../_server/runner/release.ts";

export const GET = apiRoute(async (request) => {
  await authorize(request, "enroll", "machine");
  const headers = { "content-type": "text/plain; charset=utf-8", "cache-control": "no-store" };
  return new Response(installScript((await readRunnerCopy()).release), { headers });
});
