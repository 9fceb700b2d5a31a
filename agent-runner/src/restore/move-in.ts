/** What comes before the files on a machine that lacks the agent: its paths are settled, and its code is cloned. */
import fs from "node:fs";
import path from "node:path";
import { isGone, realPath } from "../discovery/look.ts";
import { cloneCheckout } from "../git/checkout.ts";
import type { Remote } from "../git/remote.ts";
import { isWithin } from "../git/repo-path.ts";
import { resolvePath } from "../machine/home.ts";
import type { RestoreRequest } from "../placement/request.ts";
import {
  findTarget,
  isLeftAlone,
  labelOf,
  projectOf,
  situate,
  suggestCommand,
  type Situation,
} from "../placement/targets.ts";
import { asFailure, Failure } from "../protocol/failure.ts";
import { parseRemote, withoutCredentials } from "../protocol/remote-url.ts";
import { hasSetup } from "../protocol/setup.ts";
import { shellCommand } from "../protocol/text.ts";
import { isAbsentOrEmpty, isHidden, proposeTargets, withProposals } from "./manifest-paths.ts";

export interface Checkout {
  url: string;
  dir: string;
  /** The restore writes inside it, after which git would refuse to clone there. */
  isNeeded: boolean;
}

export interface MoveIn {
  /** With the project and the targets filled in. */
  request: RestoreRequest;
  targets: { label: string; path: string }[];
  checkout: Checkout | null;
  /** Where `--yes` should leave the project's code, whether or not it can be cloned there. */
  codeDir: string | undefined;
  /** What `--yes` alone does not take. */
  doubts: { path: string; reason: string }[];
}

export interface MoveInMeans {
  /** Shows the plan, and returns if the owner agrees to it. Absent without a terminal. */
  confirm?: ((plan: MoveIn) => Promise<void>) | undefined;
  /** How to read a code repo. By default, as the user's git would. */
  reachCode?: (url: string) => Promise<Remote>;
}

function locateCode(situation: Situation): Omit<Checkout, "isNeeded"> | null {
  const { home, request, local, contents } = situation;
  if (request.clone === false || request.only !== undefined) return null;
  const [project, url] = [projectOf(situation), local?.codeRepo ?? contents.manifest?.codeRepo];
  if (!project || !url || !parseRemote(url)) return null;
  const [oldRoot, oldProject] = [contents.manifest?.checkout, contents.manifest?.project].map(
    (label) => label && resolvePath(label, home.userDir),
  );
  const inner = oldRoot && oldProject ? path.relative(oldRoot, oldProject) : "";
  const dir =
    inner && project.endsWith(`/${inner}`) ? project.slice(0, -inner.length - 1) : project;
  return { url, dir };
}

/** `usesManifest` is false where flags and config say all, and only the code may be missing. */
function planMoveIn(situation: Situation, usesManifest: boolean): MoveIn {
  const { home, request: asked, local, sources } = situation;
  const oldProject = situation.contents.manifest?.project;
  const suggested =
    usesManifest && !local && !hasSetup(situation) && /^[~/]/.test(oldProject ?? "")
      ? oldProject
      : undefined;
  const project = asked.project ?? (suggested && resolvePath(suggested, home.userDir));
  const inProject = { ...situation, request: { ...asked, project } };
  const code = locateCode(inProject);
  const toClone = code && isAbsentOrEmpty(code.dir) ? code : null;
  const here = projectOf(inProject);
  const proposals = usesManifest ? proposeTargets(situation, here, toClone?.dir) : [];
  const settled = withProposals(inProject, proposals);
  const targets = sources
    .filter((source) => !isLeftAlone(settled, source))
    .flatMap((source) => findTarget(settled, source) ?? [])
    .map(({ source, path }) => ({ label: labelOf(source), path }));
  const found = toClone && {
    ...toClone,
    isNeeded: toClone.dir !== here || targets.some(({ path }) => isWithin(path, toClone.dir)),
  };
  const real = found && realPath(found.dir);
  const isInDoubt =
    real && suggested && !asked.project && isHidden(home, real) && !asked.approved?.includes(real);
  // A clone can wait where the restore writes nothing inside the project, since git clones into an empty folder.
  const checkout = found && (found.isNeeded || (usesManifest && !isInDoubt)) ? found : null;
  const doubts = proposals.flatMap(({ path, doubt }) => (doubt ? [{ path, reason: doubt }] : []));
  if (checkout && isInDoubt)
    doubts.push({ path: checkout.dir, reason: "code would be cloned into a hidden folder" });
  const codeDir = asked.yes && (checkout || !toClone) ? code?.dir : undefined;
  return { request: settled.request, targets, checkout, codeDir, doubts };
}

