/** Where a joined agent's sources go on this machine, and what becomes of an agent that covered them before. */
import fs from "node:fs";
import { basename } from "node:path";
import { withOthersFinds } from "../backup/others-finds.ts";
import { sharerOf } from "../backup/take-in.ts";
import {
  FOUND_PREFIX,
  isOptional,
  listAgents,
  readValidConfigs,
  type AgentConfig,
  type Source,
} from "../config/config.ts";
import { covererFinder } from "../discovery/discover.ts";
import { realPath } from "../discovery/look.ts";
import { placeInProject, withFound } from "../discovery/source-names.ts";
import { isWithin, toRawPath } from "../git/repo-path.ts";
import { agentKeyPath } from "../machine/agent-key.ts";
import { readCoverageRecord } from "../machine/coverage-record.ts";
import { listIfPresent, makePrivateDir } from "../machine/files.ts";
import { agentStateDir, resolvePath, type Home } from "../machine/home.ts";
import { withAgentLock } from "../machine/lock.ts";
import type { Membership } from "../machine/membership.ts";
import { readContents } from "../placement/contents.ts";
import { followProject, isOutranked } from "../placement/derived-targets.ts";
import { isLike } from "../placement/stored-sources.ts";
import { chooseTargets, findTarget, flagFor, labelOf, situate } from "../placement/targets.ts";
import { usage } from "../protocol/failure.ts";
import type { Manifest, ManifestSource } from "../protocol/manifest.ts";
import { findMember } from "../protocol/members.ts";
import { freeAgentName } from "../protocol/names.ts";
import { isSamePlace } from "../protocol/remote-url.ts";
import { hasSetup } from "../protocol/setup.ts";
import type { Repository } from "../repository/repository.ts";
import { proposeTargets, withProposals } from "../restore/manifest-paths.ts";
import { configAfter, retire } from "../restore/registration.ts";
import { saveAgent } from "../setup/register.ts";
import { requireConsent } from "../setup/whole-plan.ts";
import { withholder } from "../sources/listing.ts";
import { withRulesFollowed } from "../sources/renamed.ts";
import { print } from "../terminal/output.ts";
import { bareConfig, clearStaging, stagingOf } from "./enter.ts";
import { refuseInvitation, type Ticket } from "./invitation.ts";

/** What the owner has said of where things go. */
export interface Wishes {
  project?: string | undefined;
  named: Source[];
  yes?: boolean | undefined;
  /** False where nobody is there to ask, as in a hook. */
  mayAsk: boolean;
}

export interface Arrival {
  /** With no sources yet. */
  bare: AgentConfig;
  /** The inviter's view of the agent. */
  manifest: Manifest;
  repo: Repository;
  commit: string;
}

interface Placement {
  config: AgentConfig;
  /** The agent, with a repo of its own, that has covered these notes until now. */
  replaced: AgentConfig | undefined;
}

/** It goes by the inviter's sources, since the machine that wrote last may lack one of them. */
export async function readArrival(
  ticket: Pick<Ticket, "agentId" | "name" | "remote">,
  repo: Repository,
  membership: Membership,
  writers: Manifest,
): Promise<Arrival> {
  const { chain, vouched, joinedWith } = membership;
  const inviter = chain.find(({ add }) => add.some(({ key }) => key === joinedWith))?.by ?? "";
  const id = findMember(chain, inviter)?.machineId ?? writers.machine.id;
  const commit = vouched?.commit ?? "";
  const own = await repo.readManifest(commit, { id });
  const manifest = own?.sources.length ? own : writers;
  return { bare: bareConfig(ticket, writers), repo, commit, manifest };
}

/**
 * Of the sources that this machine's own agent had, those that go by their place in the project. A name that
 * both machines gave may stand for two places, such as a private folder and one that the code repo tracks.
 */
