import { createHash } from "node:crypto";
import { LIMITS } from "memkeep/protocol/limits";
import type { CheckIn, Folder } from "memkeep/protocol/report";
import { truncate } from "memkeep/protocol/text";
import { HOUR } from "memkeep/protocol/time";
import type { Prisma } from "../../../prisma/generated/sqlite/client.ts";
import { insertRows, type RowChange, updateRows } from "../../_server/database/bulk.ts";
import {
  db,
  lockRows,
  storable,
  transaction,
  type Transaction,
} from "../../_server/database/db.ts";
import { Refusal } from "../../_server/refusal.ts";
import { issueToken, revokeMachineTokens, spendToken } from "../access/tokens.store.ts";

/** A path is part of a key, and PostgreSQL's index entries end near 2,700 bytes. */
const LONGEST_PATH = 800;

function describe({ machine, runner }: CheckIn, now: number) {
  const { version: runnerVersion, build: runnerBuild } = runner;
  return {
    name: machine.name,
    system: machine.system,
    runnerVersion,
    runnerBuild,
    lastSeenAt: now,
  };
}

async function replaceFolders(tx: Transaction, machineId: string, folders: Folder[], at: number) {
  const known = await tx.folder.findMany({ where: { machineId } });
  const before = new Map(known.map((folder) => [folder.path, folder]));
  const found = new Map(folders.map((folder) => [truncate(folder.path, LONGEST_PATH), folder]));
  await tx.folder.deleteMany({ where: { machineId } });
  await tx.folder.createMany({
    data: [...found].map(([path, { tool, project, agent, flags }]) => ({
      ...{ machineId, path, tool, project, agent, flags: flags.join(",") },
      firstSeenAt: before.get(path)?.firstSeenAt ?? at,
      ignoredAt: before.get(path)?.ignoredAt ?? null,
    })),
  });
}

export interface Contact {
  said: CheckIn;
  at: number;
  /** When the list of folders was made, which for a report may be long ago. */
  foldersAt: number;
}

/** At most one for each machine. */
export async function recordContacts(tx: Transaction, contacts: Contact[]): Promise<void> {
  const ids = contacts.map(({ said }) => said.machineId);
  await lockRows(tx, "Machine", ids);
  const select = { id: true, ownName: true, foldersAt: true, foldersHash: true };
  const stored = await tx.machine.findMany({ where: { id: { in: ids } }, select });
  const rows: RowChange<"Machine">[] = [];
  for (const { said, at, foldersAt } of contacts) {
    const { machineId: id, folders } = said;
    const known = stored.find((machine) => machine.id === id);
    // The owner's name for it stands until the machine itself is given another.
    const naming = known?.ownName === said.machine.name ? { name: undefined } : { ownName: null };
    const row = { id, ...describe(said, at), ...naming };
    if (!folders || foldersAt < (known?.foldersAt ?? 0)) {
      rows.push(row);
      continue;
    }
    const foldersHash = createHash("sha256").update(JSON.stringify(folders)).digest("hex");
    if (foldersHash !== known?.foldersHash) await replaceFolders(tx, id, folders, foldersAt);
    rows.push({ ...row, foldersHash, foldersAt });
  }
  await updateRows(tx, "Machine", rows);
}

export function checkInMachine(said: CheckIn, now: number): Promise<void> {
  return transaction((tx) => recordContacts(tx, [{ said, at: now, foldersAt: now }]));
}

export type Enrolment = { token: string } | { refused: "token-spent" | "connected" | "revoked" };

/**
 * A machine's id is no secret: it is in every manifest. So a known id is given out again only after
 * the owner has revoked that machine, and then issued a token. `ticket` is null for the fixed token.
 */
export function enrollMachine(
  said: CheckIn,
  ticket: { id: string; createdAt: number; machineId?: string | null } | null,
  now: number,
): Promise<Enrolment> {
  return transaction(async (tx) => {
    const { machineId: id } = said;
    await lockRows(tx, "Machine", [id]);
    const known = await tx.machine.findUnique({ where: { id } });
    if (known?.revokedAt === null) return { refused: "connected" };
    // A revoked machine needs a new token from the owner. Another machine's invitation will not do.
    if (known && (ticket?.machineId || (ticket?.createdAt ?? 0) < known.revokedAt))
      return { refused: "revoked" };
    if (ticket && !(await spendToken(tx, ticket.id, now))) return { refused: "token-spent" };
    if (known)
      await tx.machine.update({ where: { id }, data: { revokedAt: null, removedAt: null } });
    else await tx.machine.create({ data: { id, enrolledAt: now, ...describe(said, now) } });
    await recordContacts(tx, [{ said, at: now, foldersAt: now }]);
    const label = said.machine.name;
    return { token: (await issueToken({ kind: "machine", label, machineId: id }, now, tx)).token };
  });
}

