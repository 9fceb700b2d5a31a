/** What `add` does about a repo that is not empty: it goes on with it, adopts it or refuses it. */
import { planAdoption, type Adoption } from "../backup/adopt.ts";
import { withFreshClone } from "../backup/fresh-clone.ts";
import { findRefusal, refuseLocked, traceProvenance } from "../backup/ownership.ts";
import { describePushed } from "../backup/pushed-secrets.ts";
import { findConfig, type AgentConfig } from "../config/config.ts";
import type { Remote } from "../git/remote.ts";
import { keyringOf } from "../hosts/transport.ts";
import { warning } from "../machine/check.ts";
import type { Home } from "../machine/home.ts";
import { readMachine } from "../machine/identity.ts";
import { asFailure, Failure } from "../protocol/failure.ts";
import { placeOf } from "../protocol/layout.ts";
import { remedyFor, remedyText } from "../protocol/remedies.ts";
import { isSameRepo, withoutCredentials } from "../protocol/remote-url.ts";
import { hasSetup } from "../protocol/setup.ts";
import { shellCommand } from "../protocol/text.ts";
import { printChecks } from "../terminal/check-view.ts";
import { print } from "../terminal/output.ts";
import { printPreview } from "../terminal/preview-view.ts";
import { askOne, canPrompt } from "../terminal/prompts.ts";
import type { Destination } from "./backup-repo.ts";
import { inRepo } from "./removal.ts";

/** These say what a repo holds. Any other failure to read one may pass. */
const LASTING_CODES = ["agent-moved", "agent-moved-out", "other-agent"];

export function printAdoption({ config, preview, newExcludes, secrets }: Adoption): void {
  printPreview(config.name, preview);
  for (const rule of newExcludes) print(`  Excluded, as in its .gitignore: ${rule}`);
  printChecks(secrets.map((path) => warning("secret", ...describePushed(path))));
}

/** What the agent's first run would fail with. Null if it may back up there. */
function findOccupant(home: Home, config: AgentConfig, reader: Remote) {
  // An agent may return to a repo that it has left. `moveAgent` then decides about the mark.
  const readsBelowMark = !!findConfig(home, config.name);
  const keyring = config.encryption && {
    ...keyringOf(home, config.name, true),
    mayStayLocked: true,
  };
  return withFreshClone(
    home,
    { ...reader, keyring, readsBelowMark },
    async (repo, { commit, outer, locked }) => {
      if (locked) {
        const refusal = refuseLocked({ config, machine: readMachine(home) }, locked, false);
        return { refusal, commit: outer ?? "", isScripts: false };
      }
      if (commit === null) return null;
      const provenance = await traceProvenance(repo, commit, { seen: null, adopt: config.adopt });
      const refusal = findRefusal(provenance, config, readMachine(home));
      if (!refusal) return null;
      const paths = [...(await repo.readTree(commit)).keys()];
      // A script's backup has a memory folder. So may the project's own code, which is never adopted.
      const hasMemory = paths.some((path) => placeOf(path, null).kind === "memory");
      const isCode = config.codeRepo !== undefined && isSameRepo(config.codeRepo, config.remote);
      const isScripts = !provenance.manifest && hasMemory && !isCode && !hasSetup(config);
      return { refusal, commit, isScripts };
    },
  );
}

const nameAnother = ({ name }: AgentConfig) =>
  `Give ${shellCommand("memkeep", "add", name)} an empty repo with --remote URL, or a new one with --create OWNER/REPO.`;

/**
 * Throws unless the agent may back up into its repo, or adopt it. With `isLenient`, a repo that is out of
 * reach or has another writer passes, and the agent's runs then say what they find.
 */
export async function claimRepo(
  home: Home,
  config: AgentConfig,
  reader: Remote,
  { mayAdopt, isLenient }: { mayAdopt: boolean; isLenient?: boolean },
): Promise<Adoption | null> {
  const remedyOf = (code: string) =>
    remedyFor(code, { agent: config.name, remote: withoutCredentials(config.remote) });
  const occupied = await findOccupant(home, config, reader).catch((error: unknown) => {
    const { code, message } = asFailure(error);
    if (code === "remote-plain") throw new Failure(code, { message, remedy: nameAnother(config) });
    if (code === "remote-encrypted")
      throw new Failure(code, { message, remedy: remedyText(remedyOf(code)) });
    if (isLenient && !LASTING_CODES.includes(code)) return null;
    throw error;
  });
  if (!occupied || (isLenient && occupied.refusal.code !== "remote-foreign")) return null;
  const { refusal, commit, isScripts } = occupied;
  if (isScripts && mayAdopt) return planAdoption(home, config, commit, reader);
  const { code, message } = refusal;
  const remedy =
    code === "other-writer"
      ? `If that is another project or someone else's: ${nameAnother(config)} To have it on both machines, run memkeep invite there, then memkeep join here. To move it here, run: ${remedyOf(code).bypass?.command}`
      : `${nameAnother(config)} If a script made this backup, add --adopt ${commit}`;
  throw new Failure(code, { message, remedy, commit });
}

/** As `claimRepo`, where no plan is reviewed: a script's backup is adopted only if the owner says so on a terminal. */
export async function claimOrAsk(
  home: Home,
  config: AgentConfig,
  reader: Remote,
  { isLenient = false } = {},
): Promise<AgentConfig> {
  const adoption = await claimRepo(home, config, reader, { isLenient, mayAdopt: canPrompt() });
  if (!adoption) return config;
  printAdoption(adoption);
  const message = "A script has been filling this repo.";
  const isWanted = await askOne(`${message} Adopt it, and go on from its history?`, [
    { value: true, label: "Yes, adopt it", hint: "then turn the script off" },
    { value: false, label: "No, use another repo" },
  ]);
  if (isWanted) return adoption.config;
  throw new Failure("remote-foreign", { message, remedy: nameAnother(config) });
}

/** Gives one agent its repo and key. With `isAdopting`, the caller judges what the repo holds. */
export async function takeRepo(
  home: Home,
  planned: AgentConfig,
  destination: Destination,
  { isAdopting = false } = {},
): Promise<AgentConfig> {
  const { found } = destination;
  const config =
    found && !isAdopting
      ? await claimOrAsk(home, inRepo(home, planned, found.url), found.reader)
      : planned;
  const { url, checks } = await destination.make();
  printChecks(checks);
  return inRepo(home, config, url);
}