function listByPlace(home: Home, { sources, project }: AgentConfig, theirs: Manifest): Source[] {
  const livedIn = theirs.project && resolvePath(theirs.project, home.userDir);
  if (!project) return [];
  // A tool's own memory of the project lies outside the checkout, so git never takes what is put there.
  const isInCheckout = ({ path }: Source) => isWithin(realPath(path), realPath(project));
  const isPlaced = ({ kind, path }: ManifestSource) =>
    followProject({ kind, path: resolvePath(path, home.userDir) }, livedIn, project) !== null;
  return sources.filter(
    (own) =>
      isOptional(own) ||
      isInCheckout(own) ||
      isOutranked(home, own, { project, sources }, project) ||
      (!!livedIn &&
        placeInProject(own.path, project) !== null &&
        theirs.sources.filter(isLike(own)).every(isPlaced)),
  );
}

/** Two files of one name cannot both be trackers, and only the owner may say that they are one board. */
function refuseNamesakes(own: Source[], placed: Source[], theirs: Manifest): void {
  for (const { path } of own) {
    const isNamesake = (other: Source) =>
      other.kind === "tracker" && basename(other.path) === basename(path);
    const rival =
      theirs.sources.some((each) => each.file && isNamesake(each)) && placed.find(isNamesake);
    if (!rival) continue;
    throw usage(
      `${path} and the other machine's ${rival.path} would be stored under one name.`,
      `Rename one of them. To merge them instead, add --tracker ${path}.`,
    );
  }
}

/** `byPlace` are this machine's sources that `local` leaves out. Each that no source of the backup covers is added. */
async function planWith(
  home: Home,
  arrival: Arrival,
  wishes: Wishes,
  local: AgentConfig,
  byPlace: Source[] = [],
) {
  const { manifest, repo, commit } = arrival;
  const { project = local.project, named } = wishes;
  const contents = { ...(await readContents(repo, commit)), manifest };
  const request = { agent: local.name, named, project, takeOver: true };
  const whole = situate(home, request, local.sources.length > 0 ? local : null, contents);
  // A source that the other machine found by itself may be a worktree's. `withOthersFinds` adds those that have a place here.
  const sources = whole.sources.filter(({ name }) => !name?.startsWith(FOUND_PREFIX));
  const proposals = proposeTargets({ ...whole, sources }, project);
  const situation = withProposals({ ...whole, sources }, proposals);
  const targets = chooseTargets(situation, []);
  const origin = { remote: local.remote, encryption: local.encryption };
  const after = configAfter({ ...situation, local }, targets, origin) ?? local;
  const { trackerFolder } = manifest;
  const known = (readCoverageRecord(home, local.name).known ?? []).filter(
    (path) => !byPlace.some((own) => own.path === path),
  );
  const config = withOthersFinds(home, { ...after, trackerFolder }, manifest, known);
  const rest = byPlace.filter(
    ({ path }) =>
      covererFinder([config])(path) === null &&
      !withholder(home, config)(toRawPath(realPath(path))),
  );
  const ofKind = (kind: Source["kind"]) => rest.filter((own) => own.kind === kind);
  refuseNamesakes(ofKind("tracker"), config.sources, manifest);
  const all = withFound(
    [...config.sources, ...ofKind("tracker")],
    ofKind("memory").map(({ path }) => path),
    project === undefined ? undefined : sharerOf(home, project),
  );
  const guessed = proposals.filter(({ source, doubt }) => doubt || !findTarget(whole, source));
  return { config: { ...config, sources: all }, guessed };
}

