/** The middle of a run: the core's `send`, on the real disk, guards, cache and remote. */
import type { AgentConfig } from "../config/config.ts";
import { send, type Decide, type SendPorts } from "../core/send.ts";
import type { RemoteHead } from "../git/remote.ts";
import { toTextPath } from "../git/repo-path.ts";
import { countDifferences, EMPTY_BLOB } from "../git/tree.ts";
import { ensureAgentKey } from "../machine/agent-key.ts";
import { pickLossRecord, type LossRecord } from "../machine/agent-state.ts";
import { recordAskedEdit } from "../machine/asked-edits.ts";
import { membershipOf } from "../machine/membership.ts";
import { Failure } from "../protocol/failure.ts";
import { LIMITS } from "../protocol/limits.ts";
import { withoutCredentials } from "../protocol/remote-url.ts";
import type { Notice } from "../protocol/report.ts";
import { PendingCommit } from "../repository/commit.ts";
import { withSmallRoot } from "../repository/encrypted/bundles.ts";
import { findLastRun } from "../repository/history.ts";
import type { Repository } from "../repository/repository.ts";
import type { BackupHead } from "../repository/transfer.ts";
import { rememberPlaces } from "../sources/encrypted-places.ts";
import type { SourceListing } from "../sources/listing.ts";
import { outlineOf } from "../sources/stamps.ts";
import { stampsFile } from "./cache.ts";
import { historyOf, ledgerOf } from "./ledger.ts";
import { describeDropped } from "./loss/tell.ts";
import { followMembers } from "./members.ts";
import { describeStrays, notice } from "./notices.ts";
import { authorshipOf } from "./own-push.ts";
import { planCommit, type Plan } from "./plan.ts";
import { followWorktrees } from "./project-git.ts";
import { describeUnknownPurge, findUndonePurge } from "./purge-undone.ts";
import { listAgentFiles, readSources } from "./read.ts";
import { fetchTip, pushCommit, startProbe } from "./remote.ts";
import type { RunRequest } from "./request.ts";
import { loadState, updateState } from "./state.ts";
import { acceptTip } from "./tip.ts";
import { withUnsaved } from "./unsaved.ts";
import { signerOf } from "./vouch.ts";

/** A commit that equals the plan, and that a fresh fetch has shown on the remote. */
export interface Verified {
  commit: string;
  tree: string;
  branch: string;
  /** Of an encrypted backup: the commit of the remote that carries it. */
  outer?: string | undefined;
}

/** The commit that equals a plan: a new one, or the tip itself where nothing differs. */
export interface DraftCommit {
  plan: Plan;
  commit: string;
  tree: string;
  readAt: Date;
  /** Null for the tip itself. */
  committedAt: Date | null;
}

export interface Publication {
  ending: { verified: Verified } | { error: unknown };
  /** As a take-over left it. */
  config: AgentConfig;
  /** The last one, which the report describes even if its push failed. */
  candidate: DraftCommit | null;
  /** The last one that the remote took. */
  pushed: DraftCommit | null;
  notices: Notice[];
}

interface Drafting {
  listings: SourceListing[];
  listedAt: number;
  decide: Decide;
  onContent: () => void;
}

