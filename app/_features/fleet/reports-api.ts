import { redact } from "memkeep/protocol/redact";
import { withoutCredentials } from "memkeep/protocol/remote-url";
import { type Report, type ReportReply, reportSchema } from "memkeep/protocol/report";
import { batched } from "../../_server/batch.ts";
import { watchedWrite } from "../../_server/database/write-failure.ts";
import {
  ApiRefusal,
  type ApiRequest,
  apiRoute,
  jsonReply,
  readBody,
} from "../../_server/http/api.ts";
import { CHECKS_JOB, wake } from "../../_server/jobs.ts";
import { settings } from "../../_server/settings.ts";
import { TokenBucket } from "../../_server/token-bucket.ts";
import { authorize, type Bearer, requireOwnMachine } from "../access/bearer.ts";
import { readRunnerCopy } from "../machines/runner-release.ts";
import { storeReports } from "./reports.store.ts";

const storeReport = batched(storeReports);
const buckets = new Map<Bearer["machineId"], TokenBucket>();

function limitRate({ machineId }: Bearer, now: number): void {
  const bucket = buckets.get(machineId) ?? new TokenBucket();
  buckets.set(machineId, bucket);
  const perMinute = settings().reportsPerMinute;
  const waitMs = bucket.take({ burst: perMinute, perMinute }, now);
  if (waitMs === 0) return;
  const message = `This machine is over the limit of ${perMinute} reports a minute (MEMKEEP_REPORTS_PER_MINUTE).`;
  throw new ApiRefusal(429, "too-many-reports", message, {
    "retry-after": String(Math.ceil(waitMs / 1000)),
  });
}

/** The runner leaves credentials out already, but the dashboard does not rely on that. */
function withoutSecrets({ remote, failure, notices, ...report }: Report): Report {
  return {
    ...report,
    remote: remote && withoutCredentials(remote),
    failure: failure && {
      ...failure,
      message: redact(failure.message),
      remedy: redact(failure.remedy),
    },
    notices: notices.map((notice) => ({ ...notice, message: redact(notice.message) })),
  };
}

/** 200 once the report is on disk. 202 if it is kept, but counts only once its machine is known as one of the agent's. */
export const postReport = apiRoute(async (request: ApiRequest) => {
  const receivedAt = Date.now();
  const caller = await authorize(request, "machine");
  limitRate(caller, receivedAt);
  const report = withoutSecrets(await readBody(request, reportSchema));
  requireOwnMachine(caller, report.machineId);
  const { counted, exposed, internal, wantsCheck, claims } = await watchedWrite(() =>
    storeReport({ report, receivedAt, isGuest: caller.isGuest }),
  );
  if (!counted && caller.isGuest)
    throw new ApiRefusal(403, "forbidden", "No member of that agent has reported this guest.");
  if (wantsCheck) wake(CHECKS_JOB);
  const reply: ReportReply = {
    exposed,
    internal: internal || undefined,
    runner: (await readRunnerCopy()).release,
    claims,
  };
  return jsonReply(reply, counted ? 200 : 202);
});
