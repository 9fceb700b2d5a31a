import type { Reference } from "memkeep/sweep/findings";
import { settings } from "../_server/settings.ts";
import { locateRemote, remoteKey } from "./address.ts";
import type { Lookup } from "./answers.rules.ts";
import { RemoteProblem } from "./host.ts";
import { openRepo } from "./open.ts";

/** Lookups share the token's quota with the checks of backups, which matter more. */
const MOST_LOOKUPS = 100;

/**
 * Looks up references for one sweep of one agent. It asks about the code repo alone, so a note
 * cannot point the dashboard's token anywhere else.
 */
export function ticketFinder(codeRepo: string | undefined) {
  const located = codeRepo === undefined ? null : locateRemote(codeRepo, settings());
  const asked = new Map<string, Lookup>();
  let outage: Lookup | null = null;

  async function ask(remote: string, { number, type }: Reference): Promise<Lookup> {
    if (asked.size >= MOST_LOOKUPS) {
      return { unchecked: `a sweep asks about at most ${MOST_LOOKUPS} numbers an agent` };
    }
    try {
      return outage ?? (await openRepo(remote).lookUp(number, type));
    } catch (error) {
      if (!(error instanceof RemoteProblem)) throw error;
      // A token may be granted pull requests without issues, so a refusal is no outage.
      if (error.code === "repo-forbidden") return { unchecked: error.message };
      return (outage = { unchecked: error.message, isPassing: error.code !== "no-token" });
    }
  }

  return async (reference: Reference): Promise<Lookup> => {
    if (codeRepo === undefined) return { unchecked: "the agent's config names no code_repo" };
    if (located?.host !== "github") return { unchecked: "the agent's code repo is not on GitHub" };
    const { repo: named, number, type } = reference;
    if (named !== null && named.toLowerCase() !== remoteKey(located)) {
      return { unchecked: `${named} is not the agent's code repo` };
    }
    const key = `${type === "pull" ? "pull" : "any"}/${number}`;
    const found = asked.get(key) ?? (await ask(codeRepo, reference));
    asked.set(key, found);
    return found;
  };
}
