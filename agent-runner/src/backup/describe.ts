/** A run, as it is printed, logged and reported. Pure. */
import type { AgentConfig } from "../config/config.ts";
import { toTextPath, type RawPath } from "../git/repo-path.ts";
import type { TreeDifference } from "../git/tree.ts";
import type { LossRecord } from "../machine/agent-state.ts";
import { makesRunPartial } from "../protocol/codes.ts";
import { asFailure, Failure } from "../protocol/failure.ts";
import { isUserFile } from "../protocol/layout.ts";
import { redact } from "../protocol/redact.ts";
import { describeFailure } from "../protocol/remedies.ts";
import { withoutCredentials } from "../protocol/remote-url.ts";
import type { Notice, Run } from "../protocol/report.ts";
import { describeLoss, listGone } from "./loss/tell.ts";
import type { Plan } from "./plan.ts";
import type { Publication } from "./publish.ts";

const shown = (path: RawPath) => redact(toTextPath(path)) || ".";
const byPath = (a: { path: string }, b: { path: string }) => (a.path < b.path ? -1 : 1);

export type Contents = Pick<Run, "held" | "skipped" | "notices" | "sources">;

export function describeContents(plan: Plan | undefined, notices: Notice[]): Contents {
  const listings = plan?.listings ?? [];
  const distinct = new Map(
    [...notices, ...(plan?.notices ?? [])].map((each) => [each.message, each]),
  );
  return {
    held: (plan?.holds ?? [])
      .map((hold) => ({
        ...hold,
        path: shown(hold.path),
        detail: hold.detail && redact(hold.detail),
      }))
      .sort(byPath),
    skipped: listings
      .flatMap(({ skipped }) => skipped.map(({ path, reason }) => ({ path: shown(path), reason })))
      .sort(byPath),
    notices: [...distinct.values()].map((each) => ({
      ...each,
      message: redact(each.message),
      path: each.path && redact(each.path),
      files: each.files?.map((file) => ({ ...file, path: redact(file.path) })),
    })),
    sources: listings.map(({ source, files }) => ({
      ...source,
      files: files.length,
      bytes: files.reduce((sum, { size }) => sum + size, 0),
    })),
  };
}

export function isPartial({ held, notices }: Contents): boolean {
  return held.length > 0 || notices.some(({ code }) => makesRunPartial(code));
}

function countChanges({ added, modified, deleted }: TreeDifference): NonNullable<Run["changes"]> {
  const count = (paths: RawPath[]) => paths.filter(isUserFile).length;
  return { added: count(added), modified: count(modified), deleted: count(deleted) };
}

interface Occasion {
  agent: string;
  /** These two are null when they could not be read. */
  config: AgentConfig | null;
  loss: LossRecord | null;
  trigger: string;
  startedAt: Date;
  finishedAt: Date;
}

/** `result` is a failure where the run never got as far as its cache. */
export function describeRun(occasion: Occasion, result: Publication | Failure): Run {
  const { agent, config, loss, trigger, startedAt, finishedAt } = occasion;
  const { ending, candidate, pushed, notices } =
    result instanceof Failure
      ? { ending: { error: result }, candidate: null, pushed: null, notices: [] }
      : result;
  const contents = describeContents(candidate?.plan, [
    ...describeLoss(loss?.lost ?? []),
    ...notices,
  ]);
  const verified = "verified" in ending ? ending.verified : null;
  const remote = config && withoutCredentials(config.remote);
  return {
    agent,
    outcome: verified ? (isPartial(contents) ? "partial" : "verified") : "failed",
    commit: verified?.outer ?? verified?.commit ?? null,
    encryption: config?.encryption && {
      snapshot: verified?.commit,
      dashboardKey: config.encryption.dashboardKey,
    },
    changed: !!verified && !!pushed,
    failure:
      "error" in ending ? describeFailure(asFailure(ending.error), agent, remote) : undefined,
    ...contents,
    gone: loss ? listGone(loss) : undefined,
    changes: verified && pushed ? countChanges(pushed.plan.difference) : undefined,
    tree: verified?.tree ?? null,
    branch: verified?.branch ?? null,
    runId: crypto.randomUUID(),
    trigger,
    startedAt: startedAt.toISOString(),
    sourcesReadAt: candidate?.readAt.toISOString(),
    committedAt: (candidate?.committedAt ?? pushed?.committedAt)?.toISOString(),
    finishedAt: finishedAt.toISOString(),
  };
}
