import { authorize } from "../_server/api/bearer.ts";
import { apiRoute } from "../_server/api/http.ts";
import { collectMetrics } from "../_server/metrics.ts";

export const GET = apiRoute(async (request) => {
  await authorize(request, "api");
  const registry = await collectMetrics(Date.now());
  return new Response(await registry.metrics(), {
    headers: { "content-type": registry.contentType, "cache-control": "no-store" },
  });
});