export const pathsOf = ({ targets, checkout }: MoveIn) =>
  [...targets.map(({ path }) => path), ...(checkout ? [checkout.dir] : [])].map(realPath);

export function refuseDoubts(situation: Situation, { doubts, checkout }: MoveIn): Failure {
  const listed = doubts.map(({ path, reason }) => `${path}, since ${reason}`).join("; ");
  const named = {
    ...situation,
    request: { ...situation.request, accepted: undefined, dryRun: false },
  };
  return new Failure("restore-refused", {
    message: `The backup names paths that --yes does not accept: ${listed}. Nothing was written.`,
    remedy: `Confirm it on a terminal. Or check these paths, and run: ${suggestCommand(named, situation.sources)}${checkout ? " --yes" : ""}`,
  });
}

export function cloneFirst({ url, dir }: Checkout, cause: string): Failure {
  return new Failure("restore-refused", {
    message: `${cause} Git would refuse to clone into ${dir} after a restore, so nothing was written.`,
    remedy: `Add --no-clone to do without the code. Or clone it first, and run this again: ${shellCommand("git", "clone", "--", withoutCredentials(url), dir)}`,
  });
}

export async function makeProject(
  { request, checkout }: MoveIn,
  { reachCode }: MoveInMeans,
): Promise<void> {
  if (checkout && isAbsentOrEmpty(checkout.dir)) {
    const { url, dir, isNeeded } = checkout;
    try {
      await cloneCheckout((await reachCode?.(url)) ?? { url, userConfig: true }, dir, url);
    } catch (error) {
      if (isNeeded) throw cloneFirst(checkout, asFailure(error).message);
    }
  }
  // Without its folder, every backup would be partial.
  if (request.project && isGone(request.project))
    fs.mkdirSync(request.project, { recursive: true });
}

/** Null where there is nothing to settle. A dry run only plans. */
export async function moveIn(situation: Situation, means: MoveInMeans): Promise<MoveIn | null> {
  const { home, request, local, contents } = situation;
  if (!contents.manifest) return null;
  const confirm = request.takeOver || request.yes ? means.confirm : undefined;
  const lacksTarget = situation.sources.some(
    (source) => source.entries.length > 0 && !findTarget(situation, source),
  );
  const usesManifest = !!request.yes || (lacksTarget && !!confirm);
  const plan = planMoveIn(situation, usesManifest);
  if (!usesManifest && (!plan.checkout || lacksTarget)) return null;
  if (request.dryRun) return plan;
  if (!request.yes || plan.doubts.length > 0) {
    if (confirm) await confirm(plan);
    else if (plan.checkout && !request.yes)
      throw cloneFirst(plan.checkout, "The project's code is not here yet.");
    else throw refuseDoubts(situation, plan);
  }
  const approved = pathsOf(plan);
  await makeProject(plan, means);
  // The code can change where a tool looks, and a link in it can lead anywhere.
  const arrived = situate(home, { ...request, approved, clone: false }, local, contents);
  const settled = planMoveIn(arrived, usesManifest);
  if (settled.doubts.length > 0) throw refuseDoubts(arrived, settled);
  return { ...settled, checkout: plan.checkout, codeDir: plan.codeDir };
}
