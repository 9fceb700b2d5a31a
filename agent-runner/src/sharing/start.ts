/** An agent starts with what its other machines have learned. */
import { setTimeout as sleep } from "node:timers/promises";
import { toTextPath } from "../git/repo-path.ts";
import { agentsOf } from "../hooks/callers.ts";
import type { Caller } from "../hooks/cycle-queue.ts";
import type { Home } from "../machine/home.ts";
import { readMembership } from "../machine/membership.ts";
import { LIMITS } from "../protocol/limits.ts";
import { catchUp, joinWaiting } from "./join.ts";

/** `taken` are the files that it wrote. It says nothing of a failure, which the next run reports. */
export async function catchUpAtStart(home: Home, caller: Caller) {
  const taken: string[] = [];
  const take = async (name: string) => {
    const written = (await catchUp(home, name)).filter(({ action }) => action !== "delete");
    taken.push(...written.map(({ location }) => toTextPath(location)).sort());
  };
  const work = async () => {
    await joinWaiting(home, "dir" in caller ? caller.dir : undefined);
    const shared = agentsOf(home, caller).filter((name) => readMembership(home, name));
    await Promise.allSettled(shared.map(take));
  };
  const isLate = await Promise.race([
    work().then(
      () => false,
      () => false,
    ),
    sleep(LIMITS.startSeconds * 1000, true, { ref: false }),
  ]);
  return { taken, isLate };
}
