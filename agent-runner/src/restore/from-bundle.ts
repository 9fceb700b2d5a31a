/** A restore from a git bundle, which git reads as it would a remote, but cannot push to. */
import { requireBundle } from "../backup/bundle-file.ts";
import { findConfig } from "../config/config.ts";
import type { Home } from "../machine/home.ts";
import type { RestoreRequest } from "../placement/request.ts";
import { Failure } from "../protocol/failure.ts";
import { shellCommand } from "../protocol/text.ts";
import { isBundle } from "../repository/bundle.ts";
import { print } from "../terminal/output.ts";

/** Leaves `bundle` set only for a take-over, which needs a remote as well. */
export function withBundle(home: Home, request: RestoreRequest): RestoreRequest {
  const isRemoteBundle = request.remote !== undefined && isBundle(request.remote);
  const typed = request.bundle ?? (isRemoteBundle ? request.remote : undefined);
  if (typed === undefined) return request;
  const bundle = requireBundle(home, typed);
  if (!request.takeOver) return { ...request, bundle: undefined, remote: bundle };
  const remote = isRemoteBundle ? undefined : request.remote;
  if (remote !== undefined || findConfig(home, request.agent))
    return { ...request, bundle, remote };
  throw new Failure("usage", {
    message: "A bundle takes no backups, so a take-over needs a repo too. Nothing was written.",
    remedy: `Create an empty, private repo, and give both: ${shellCommand("--bundle", bundle, "--remote", "URL")}`,
  });
}

export function offerPutBack(agent: string, bundle: string, identity: string | undefined): void {
  const key = identity === undefined ? [] : ["--identity", identity];
  const command = shellCommand("memkeep", "put-back", agent, "--bundle", bundle, ...key);
  print("To put the bundle's history on the remote too, run: ", ["cyan", command]);
}