async function prepareCandidate(
  request: RunRequest,
  repo: Repository,
  parent: string | null,
  { listings, listedAt, decide, onContent }: Drafting,
): Promise<DraftCommit> {
  const state = loadState(request);
  const { seen, hadUnreadable } = state;
  const pending = new PendingCommit(repo, onContent);
  try {
    const reading = await readSources(request, listings, parent ? { repo, commit: parent } : null, {
      into: pending,
      stamps: { file: stampsFile(repo), listedAt },
      ifLacking: request.acceptLoss ? "accept-empty" : undefined,
      onProgress: request.onProgress,
    });
    // A shared agent goes on elsewhere, and so may one that is behind, as on an old copy of a home.
    if (request.retired && !reading.membership && !state.base?.differs.length)
      reading.manifest.isRemoved = true;
    const readAt = request.now();
    const past = request.acceptLoss || request.reject ? null : { ...state, repo };
    // The machine that is gone never saw what was committed after its last run, such as a wipe on the web.
    const isUnjudged = request.takeOver && parent !== null && !reading.membership;
    const plan = await planCommit(request, reading, {
      past,
      judgedUpTo: isUnjudged ? (await findLastRun(repo, parent))?.commit : undefined,
      decide,
      hadUnreadable,
      rejects: request.reject,
      now: listedAt,
    });
    if (parent && countDifferences(plan.difference) === 0 && !plan.mustSign) {
      const tree = seen?.commit === parent ? seen.tree : await repo.treeIdOf(parent);
      return { plan, commit: parent, tree, readAt, committedAt: null };
    }
    for (const content of plan.contents) await pending.addContent(content);
    const authorship = authorshipOf(request);
    const written = await pending.write(
      { parent, tree: plan.tree, ...authorship },
      signerOf(request),
    );
    const startsEncrypted = request.config.encryption && !parent;
    const commit = startsEncrypted ? await withSmallRoot(repo, written.commit) : written.commit;
    return { plan, commit, tree: written.tree, readAt, committedAt: authorship.time };
  } finally {
    await pending.flush();
  }
}

/** Before the push, so that a crash does not forget the text that the commit drops. */
function recordLoss(request: RunRequest, { loss, holds }: Plan): void {
  const { lost, dropped } = loadState(request);
  const worktrees = followWorktrees(request).map(({ dir }) => dir);
  updateState(request, {
    ...loss,
    ...(request.acceptLoss && { dropped }),
    ...(request.reject && { lost, dropped }),
    hadUnreadable: holds.some(({ reason }) => reason === "unreadable") || undefined,
    worktrees: worktrees.length > 0 ? worktrees : undefined,
  });
}

/** Earlier snapshots still have the excused text, and the next edit must not make a loss of it. */
function recordExcused({ home, config, now }: RunRequest, { excused }: Plan): void {
  for (const commit of new Set(excused.map((file) => file.commit))) {
    const own = excused.filter((file) => file.commit === commit);
    const files = own.map(({ path }) => ({ path, id: EMPTY_BLOB }));
    recordAskedEdit(home, config.name, { atMs: now().getTime(), commit, files });
  }
}

function describeHead({ isDefault, branch }: RemoteHead, commit: string): Notice[] {
  const message = `The remote's default branch does not exist, so a plain clone needs --branch ${branch}.`;
  return isDefault ? [] : [notice("no-default-branch", message, { commit })];
}

function neverShown({ config }: RunRequest, wasDropped: boolean): Failure {
  const remote = withoutCredentials(config.remote);
  const message = wasDropped
    ? `${remote} was pushed to, but a fresh fetch does not show the push.`
    : `${remote} kept moving during this run.`;
  return new Failure(wasDropped ? "push-lost" : "remote-busy", { message });
}

/** One run's ports. They note, on the way, what the report needs. */
export class Publisher implements SendPorts<BackupHead> {
  readonly request: RunRequest;
  readonly history;
  readonly ledger;
  readonly lastSeen: BackupHead | null;
  readonly notices: Notice[] = [];
  candidate: DraftCommit | null = null;
  pushed: DraftCommit | null = null;
  outline: number | undefined;
  private readonly repo: Repository;
  private readonly patientUntilMs: number;
  private branch: string | undefined;
  private earlyFetch: Promise<BackupHead> | undefined;
  private probing: ReturnType<typeof startProbe> | undefined;
  /** As it was before a candidate that the remote has not taken. */
  private lossBefore: LossRecord | undefined;

  constructor(request: RunRequest, repo: Repository, trustsCache: boolean) {
    // A copy, because a take-over changes its config, and the ledger must follow.
    this.request = { ...request };
    this.repo = repo;
    this.history = historyOf(request.home, request.config.name, repo);
    this.ledger = ledgerOf(this.request);
    const { seen } = loadState(request);
    const membership = membershipOf(request);
    const isKnown = seen && (!membership || membership.examined?.commit === seen.commit);
    this.lastSeen =
      trustsCache && isKnown && !request.takeOver ? { ...seen, isDefault: true } : null;
    this.patientUntilMs = membership ? performance.now() + LIMITS.leaseSeconds * 1000 : 0;
    this.branch = seen?.branch;
  }

  nowMs = () => this.request.now().getTime();