/** Plans the agent's config, and changes nothing. The owner must agree to any path that no flag and no project gives. */
export async function planPlacement(
  home: Home,
  arrival: Arrival,
  wishes: Wishes,
): Promise<Placement> {
  const { bare, manifest } = arrival;
  const agents = readValidConfigs(home);
  const { sources } = (await planWith(home, arrival, wishes, bare)).config;
  const coverers = sources.map(({ path }) => covererFinder(agents)(path));
  const isOnProject = ({ project }: AgentConfig) =>
    !!project && !!wishes.project && realPath(project) === realPath(wishes.project);
  const own =
    agents.find(({ id }) => id === bare.id) ??
    agents.find(
      (each) =>
        hasSetup(each) === hasSetup(manifest) &&
        (coverers.includes(each.name) || isOnProject(each) || hasSetup(each)),
    );
  if (own?.encryption && !bare.encryption)
    throw refuseInvitation(
      `${own.name} encrypts these notes here, and ${bare.name} would push them in the clear.`,
      `On the other machine, encrypt ${bare.name} with memkeep add --encrypt, then invite this one again.`,
    );
  const isSame = own?.id === bare.id;
  const others = listAgents(home).filter((each) => each !== own?.name);
  const free = others.includes(bare.name) ? freeAgentName(bare.name, others) : bare.name;
  const name = own && isSame ? own.name : free;
  const { id, encryption } = bare;
  // The agent may have left the repo that this machine knows. If not, the address keeps its spelling here.
  const remote = own && isSame && isSamePlace(own.remote, bare.remote) ? own.remote : bare.remote;
  const local = { ...(own ?? bare), id, name, remote, encryption, adopt: undefined };
  const byPlace = own && !isSame ? listByPlace(home, own, manifest) : [];
  local.sources = local.sources.filter((source) => !byPlace.includes(source));
  const { config, guessed } = await planWith(home, arrival, wishes, local, byPlace);

  if (config.sources.length === 0 && wishes.project && manifest.sources.every(isOptional))
    throw usage(
      `So far ${name} has only notes that stay on the other machine, such as a worktree's.`,
      "Once its project has a note of its own in the backup, invite this machine again.",
    );
  const unsure = guessed.filter(({ doubt }) => doubt || !wishes.yes);
  if (config.sources.length === 0 || (unsure.length > 0 && !wishes.mayAsk)) {
    const flags = unsure.flatMap(({ source }) => flagFor(source, "DIR"));
    const places = unsure.map(
      ({ source, path, doubt }) =>
        `The ${labelOf(source)} would go to ${path}${doubt ? `, but ${doubt}` : ""}.`,
    );
    throw usage(
      `Nothing says where the files of ${name} belong here. ${places.join(" ")}`.trim(),
      `Add ${flags.join(" ") || "--project DIR"}${unsure.some(({ doubt }) => !doubt) ? ", or --yes" : ""}.`,
    );
  }
  for (const { source, path } of unsure) print(`  ${labelOf(source)}: ${path}`);
  if (unsure.length > 0) await requireConsent(`Keep the files of ${name} there?`, "Yes, join");
  if (!own || isSame) return { config, replaced: undefined };
  return { config: withRulesFollowed(own, config), replaced: own };
}

/** Moves the staged state into place, and saves the agent. It copies before it deletes, so a crash can be retried. */
export async function moveIn(home: Home, bare: AgentConfig, { config, replaced }: Placement) {
  if (replaced) await retire(home, replaced);
  const from = agentStateDir(stagingOf(home, config.id ?? ""), bare.name);
  const to = agentStateDir(home, config.name);
  await withAgentLock(home, config.name, async () => {
    makePrivateDir(to);
    const oldKey = agentKeyPath(home, config.name);
    // It opens the earlier backups of the agent that had this name.
    if (config.encryption && fs.existsSync(oldKey))
      fs.renameSync(oldKey, `${oldKey}.${Date.now()}.old`);
    for (const name of listIfPresent(from))
      if (fs.statSync(`${from}/${name}`).isFile())
        fs.copyFileSync(`${from}/${name}`, `${to}/${name}`);
    await saveAgent(home, config);
    if (!fs.existsSync(`${to}/cache.git`)) fs.renameSync(`${from}/cache.git`, `${to}/cache.git`);
  });
  clearStaging(home, config.id ?? "");
}
