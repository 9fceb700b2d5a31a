/** History that the owner rewound is never shown again, and sweeps and trackers quote what they read. */
import { type Mirror, openMirror } from "../remotes/mirror.ts";
import { deleteSweepsOf, readSweptCommits } from "../store/sweeps.ts";
import { deleteTracker } from "../store/trackers.ts";

export async function dropRewoundSweeps(agentId: string, mirror: Mirror | null): Promise<void> {
  const rewound = [];
  for (const commit of await readSweptCommits(agentId)) {
    if (!(await mirror?.repo.descendsFrom(mirror.head, commit))) rewound.push(commit);
  }
  await deleteSweepsOf(agentId, rewound);
}

/** The jobs then read the agent anew. */
export async function eraseRewoundQuotes(agentId: string): Promise<void> {
  await dropRewoundSweeps(agentId, await openMirror(agentId));
  await deleteTracker(agentId);
}
