import { causeOf } from "memkeep/protocol/causes";
import { type Remedy, remedyFor } from "memkeep/protocol/remedies";
import type { Evidence } from "./evidence.rules.ts";
import { needsAttention, type Verdict } from "./state.rules.ts";

/** Causes that lie with GitHub or the dashboard. However many agents have one, it is one problem. */
export function isFleetWideCause(cause: string): boolean {
  return causeOf(cause).isFleetWide === true;
}

/** Where the usual advice needs a runner. */
const WITHOUT_RUNNER: Record<string, string> = {
  "repo-exposed": "Make the repo private, and treat what it holds as seen.",
  "repo-not-found":
    "Check the URL, and let the GitHub token see the repo. If it was deleted for good, retire the agent.",
  "drill-failed": "Have its job back up into a new, empty repo, and watch that one.",
  "history-lost": "Put it back as the agent's page says, or give it up. Then forget it there.",
};

const IF_UNWANTED = "If you do not want those notes, give them up on the Machines page.";
const IF_GONE = "If that machine is gone for good, remove it on the Machines page.";

/** For a trouble, or for a verdict's worst. Built from code and quoted values, never a report's words. */
export function remedyOf(
  agent: { name: string; remote: string | null; evidence: Pick<Evidence, "kind" | "check"> },
  told: Pick<Verdict, "state" | "cause" | "path" | "commit" | "machine">,
): (Remedy & { settingsUrl?: string }) | null {
  const { state, cause, path, commit, machine } = told;
  if (cause === null || !needsAttention(state)) return null;
  const { kind, check } = agent.evidence;
  const link = cause === "repo-exposed" &&
    check?.repo &&
    check.webUrl && {
      settingsUrl: new URL(`/${check.repo}/settings`, check.webUrl).href,
    };
  const remedy = {
    ...remedyFor(cause, { agent: agent.name, remote: agent.remote, path, commit }),
    ...link,
  };
  // A watched repo has no runner to paste a command into.
  if (kind === "watched")
    return { advice: WITHOUT_RUNNER[cause] ?? remedy.advice, command: null, ...link };
  if (cause === "taken-over" && state === "partial")
    return { ...remedy, advice: `${IF_UNWANTED} ${remedy.advice}` };
  if (machine && state === "stale") return { ...remedy, advice: `${remedy.advice} ${IF_GONE}` };
  return remedy;
}

/** What leaves the state as it is, raises no alert, and waits for the owner. */
export function noticesOf({ name, evidence }: { name: string; evidence: Pick<Evidence, "run"> }) {
  const conflicts = evidence.run?.conflicts;
  if (!conflicts) return [];
  return [{ cause: "conflict", ...conflicts, remedy: remedyFor("conflict", { agent: name }) }];
}
