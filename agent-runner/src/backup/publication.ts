/** Steps 3 to 5 of a run: plan against the remote's tip, push one child of it, and fetch to prove it. */
import { setTimeout as sleep } from "node:timers/promises";
import { CommitWriter } from "../git/commit-writer.ts";
import { fetchHead, pushChild, type Remote, type RemoteHead } from "../git/remote.ts";
import { toTextPath, type RawPath } from "../git/repo-path.ts";
import type { BareRepo } from "../git/repo.ts";
import { countDifferences, treeId, type TreeDifference } from "../git/tree.ts";
import { readAgentState, writeAgentState, type AgentState } from "../machine/agent-state.ts";
import { readValidConfigs, writeConfig, type AgentConfig } from "../machine/config.ts";
import type { Home } from "../machine/home.ts";
import { agentIdOf, type Machine } from "../machine/identity.ts";
import { secondsSetting } from "../machine/settings.ts";
import { remoteOf } from "../machine/transport.ts";
import { Failure } from "../protocol/failure.ts";
import type { Manifest } from "../protocol/manifest.ts";
import { withoutCredentials } from "../protocol/remote-url.ts";
import type { Notice } from "../protocol/report.ts";
import { plural, shortCommit } from "../protocol/text.ts";
import { setAside, stampsFile } from "./cache.ts";
import { draftCommit, type Draft } from "./draft.ts";
import { extentOf, findShrunk, notice, type Extent } from "./notices.ts";
import {
  committerEmail,
  countCommitsElsewhere,
  findRefusal,
  traceProvenance,
} from "./ownership.ts";

const PLANS_PER_RUN = 3;

export interface Job {
  home: Home;
  machine: Machine;
  config: AgentConfig;
  acceptLoss: boolean;
  takeOver: boolean;
  /** Throws to forbid a push. */
  beforePush: () => Promise<void>;
  onProgress: (text: string) => void;
  now: () => Date;
}

/** What a run has learnt so far, which its report needs even if it then fails. */
export interface Findings {
  draft?: Draft;
  notices: Notice[];
  pushed?: TreeDifference;
  sourcesReadAt?: Date;
  committedAt?: Date;
}

export type Verified = NonNullable<AgentState["seen"]>;

type Tip = Pick<RemoteHead, "commit" | "branch">;

export class Publication {
  private readonly job: Job;
  private readonly repo: BareRepo;
  private readonly findings: Findings;
  private readonly remote: Remote;
  private state: AgentState;
  /** The manifest of a tip that is another writer's, until this run replaces it. */
  private displacing: Manifest | null = null;

  constructor(job: Job, repo: BareRepo, findings: Findings) {
    const { home, machine, config } = job;
    this.job = job;
    this.repo = repo;
    this.findings = findings;
    this.remote = { ...remoteOf(home, config), onProgress: job.onProgress };
    const about = {
      remote: withoutCredentials(config.remote),
      agentId: agentIdOf(config, machine),
    };
    this.state = readAgentState(home, config.name, about);
  }

  /** With `trustCache`, an idle run takes one connection and a run with a change takes two. */
  async publish({ trustCache }: { trustCache: boolean }): Promise<Verified> {
    const lastSeen = trustCache && !this.job.takeOver ? this.state.seen : null;
    let tip: Tip = lastSeen ?? (await this.accept(await this.fetch()));
    let wasDropped = false;
    for (let plan = 1; plan <= PLANS_PER_RUN; plan += 1) {
      const { expected, isPushed } = await this.advance(tip);
      const head = await this.fetch();
      if (head.commit === expected.commit)
        return this.conclude({ ...expected, branch: head.branch }, head);
      wasDropped = isPushed && head.commit === tip.commit;
      tip = await this.accept(head);
    }
    const remote = this.state.remote;
    throw wasDropped
      ? new Failure("push-lost", {
          message: `${remote} accepted the push, but a fresh fetch does not show it.`,
        })
      : new Failure("remote-busy", {
          message: `${remote} moved ${PLANS_PER_RUN} times during this run.`,
        });
  }

  /** Pushes what differs from `tip`. Returns the commit that the remote should then show. */
  private async advance(tip: Tip) {
    const { job, repo, findings } = this;
    const writer = new CommitWriter(repo);
    const rewritten = new Map<RawPath, Extent>();
    try {
      const draft = await this.draft(tip, (path, bytes) => {
        rewritten.set(path, extentOf(bytes));
        return writer.addBlob(bytes);
      });
      if (tip.commit !== null && countDifferences(draft.difference) === 0) {
        const tree =
          this.state.seen?.commit === tip.commit
            ? this.state.seen.tree
            : await repo.treeIdOf(tip.commit);
        return { expected: { commit: tip.commit, tree }, isPushed: false };
      }
      await job.beforePush();
      const expected = await this.commit(writer, tip, draft);
      for (const { path } of draft.holds) rewritten.delete(path);
      // Side by side, since the push mostly waits for the network.
      const shrunk = tip.commit
        ? findShrunk(repo, { commit: tip.commit, tree: draft.tip }, rewritten)
        : [];
      const [outcome, notices] = await Promise.all([
        this.retrying(() => pushChild(repo, this.remote, expected.commit, tip)),
        shrunk,
      ]);
      if (outcome === "pushed") {
        findings.pushed = draft.difference;
        findings.notices.push(...notices);
      }
      return { expected, isPushed: outcome === "pushed" };
    } finally {
      await writer.close();
    }
  }

