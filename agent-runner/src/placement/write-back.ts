/** Carries out the core's writes in an agent's own sources. They are placed and guarded as a restore's are. */
import type { AgentConfig } from "../config/config.ts";
import type { Write } from "../core/ports.ts";
import { asRawPath, type RawPath } from "../git/repo-path.ts";
import { MODE } from "../git/tree.ts";
import type { Home } from "../machine/home.ts";
import { readMembership } from "../machine/membership.ts";
import { readTraces } from "../machine/purged.ts";
import { originalOf } from "../protocol/conflicts.ts";
import type { Manifest } from "../protocol/manifest.ts";
import type { Repository } from "../repository/repository.ts";
import { applyPlan } from "./apply.ts";
import { readContents, type Contents, type Entry } from "./contents.ts";
import { placeInTargets, type RestorePlan, type Step } from "./plan.ts";
import { SafetyCopy } from "./safety-copy.ts";
import type { LeftOut } from "./stored-sources.ts";
import { chooseTargets, situate } from "./targets.ts";

type Agent = { home: Home; config: AgentConfig };

export interface WrittenBack extends RestorePlan {
  leftOut: LeftOut[];
  safetyCopy: string | null;
  /** The paths that are as they were, and that could be written once their cause is gone. */
  failed: RawPath[];
}

function entryOf({ path, after, content }: Write, stored: Map<string, Entry>): Entry {
  // A file that is to go needs only its place.
  if (!after) return { stored: path, mode: MODE.file, id: "", size: 0 };
  const like = content ? undefined : stored.get(after.id);
  const linkText =
    after.mode === MODE.link && content ? asRawPath(content.toString("latin1")) : undefined;
  return { size: content?.length ?? 0, linkText, ...like, ...after, stored: path };
}

/** `others` are placed too, so that twins and links come out as in a restore of the whole commit. */
function place({ home, config }: Agent, contents: Contents, writes: Write[], others: Entry[]) {
  const byPath = new Map(writes.map((write) => [write.path, write]));
  const stored = new Map(contents.entries.map((entry) => [entry.id, entry]));
  const entries = [
    ...others.filter((entry) => !byPath.has(entry.stored)),
    ...writes.map((write) => entryOf(write, stored)),
  ];
  const situation = situate(home, { agent: config.name, named: [] }, config, {
    ...contents,
    entries,
  });
  const plan = placeInTargets(situation, chooseTargets(situation, []), {
    isSelected: (path) => byPath.has(path),
    isShared: !!readMembership(home, config.name),
  });
  const steps = plan.steps.map((placed): Step => {
    const { before, after, content, beside } = byPath.get(placed.stored) as Write;
    const step = { ...placed, content, besideOf: beside };
    if (!step.liveSetting)
      return {
        ...step,
        action: !after ? "delete" : before ? "replace" : "create",
        expects: { before },
      };
    // A tool's settings are never switched, on or off.
    return { ...step, action: !after ? "keep" : step.action === "create" ? "create" : "replace" };
  });
  return { ...plan, steps };
}

export interface WriteBackOptions {
  /** For a shared agent, whose last writer may have other sources: says where each path belongs here. */
  layout?: Manifest | undefined;
  /** False where the backup has all that is replaced. */
  keepsCopies?: boolean;
}

/** `commit` has the versions that are not merges, and its manifest says where each path belongs. */
export async function writeBack(
  agent: Agent,
  backup: { repo: Repository; commit: string },
  writes: Write[],
  now: Date,
  { layout, keepsCopies = true }: WriteBackOptions = {},
): Promise<WrittenBack> {
  const stored = await readContents(backup.repo, backup.commit);
  const contents = { ...stored, manifest: layout ?? stored.manifest };
  const [made, deleted] = [
    writes.filter(({ after }) => after),
    writes.filter(({ after }) => !after),
  ];
  const plans = [
    place(agent, contents, made, contents.entries),
    place(agent, contents, deleted, []),
  ];
  const steps = plans.flatMap((plan) => plan.steps);
  const unwritten = plans.flatMap((plan) => plan.unwritten);
  const leftOut = plans.flatMap((plan) => plan.leftOut);
  const safety = keepsCopies ? new SafetyCopy(agent.home, agent.config.name, now) : null;
  const traces = readTraces(agent.home, agent.config);
  const applied = await applyPlan(backup, { steps, unwritten }, safety, traces);
  // A file that can have no place here counts as settled, and so leaves the tip. On a shared agent it stays for the others.
  const settled = new Set(
    [...applied.steps, ...(layout ? [] : leftOut)].map((step) => step.stored),
  );
  // Shared settings wait until the owner has copied them in, or each pull would undo the other's change.
  for (const { stored: path, liveSetting, action } of layout ? applied.steps : [])
    if (liveSetting && action !== "keep" && originalOf(path) === path) settled.delete(path);
  const failed = writes.flatMap(({ path }) => (settled.has(path) ? [] : path));
  return { ...applied, leftOut, failed };
}