  isPatient = () => performance.now() < this.patientUntilMs;

  fetch(): Promise<BackupHead> {
    const early = this.earlyFetch;
    this.earlyFetch = undefined;
    return early ?? fetchTip(this.request, this.repo, this.branch);
  }

  async accept(head: BackupHead): Promise<void> {
    // It was judged against a tip that the remote no longer has, perhaps because of a purge.
    if (this.lossBefore) updateState(this.request, this.lossBefore);
    const { config, notices } = await acceptTip(this.request, this.repo, head);
    this.request.config = config;
    this.branch = head.branch;
    this.notices.push(...notices);
  }

  async commit(head: BackupHead, decide: Decide) {
    const { request, repo } = this;
    const [state, listedAt] = [loadState(request), this.nowMs()];
    const listings = listAgentFiles(request);
    const targets = listings.flatMap(({ links }) => links.map(({ target }) => toTextPath(target)));
    if (request.config.encryption && targets.length > 0)
      rememberPlaces(request.home, { agent: request.config.name, targets });
    const outline = outlineOf(listings.flatMap(({ files }) => files));
    // Where no file looks touched, the fetch that proves an idle run overlaps the reading of the files.
    if (!this.candidate && !state.intent && outline === state.outline)
      this.earlyFetch = this.fetch();
    this.outline = outline;
    // That fetch writes to the cache, so it is waited for even where its answer is of no use.
    const fetched = this.earlyFetch?.catch(() => undefined);
    // New content means a push, so the anonymous read overlaps the loss guard and the commit.
    const onContent = () => void (this.probing ??= startProbe(request)).catch(() => undefined);
    const drafting = { listings, listedAt, decide, onContent };
    const preparing = prepareCandidate(request, repo, head.commit, drafting);
    const { commit, plan } = (this.candidate = await preparing.finally(() => fetched));
    this.lossBefore = pickLossRecord(state);
    recordLoss(request, plan);
    return { commit, tree: plan.tree };
  }

  async push(commit: string, parent: BackupHead): Promise<BackupHead> {
    const { request, repo, probing } = this;
    this.earlyFetch = this.probing = undefined;
    const { head, wasAccepted } = await pushCommit(request, repo, commit, parent, { probing });
    if (this.candidate && (wasAccepted || head.commit === commit)) {
      const { loss, base } = this.candidate.plan;
      this.pushed = this.candidate;
      this.lossBefore = undefined;
      recordExcused(request, this.candidate.plan);
      this.notices.push(...describeDropped(loss.dropped, base?.commit));
    }
    return head;
  }
}

async function sendAndProve(publisher: Publisher, repo: Repository): Promise<Verified> {
  const { request } = publisher;
  if (request.config.encryption) await ensureAgentKey(request.home, request.config.name);
  const { isProved, parent, head } = await send(publisher, { rejects: request.reject });
  const { candidate, outline } = publisher;
  // Also after a refused lease: the tip has not moved, so the push went to some other repo.
  if (!isProved || !candidate)
    throw neverShown(request, head.commit === parent.commit && head.outer === parent.outer);
  const seen = { commit: candidate.commit, tree: candidate.tree, branch: head.branch };
  updateState(request, { seen, outline });
  if (candidate.committedAt && membershipOf(request))
    await followMembers(request, repo, seen.commit, { isOwn: true });
  publisher.notices.push(...describeHead(head, seen.commit), ...describeStrays(head));
  publisher.notices.push(...(await findUndonePurge(request, repo, seen.commit)));
  publisher.notices.push(...describeUnknownPurge(request));
  return { ...seen, outer: head.outer };
}

/** Without `trustCache`, it asks the remote before it builds on anything. */
export async function publish(
  request: RunRequest,
  repo: Repository,
  { trustCache }: { trustCache: boolean },
): Promise<Publication> {
  const publisher = new Publisher(request, repo, trustCache);
  const ending = await sendAndProve(publisher, repo).then(
    (verified) => ({ verified }),
    async (error: unknown) => ({ error: await withUnsaved(error, request, repo) }),
  );
  const { candidate, pushed, notices } = publisher;
  return { ending, config: publisher.request.config, candidate, pushed, notices };
}