/** The token that goes into an invitation. Null if the guest's id is taken. */
export function inviteMachine(
  inviterId: string,
  { name, guestId: id }: { name: string; guestId?: string | undefined },
  now: number,
): Promise<string | null> {
  return transaction(async (tx) => {
    if (id === undefined) {
      const terms = { machineId: inviterId, lifeMs: LIMITS.invitationHours * HOUR };
      return (
        await issueToken({ kind: "enroll", label: `Invitation of ${name}`, ...terms }, now, tx)
      ).token;
    }
    const unknown = { system: "", runnerVersion: "", runnerBuild: "" };
    const guest = { id, name, ...unknown, isGuest: true, enrolledAt: now, lastSeenAt: now };
    if ((await insertRows(tx, "Machine", [guest], { skipDuplicates: true })) === 0) return null;
    return (await issueToken({ kind: "machine", label: name, machineId: id }, now, tx)).token;
  });
}

export async function hasMachines(): Promise<boolean> {
  return (await db().machine.count()) > 0;
}

/** The names of the connected machines that have not been heard since then. */
export async function listSilentMachines(since: number): Promise<string[]> {
  const where = { revokedAt: null, lastSeenAt: { lt: since } };
  return (await db().machine.findMany({ where, orderBy: { name: "asc" } })).map(({ name }) => name);
}

async function change(
  id: string,
  data: Prisma.MachineUpdateManyMutationInput,
  tx: Transaction = db(),
) {
  const { count } = await tx.machine.updateMany({ where: { id: storable(id) }, data });
  if (count === 0) throw new Refusal("There is no such machine.");
}

export function setMachineSleeps(id: string, sleeps: boolean): Promise<void> {
  return change(id, { sleeps });
}

export function setMachineAway(id: string, awayUntil: number | null): Promise<void> {
  return change(id, { awayUntil });
}

export async function renameMachine(id: string, name: string): Promise<void> {
  const known = await db().machine.findUnique({ where: { id: storable(id) } });
  await change(id, { name: storable(name), ownName: known?.ownName ?? known?.name });
}

async function revoke(tx: Transaction, id: string, now: number): Promise<void> {
  await change(id, { revokedAt: now }, tx);
  await revokeMachineTokens(tx, id, now);
}

/** Its agents stay, and go stale until they are retired or taken over. */
export function revokeMachine(id: string, now: number): Promise<void> {
  return transaction((tx) => revoke(tx, id, now));
}

/** The first half of `removeMachine`, which also retires its agents. */
export async function markMachineRemoved(tx: Transaction, id: string, now: number): Promise<void> {
  await revoke(tx, id, now);
  await change(id, { removedAt: now }, tx);
}

/** For a machine that no agent lists any more. Only a guest is removed, since any other may still add agents. */
export async function removeIfGuest(tx: Transaction, id: string, now: number): Promise<void> {
  if (await tx.machine.count({ where: { id, isGuest: true } }))
    await markMachineRemoved(tx, id, now);
}

/** Pass null to stop ignoring it. */
export async function setFolderIgnored(machineId: string, path: string, ignoredAt: number | null) {
  const where = { machineId: storable(machineId), path: storable(path) };
  await db().folder.updateMany({ where, data: { ignoredAt } });
}

/** Memory folders that no backup covers, on machines that are still connected. A guest cannot cover any. */
const UNCOVERED = { agent: null, ignoredAt: null, machine: { revokedAt: null, isGuest: false } };

/** By machine id, without those that are ignored. */
export async function countUncoveredFolders(): Promise<Map<string, number>> {
  const groups = await db().folder.groupBy({ by: "machineId", where: UNCOVERED, _count: true });
  return new Map(groups.map(({ machineId, _count }) => [machineId, _count]));
}

export async function readUncoveredFolders(
  which: "open" | "ignored",
  limit: number,
  machineId?: string,
) {
  const where = {
    ...UNCOVERED,
    machineId,
    ...(which === "ignored" && { ignoredAt: { not: null } }),
  };
  const folders = await db().folder.findMany({
    where,
    include: { machine: { select: { name: true } } },
    orderBy: [{ firstSeenAt: "desc" }, { path: "asc" }],
    take: limit,
  });
  const total = folders.length < limit ? folders.length : await db().folder.count({ where });
  return { folders, total };
}

export type UncoveredFolder = Awaited<ReturnType<typeof readUncoveredFolders>>["folders"][number];
