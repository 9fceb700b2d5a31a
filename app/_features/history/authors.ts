/** Who made each snapshot. Anyone who can push can write any machine's id into a commit, so only a signature proves it. */
import { findSigner } from "memkeep/protocol/members";
import { printable } from "memkeep/protocol/text";
import { listSigned } from "memkeep/repository/signed";
import { openBackup } from "../checks/backup.ts";
import { nameOf } from "../fleet/machines.rules.ts";
import { type FleetAgent, readMachineNames } from "../fleet/store.ts";
import type { Snapshot } from "./snapshots.ts";

/** `count` commits in a row. `commit` is the newest, and `parent` is that of the oldest. */
type Stretch = Pick<Snapshot, "commit" | "parent" | "machineId"> & { count?: number };

/** For each stretch, the name of the listed machine that signed all of its commits. */
async function findSigners({ id, evidence }: FleetAgent, stretches: Stretch[]) {
  const listed = evidence.rows.flatMap((row) =>
    row.key ? { key: row.key, name: nameOf(row) } : [],
  );
  const [tip, since = null] = [stretches[0]?.commit, stretches.at(-1)?.parent];
  const mirror = listed.length > 0 && (await openBackup(id));
  if (!tip || !mirror || "reason" in mirror) return [];
  const signed = await listSigned(mirror.repo, { tip, since });
  const byId = new Map(signed.map((each) => [each.commit, each]));
  return stretches.map(({ commit, count = 1 }) => {
    const signers = new Set<string | undefined>();
    for (let each = byId.get(commit), left = count; left > 0; left -= 1) {
      signers.add(each && findSigner(id, listed, each)?.name);
      each = byId.get(each?.parent ?? "");
    }
    return signers.size === 1 ? [...signers][0] : undefined;
  });
}

/** Such as "signed by laptop", for each of these, which follow each other and are newest first. */
export async function describeAuthors(agent: FleetAgent, stretches: Stretch[]): Promise<string[]> {
  const signers = await findSigners(agent, stretches);
  const names = await readMachineNames(
    agent,
    stretches.flatMap(({ machineId }) => machineId ?? []),
  );
  return stretches.map(({ machineId }, index) => {
    const signer = signers[index];
    if (signer !== undefined) return `signed by ${printable(signer)}`;
    if (machineId === null) return "not from memkeep";
    return `said to be from ${printable(names.get(machineId) ?? "another machine")}`;
  });
}
