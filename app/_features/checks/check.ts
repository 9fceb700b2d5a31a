/** One look at an agent's remote: is it private, where is its head, and does it hold the report's commit? */
import type { Remote } from "memkeep/git/remote";
import { Failure, messageOf } from "memkeep/protocol/failure";
import { findSigner } from "memkeep/protocol/members";
import { redact } from "memkeep/protocol/redact";
import { truncate } from "memkeep/protocol/text";
import { isStarter, listCommitters, readCommitTime } from "memkeep/repository/history";
import type { Repository } from "memkeep/repository/repository";
import { listSigned } from "memkeep/repository/signed";
import type { BackupHead } from "memkeep/repository/transfer";
import type { RepoSighting } from "../../_hosts/answers.rules.ts";
import { type HostedRepo, RemoteProblem } from "../../_hosts/host.ts";
import { openRepo } from "../../_hosts/open.ts";
import { storable } from "../../_server/database/db.ts";
import type { CheckResult, Subject } from "../fleet/checks.store.ts";
import type { Relation } from "../fleet/evidence.rules.ts";
import { isShared } from "../fleet/machines.rules.ts";
import type { HeadSighting } from "../fleet/sighting.rules.ts";
import { keyringFor } from "./dashboard-key.ts";
import { hasMirror, syncMirror } from "./mirror.ts";

type HeadCheck = { head: HeadSighting; newcomer?: string };

async function relate(repo: Repository, head: string | null, reported: string): Promise<Relation> {
  if (head === reported) return "same";
  return head && (await repo.descendsFrom(head, reported)) ? "ahead" : "missing";
}

/** Whether the manifest names this agent. `by` is set if it names another agent, or a machine that this agent does not have. */
async function findWriter(repo: Repository, { commit, locked }: BackupHead, { id, rows }: Subject) {
  const manifest = commit ? await repo.readManifest(commit) : locked;
  const isOwn = manifest?.agent.id === id;
  if (!manifest || (isOwn && rows.some((row) => row.machineId === manifest.machine.id)))
    return { isOwn };
  const kind = isOwn ? "machine" : "agent";
  const name = storable(truncate(manifest[kind].name, 100));
  return {
    isOwn,
    by: { kind, name } as const,
    newcomer: kind === "machine" ? manifest.machine.id : undefined,
  };
}

/** Who made the commits that came after the reported one. */
async function traceNewer(
  repo: Repository,
  { id, rows }: Subject,
  range: { since: string; tip: string },
): Promise<Pick<HeadSighting, "isForeign" | "signedBy">> {
  if (!isShared({ rows })) {
    const isOwn = (email: string) => rows.some(({ machineId }) => email.includes(machineId));
    return { isForeign: (await listCommitters(repo, range)).some(({ email }) => !isOwn(email)) };
  }
  const keyed = rows.flatMap(({ key, role }) => (key ? { key, role } : []));
  const roles = (await listSigned(repo, range)).map((each) => findSigner(id, keyed, each)?.role);
  if (roles.includes(undefined)) return { isForeign: true };
  return { isForeign: false, signedBy: roles.includes("guest") ? "guests" : "members" };
}

/** The runner's own rule: it builds on a rewound history and on a host's first README, and on no other. */
async function isUnrelated(repo: Repository, head: string, reported: string): Promise<boolean> {
  const isKnown = (await repo.resolveCommit(reported)) !== null;
  if (isKnown && (await repo.shareHistory(head, reported))) return false;
  return !(await isStarter(repo, head));
}

/** Git is believed over the API, which can lag a push. */
async function fetchAndCompare(subject: Subject, remote: Remote): Promise<HeadCheck> {
  const { id, run } = subject;
  const keyed = { ...remote, keyring: await keyringFor(run) };
  const { repo, head: fetched } = await syncMirror(id, keyed, run?.branch ?? undefined);
  // Reports name the remote's own commits, so an encrypted backup is confirmed without a key.
  const head = fetched.outer ?? fetched.commit;
  const inner = fetched.locked || (fetched.outer && fetched.commit) ? fetched.commit : undefined;
  const compared = run?.commit ?? null;
  const relation = compared === null ? null : await relate(repo, head, compared);
  const writer =
    head && subject.kind === "runner" ? await findWriter(repo, fetched, subject) : null;
  const newer =
    head && compared && relation === "ahead"
      ? await traceNewer(repo, subject, { since: compared, tip: head })
      : {};
  const isOthers = head && compared && relation === "missing" && writer?.isOwn === false;
  const isReplaced = !!isOthers && (await isUnrelated(repo, head, compared));
  const isFirstSight = head !== null && !subject.check?.checkedAt;
  const committedAt = isFirstSight ? await readCommitTime(repo, head) : null;
  const [isOwn, claimedBy] = [writer?.isOwn ?? true, writer?.by ?? null];
  return {
    head: { head, inner, committedAt, compared, relation, ...newer, isReplaced, isOwn, claimedBy },
    newcomer: writer?.newcomer,
  };
}

/** What the last check saw, if the head and the report are as they were. Idle agents cost no fetch. */
function unchanged(subject: Subject, head: string | null): HeadCheck | null {
  const { check, run, forgetAt, id } = subject;
  if (!check?.isOwn || head === null || head !== check.head || forgetAt !== null) return null;
  const { compared, relation, claimedBy } = check;
  if (compared !== (run?.commit ?? null) || relation === "missing" || claimedBy) return null;
  // It is tried again once its owner lets the dashboard read.
  if (check.encryption === "locked" && run?.encryption === "readable") return null;
  const inner = check.encryption && subject.mirrorHead;
  // While a purge is undone, the commit inside is not on record.
  if (check.encryption === "opened" && inner === null) return null;
  return hasMirror(id) ? { head: { ...check, inner, committedAt: null } } : null;
}

function asProblem(error: unknown): RemoteProblem {
  if (error instanceof RemoteProblem) return error;
  const isTooNew = error instanceof Failure && error.code === "format-too-new";
  const message = storable(truncate(redact(messageOf(error)), 1000));
  if (isTooNew) return new RemoteProblem("backup-too-new", message);
  return new RemoteProblem("fetch-failed", `The dashboard could not fetch the backup. ${message}`);
}

/** Never throws: what goes wrong is part of the result. The caller holds the agent's lock. */
export async function checkRemote(subject: Subject): Promise<CheckResult> {
  let hosted: HostedRepo | undefined;
  let repo: RepoSighting | null = null;
  try {
    hosted = openRepo(subject.remote, subject.githubCache);
    repo = await hosted.describe();
    const { head, newcomer } =
      unchanged(subject, await hosted.readHead()) ??
      (await fetchAndCompare(subject, await hosted.transport()));
    return { sighting: { repo, head }, newcomer, githubCache: hosted.memo() };
  } catch (error) {
    const { code, message, retryAt, isRepoHidden } = asProblem(error);
    const isReplaced = error instanceof Failure && error.code === "remote-plain";
    const sighting = { repo, problem: { code, message }, isRepoHidden, isReplaced };
    return { sighting, retryAt, githubCache: hosted?.memo() };
  }
}