  private async draft(
    tip: Tip,
    onChanged: (path: RawPath, bytes: Buffer) => Promise<void>,
  ): Promise<Draft> {
    const { job, repo, displacing } = this;
    const config = displacing ? { ...job.config, id: displacing.agent.id } : job.config;
    const draft = await draftCommit({
      ...job,
      config,
      base: tip.commit === null ? null : { repo, commit: tip.commit },
      losses: job.acceptLoss ? "accepted" : this.state.losses,
      stampsFile: stampsFile(repo),
      now: job.now().getTime(),
      onChanged,
      onProgress: (done, total) => job.onProgress(`Reading files: ${done} of ${total}`),
    });
    this.findings.draft = draft;
    this.findings.sourcesReadAt = job.now();
    if (displacing) this.claim(config, draft);
    // Before the push, or a crash could forget deletions that the remote has already mirrored.
    if (draft.losses.length + this.state.losses.length > 0) this.save({ losses: draft.losses });
    return draft;
  }

  /** A take-over keeps the agent's id, so that its history on the dashboard goes on. */
  private claim(config: AgentConfig, { lacking }: Draft): void {
    const [first] = lacking;
    if (first !== undefined) {
      throw new Failure("take-over-refused", {
        message: `The backup holds ${plural(lacking.length, "file")} that this machine lacks, such as ${toTextPath(first)}. Nothing was pushed.`,
      });
    }
    if (config.id === this.job.config.id) return;
    writeConfig(this.job.home, config);
    this.job.config = config;
    this.save({ agentId: agentIdOf(config, this.job.machine) });
  }

  private async commit(writer: CommitWriter, tip: Tip, { tree }: Draft) {
    const time = this.job.now();
    const written = await writer.commit({
      parent: tip.commit,
      tree,
      message: `${time.toISOString().replace(/\.\d+Z$/, "Z")}\n`,
      committerEmail: committerEmail(this.job.machine),
      time,
    });
    // This is the proof that sources equal commit: the id is worked out from the bytes that were read.
    if (written.treeId !== treeId(tree))
      throw new Error("Git stored another tree than the sources hold.");
    this.findings.committedAt = time;
    return { commit: written.commit, tree: written.treeId };
  }

  /** Makes a head that this run did not expect the tip to build on, or refuses it. */
  private async accept(head: RemoteHead): Promise<Tip> {
    const { home, machine, config, takeOver } = this.job;
    const { repo } = this;
    const seen = this.state.seen?.commit ?? null;
    const provenance =
      head.commit && (await traceProvenance(repo, head.commit, { seen, adopt: config.adopt }));
    const refusal = provenance && findRefusal(provenance, config, machine);
    this.displacing = null;
    if (provenance && refusal) {
      const { manifest } = provenance;
      const isRegisteredHere = (other: AgentConfig) =>
        other.name !== config.name && agentIdOf(other, machine) === manifest?.agent.id;
      if (!takeOver || !manifest || readValidConfigs(home).some(isRegisteredHere)) throw refusal;
      this.displacing = manifest;
    }
    const isContinued = !!provenance && provenance.lineage === "continued";
    if (seen !== null && !isContinued) await this.noteRewind(seen);
    else if (seen !== null && !this.displacing)
      await this.noteCommitsElsewhere(seen, `${seen}..${head.commit}`);
    const commit = this.displacing ? null : head.commit;
    this.save({
      seen:
        commit === null ? null : { commit, tree: await repo.treeIdOf(commit), branch: head.branch },
      // A remembered loss could bring back a file that the owner has just purged.
      losses: isContinued && !this.displacing ? this.state.losses : [],
    });
    return head;
  }

  private async noteRewind(commit: string): Promise<void> {
    const isKept = await setAside(this.job.home, this.job.config.name, this.repo, commit);
    const fate = isKept
      ? "That history is set aside on this machine"
      : "This machine has no copy of it";
    const message = `The remote's history no longer holds ${shortCommit(commit)}. ${fate}, and it will not be pushed again.`;
    this.findings.notices.push(notice("history-rewound", message, { commit }));
  }

  private async noteCommitsElsewhere(commit: string, range: string): Promise<void> {
    const count = await countCommitsElsewhere(this.repo, range, this.job.machine);
    if (count === 0) return;
    const message = `The remote has ${plural(count, "commit")} made elsewhere since ${shortCommit(commit)}. The backup goes on from there.`;
    this.findings.notices.push(notice("commits-elsewhere", message, { commit }));
  }

  private conclude(verified: Verified, head: RemoteHead): Verified {
    const { seen } = this.state;
    if (seen?.commit !== verified.commit || seen.branch !== verified.branch)
      this.save({ seen: verified });
    if (!head.isDefault) {
      const message = `The remote's default branch does not exist, so a plain clone needs --branch ${head.branch}.`;
      this.findings.notices.push(notice("no-default-branch", message, { commit: verified.commit }));
    }
    return verified;
  }

  private save(change: Partial<AgentState>): void {
    this.state = { ...this.state, ...change };
    writeAgentState(this.job.home, this.job.config.name, this.state);
  }

  private fetch(): Promise<RemoteHead> {
    return this.retrying(() => fetchHead(this.repo, this.remote, this.state.seen?.branch));
  }

  /** The network is often down for the first seconds after a wake. */
  private async retrying<Result>(transfer: () => Promise<Result>): Promise<Result> {
    const deadline = performance.now() + secondsSetting("MEMKEEP_RETRY_SECONDS") * 1000;
    for (let pauseMs = 500; ; pauseMs *= 2) {
      try {
        return await transfer();
      } catch (error) {
        const isPassing = error instanceof Failure && error.code === "remote-unreachable";
        if (!isPassing || performance.now() + pauseMs > deadline) throw error;
        await sleep(pauseMs);
      }
    }
  }
}
