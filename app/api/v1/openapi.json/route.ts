import { authorize } from "../../../_server/api/bearer.ts";
import { apiRoute, jsonReply } from "../../../_server/api/http.ts";
import { describeApi } from "../../../_server/api/openapi.ts";

export const GET = apiRoute(async (request) => {
  await authorize(request, "api");
  return jsonReply(describeApi());
});
