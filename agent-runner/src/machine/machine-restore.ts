/** How far restores have got, so that the same command finishes them, and `status` names what is left. */
import path from "node:path";
import * as z from "zod/mini";
import { freeAgentName } from "../protocol/names.ts";
import { isSamePlace } from "../protocol/remote-url.ts";
import { readState, writeState } from "./files.ts";
import type { Home } from "./home.ts";
import { agentRecord, recordIn } from "./records.ts";

const entrySchema = z.object({
  machine: z.string(),
  name: z.string(),
  remote: z.string(),
  /** Real paths that were agreed to. They are no longer empty once the restore has begun. */
  approved: z.array(z.string()),
});

export type AgreedRestore = z.infer<typeof entrySchema>;

const fileOf = (home: Home) => path.join(home.stateDir, "machine-restore.json");

export function readAgreedRestores(home: Home): AgreedRestore[] {
  return readState(fileOf(home), z.object({ agents: z.array(entrySchema) }))?.agents ?? [];
}

export function recordAgreedRestores(home: Home, agreed: AgreedRestore[]): void {
  const others = readAgreedRestores(home).filter(
    ({ name }) => !agreed.some((each) => each.name === name),
  );
  writeState(fileOf(home), { agents: [...others, ...agreed] }, { durable: true });
}

const awaitedSchema = z.extend(z.omit(entrySchema, { approved: true }), {
  /** Those of the command that asked for it. */
  flags: z.array(z.string()),
});

type Awaited = z.infer<typeof awaitedSchema>;

/** The agents that `restore --machine` was asked for, and that have not arrived. */
const awaitedOf = (home: Home) => recordIn(home.stateDir, "awaited", z.array(awaitedSchema));

/** Each has a name that is not `taken`, so that no command for it can hit another agent. */
export function readAwaited(home: Home, taken: string[]): Awaited[] {
  return (awaitedOf(home).read() ?? []).reduce<Awaited[]>((all, each) => {
    const name = freeAgentName(each.name, [...taken, ...all.map((other) => other.name)]);
    return [...all, { ...each, name }];
  }, []);
}

/** A line that is run again with a corrected address replaces what it asked for before. */
export function recordAwaited(home: Home, wanted: Awaited[]): void {
  const isReplaced = ({ machine, name, remote }: Awaited) =>
    wanted.some(
      (each) =>
        isSamePlace(each.remote, remote) || (each.machine === machine && each.name === name),
    );
  awaitedOf(home).update((before) => [
    ...(before ?? []).filter((each) => !isReplaced(each)),
    ...wanted,
  ]);
}

export function stopAwaiting(home: Home, remote: string): void {
  awaitedOf(home).update(
    (before) => before && before.filter((each) => !isSamePlace(each.remote, remote)),
  );
}

/** What a take-over took from the backup's word, and so has to be checked. */
export const unsettledOf = agentRecord(
  "unsettled",
  z.object({
    folder: z.optional(z.object({ readBy: z.optional(z.string()) })),
    project: z.optional(z.boolean()),
    /** Where its code should be. */
    checkout: z.optional(z.string()),
  }),
);
