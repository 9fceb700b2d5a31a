/** An agent has a row for each of its machines. These rules say which rows there are, and which count. */
import type { Report } from "memkeep/protocol/report";
import type { Evidence, MachineEvidence, RunEvidence } from "./evidence.rules.ts";

export type Listed = Pick<MachineEvidence, "machineId" | "role" | "name" | "key">;

export const isShared = ({ rows }: { rows: Listed[] }) => rows.some(({ key }) => key !== null);

/** `memkeep remove` took the agent off it, or the owner removed the whole machine. */
export const hasLeft = ({ run, machine }: MachineEvidence) =>
  Boolean(run?.isRemoved ?? machine?.removedAt);

export const isBackingUp = (row: MachineEvidence) =>
  row.role === "member" && row.run !== null && !hasLeft(row);

export const namesOf = ({ rows }: Pick<Evidence, "rows">) => rows.map(nameOf).sort();

/** Those that have reported. One that has left counts only if no member stays. */
export function judgedRows({ rows }: Pick<Evidence, "rows">) {
  const reported = rows.filter((row): row is typeof row & { run: RunEvidence } => row.run !== null);
  return reported.some(isBackingUp) ? reported.filter((row) => !hasLeft(row)) : reported;
}

/** The former machines that have notes which no backup has. While one still has its row, its failed run says that. */
export const unsavedOn = ({ rows, unsaved }: Pick<Evidence, "rows" | "unsaved">) =>
  (unsaved ?? []).filter(({ machineId }) => !rows.some((row) => row.machineId === machineId));

export const nameOf = ({ machine, name }: MachineEvidence) => machine?.name ?? name ?? "";

/** The agent's machines, as a member has just seen them on the remote. Null if the report shows no such thing. */
export function listIn({ outcome, retired, shared, machineId }: Report): Listed[] | null {
  if (outcome === "failed" || retired) return null;
  if (!shared) return [{ machineId, role: "member", name: null, key: null }];
  const list = shared.members.flatMap(({ machineId, role, name, key }) =>
    machineId && (role === "member" || role === "guest") ? { machineId, role, name, key } : [],
  );
  const self = list.find(({ key }) => key === shared.key);
  if (self?.role !== "member" || self.machineId !== machineId) return null;
  // A machine that lost its keys and joined again is listed twice.
  return [...new Map([...list, self].map((entry) => [entry.machineId, entry])).values()];
}
