/** What is incoming. Only what a shared agent's members have signed is written without asking. */
import { isSameVersion, listDiffering } from "../core/base.ts";
import type { Write } from "../core/ports.ts";
import { planSigned, receive, type Receipt } from "../core/receive.ts";
import { readAccepted, withUnknown } from "../core/trust.ts";
import { toTextPath, type RawPath } from "../git/repo-path.ts";
import { membershipOf } from "../machine/membership.ts";
import type { Step } from "../placement/plan.ts";
import { isLike } from "../placement/stored-sources.ts";
import { writeBack, type WriteBackOptions } from "../placement/write-back.ts";
import { placeOf } from "../protocol/layout.ts";
import type { Manifest } from "../protocol/manifest.ts";
import { hasSetup } from "../protocol/setup.ts";
import type { Repository } from "../repository/repository.ts";
import { signedHistoryOf } from "../repository/signed.ts";
import { claimsFinder } from "../sources/counterparts.ts";
import { hasContent } from "../sources/preconditions.ts";
import { isTrackerFolder } from "../sources/tracker-shares.ts";
import { openCache } from "./cache.ts";
import { historyOf, ledgerOf } from "./ledger.ts";
import { findLeftToGit } from "./notices.ts";
import { listAgentFiles, readSources, type Reading } from "./read.ts";
import type { LocalAgent } from "./request.ts";
import { scanOf, tipOfReading } from "./sides.ts";
import { loadState, requireSeen } from "./state.ts";

/** Says which of several tracker folders each incoming file belongs in, which only the machine that made it knows. */
function withOthersShares({ manifest, others, tip, snapshot }: Reading): Manifest {
  const layout = structuredClone(manifest);
  if (layout.sources.filter(isTrackerFolder).length < 2) return layout;
  const findClaims = claimsFinder(layout, others);
  for (const path of tip.keys()) {
    const home = !snapshot.files.has(path) && findClaims(path).find((each) => each.home)?.home;
    if (home && isTrackerFolder(home)) (home.share ??= []).push(toTextPath(path));
  }
  return layout;
}

/** The disk's side and the backup's, for a plan that writes to the agent's own sources. */
export async function readSides(
  agent: LocalAgent,
  { repo, commit }: { repo: Repository; commit: string },
  ifLacking?: "go-on",
) {
  const reading = await readSources(agent, listAgentFiles(agent), { repo, commit }, { ifLacking });
  const scan = scanOf(agent, reading);
  const [history, ledger] = [historyOf(agent.home, agent.config.name, repo), ledgerOf(agent)];
  const options = { layout: reading.membership ? withOthersShares(reading) : undefined };
  /** Writes a plan's files, and moves the base along. */
  const take = (receipt: Receipt, now: Date, own: WriteBackOptions = options) => {
    const write = (writes: Write[]) => writeBack(agent, { repo, commit }, writes, now, own);
    return receive(ledger, receipt, write, now.getTime());
  };
  return {
    scan,
    history,
    agreement: ledger.read(),
    take,
    reading,
    tip: tipOfReading(agent, reading, commit),
    options,
    readers: {
      readBefore: ({ path }: Write) => scan.read(path),
      readAfter: async ({ after, content }: Write) =>
        content ?? (after ? history.readContent(after.id) : null),
    },
  };
}

/**
 * Writes what members have signed, as of the last seen tip. The caller holds the agent's lock. `joined` is
 * the manifest that a `join` or `run` goes by: an empty source is then filled, and a set-up is written too.
 */
export async function writeSigned(agent: LocalAgent, joined?: Manifest): Promise<Step[]> {
  const membership = membershipOf(agent);
  if (!membership || (hasSetup(agent.config) && !joined)) return [];
  const { repo } = await openCache(agent.home, agent.config.name);
  const sides = await readSides(
    agent,
    { repo, commit: requireSeen(agent).commit },
    joined && "go-on",
  );
  const { scan, history, agreement, tip, reading } = sides;
  const accepted = await readAccepted(signedHistoryOf(repo), membership, tip);
  if (!accepted || reading.goneProject) return [];
  // A container may keep memkeep's state and start with empty folders. Those are new, and not wiped.
  const isNew = (path: RawPath) => {
    const place = joined && placeOf(path, joined);
    if (!place || place.kind === "memkeep") return false;
    return !reading.listings.some((each) => isLike(place)(each.source) && hasContent(each));
  };
  const leftAlone = [
    ...(await findLeftToGit(listDiffering(scan.files, tip.tree), reading)),
    ...loadState(agent).lost.flatMap(({ path }) => (isNew(path) ? [] : path)),
  ];
  const isMoved = (path: RawPath) => isNew(path) || scan.isMoved(path);
  const disk = withUnknown({ ...scan, isMoved }, leftAlone);
  const receipt = await planSigned(history, agreement, disk, tip, { pinned: membership, accepted });
  const isAbsorbed = ({ path, before }: Write) =>
    !before || isSameVersion(receipt.base.get(path), before);
  const [layout, keepsCopies] = [joined ?? sides.options.layout, !receipt.writes.every(isAbsorbed)];
  return (await sides.take(receipt, new Date(), { layout, keepsCopies })).steps;
}
