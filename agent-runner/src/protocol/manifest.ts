import * as z from "zod/mini";
import { ENCRYPTED_FORMAT, outerManifestSchema, type OuterManifest } from "./encryption.ts";
import { Failure } from "./failure.ts";
import { commitSchema, labelled, MEMORY_NAME } from "./names.ts";
import { AGENT_BRANCHES, onBranch, withoutCredentials } from "./remote-url.ts";
import { parseJson } from "./text.ts";

export const MANIFEST_PATH = ".memkeep/manifest.json";
/** Format 1 had all of it in one file, and format 2 is the outside of an encrypted backup. */
const MANIFEST_FORMAT = 3;

export const machinePathOf = ({ id }: { id: string }) => `.memkeep/machines/${id}.json`;

const patterns = z._default(z.array(z.string()), []);

export const trackerFolderSchema = z
  .string()
  .check(
    z.regex(/^(?!memory(-|$))[a-z0-9][\w-]{0,63}$/i, "must be a plain folder name, not memory"),
  );

const sourceSchema = z.object({
  kind: z.enum(["tracker", "memory"]),
  /** Of a further memory folder. */
  name: z.optional(z.string().check(z.regex(MEMORY_NAME))),
  /** Where it lived, `~` for the home folder. A suggestion: never a target of `restore`. */
  path: z.string(),
  /** Set for an agent tool's own folder, of which only a part is taken. */
  policy: z.optional(z.literal("setup")),
  /** Set for a source that is one file, not a folder. */
  file: z.optional(z.boolean()),
  /** The tool that a setting pointed at this folder, where the path does not show whose it is. */
  readBy: z.optional(z.string()),
  /** Of a tracker folder after the first: the paths in the repo that are its own. */
  share: z.optional(z.array(z.string())),
  /** Set while it has never had a file to back up. */
  waiting: z.optional(z.boolean()),
  /** Set, beside `waiting`, while it is empty and the owner has accepted that. */
  emptied: z.optional(z.boolean()),
  /** Of a shared agent: set where the project's own git tracks any of its files. */
  tracked: z.optional(z.boolean()),
  /** The folders, by their paths in the repo, that are followed links. */
  links: z.optional(z.array(z.string())),
  /** Of a set-up: the followed links that lead to another path of the repo. */
  aliases: z.optional(z.array(z.object({ path: z.string(), to: z.string() }))),
});

/** Patterns are in .gitignore's syntax, and match paths as the backup repo has them. */
const rulesSchema = z.object({
  include: patterns,
  exclude: patterns,
  /** Links that leave their source, and whose targets are backed up in their place. */
  follow: patterns,
  /** False alarms of the secret guard. */
  allowed: z._default(z.array(z.object({ path: z.string(), fingerprint: z.string() })), []),
});

/**
 * The agent's file and its writer's, read as one. It holds nothing that changes from run to run, so
 * that an idle agent makes no commits.
 */
const manifestSchema = z.object({
  agent: labelled,
  /** The machine that wrote it. Unless the agent is shared, no other may write. */
  machine: labelled,
  project: z.optional(z.string()),
  /** The root of the code repo, where the project is a folder inside it. */
  checkout: z.optional(z.string()),
  /** Set where the sources are the agent tools' own folders. `skipped` are settings with a credential. */
  setup: z.optional(z.object({ skipped: z.array(z.string()) })),
  /** Of a set-up: each spelling of the home folder, which its hooks and scripts may name. */
  homes: z.optional(z.array(z.string())),
  sources: z._default(z.array(sourceSchema), []),
  /** Where the tracker's files are, if not at the top. */
  trackerFolder: z.optional(trackerFolderSchema),
  rules: rulesSchema,
  intervalMinutes: z.optional(z.int()),
  /** Paths in the repo. Without them, readers guess from the file names. */
  board: z.optional(z.string()),
  log: z.optional(z.string()),
  /** The URL of the repo whose pull requests and issues the notes speak of. */
  codeRepo: z.optional(z.string()),
  /** Notes that hold status by design, and notes to sweep although they look like that. */
  sweep: z._default(z.object({ exempt: patterns, include: patterns }), { exempt: [], include: [] }),
  /** Set inside an encrypted backup. The keys are public, and only ever shown: config alone says who gets the next backup. */
  encryption: z.optional(
    z.object({
      agentKey: z.optional(z.string()),
      recoveryKeys: z.array(z.string()),
      dashboardKey: z.optional(z.string()),
      hasSecretGuard: z.boolean(),
      mayReview: z.boolean(),
    }),
  ),
  /** What the commit lacks or has in an old version, for a restore to name. `more` counts the rest. */
  held: z.optional(
    z.object({ files: z.array(z.object({ path: z.string(), reason: z.string() })), more: z.int() }),
  ),
  /** Files and folders that are kept out of the backup for an encrypted one, and were not deleted. */
  withheld: z.optional(z.array(z.string())),
  /** Hashes of the places that the machine's owner has left out, for the next machine to leave out too. */
  leftOut: z.optional(z.array(z.string())),
  /** The remote that the agent has moved to. No run or restore goes on from this one. */
  movedTo: z.optional(z.string()),
  /** That move only changed its place. Any other was from plain to encrypted. */
  isMovedOut: z.optional(z.boolean()),
  /** Set by `remove`, so that a restore of its machine does not start it again. */
  isRemoved: z.optional(z.boolean()),
  /** While a loss is open, the commits that have the lost text. */
  lastGood: z.optional(z.array(commitSchema)),
  /** The record of purges: how many there were, and the files that have their marks. */
  purges: z.optional(z.int()),
  purgedPaths: z.optional(z.array(z.string())),
});

export type Manifest = z.infer<typeof manifestSchema>;
export type ManifestSource = z.infer<typeof sourceSchema>;
export type PurgeRecord = Pick<Manifest, "purges" | "purgedPaths">;
export type Rules = z.infer<typeof rulesSchema>;

/** Null for text that is not the clear manifest of an encrypted backup. */
export function parseOuterManifest(text: string): OuterManifest | null {
  return outerManifestSchema.safeParse(parseJson(text)).data ?? null;
}

/** On the default branch of a common repo, which is no agent's. */
export const COMMON_MANIFEST = { format: MANIFEST_FORMAT, common: true };

export const isCommonManifest = (text: string) =>
  z.object({ common: z.literal(true) }).safeParse(parseJson(text)).success;

/** Nothing goes on from the place that an agent has left, whatever the flags say. */
export function refuseMoved(manifest: Manifest | null): Manifest | null {
  if (manifest?.movedTo === undefined) return manifest;
  const path = withoutCredentials(manifest.movedTo);
  const [code, place] = manifest.isMovedOut
    ? (["agent-moved-out", path] as const)
    : (["agent-moved", `the encrypted repo ${path}, and this plain one is outdated`] as const);
  const message = `"${manifest.agent.name}" has moved to ${place}. Nothing was pushed or restored.`;
  throw new Failure(code, { message, path });
}

/** Throws rather than let the manifest of an encrypted backup, a common repo or a later release be misread. */
export function refuseUnknownManifest(text: string): number {
  if (isCommonManifest(text)) {
    throw new Failure("other-agent", {
      message: "That repo has a branch for each agent, and none was named. Nothing was changed.",
      remedy: `Name it after the repo's address, as in '${onBranch("URL", `${AGENT_BRANCHES}NAME`)}'.`,
    });
  }
  const format = z.object({ format: z.number() }).safeParse(parseJson(text)).data?.format ?? 0;
  if (format <= MANIFEST_FORMAT && format !== ENCRYPTED_FORMAT) return format;
  if (parseOuterManifest(text)) {
    throw new Failure("remote-encrypted", {
      message:
        "The backup is encrypted, and this agent is not set up for that. Nothing was pushed.",
    });
  }
  throw new Failure("format-too-new", {
    message: `The backup is in format ${format}, and this memkeep knows plain backups of formats 1 and ${MANIFEST_FORMAT}, and encrypted ones of format ${ENCRYPTED_FORMAT}. The backup is untouched.`,
  });
}

/** What holds for one machine only. All else is the agent's. */
const OF_MACHINE = {
  project: true,
  checkout: true,
  setup: true,
  homes: true,
  sources: true,
  held: true,
  leftOut: true,
  lastGood: true,
} as const;

/** Format 1 marked a set-up only as a whole. */
function withPolicies(manifest: Manifest): Manifest {
  if (!manifest.setup) return manifest;
  return { ...manifest, sources: manifest.sources.map((each) => ({ ...each, policy: "setup" })) };
}

/** A machine's own file. One that is missing or damaged names no source. */
export function parseMachinePart(file: Buffer | string | null) {
  const schema = z.pick(manifestSchema, OF_MACHINE);
  return schema.safeParse(parseJson(file?.toString() ?? "")).data ?? schema.parse({});
}

/** Null where there is no manifest, or a damaged one. `read` gives a file of the repo. The machine is by default its writer. */
export async function loadManifest(
  read: (path: string) => Promise<string | null>,
  machine?: { id: string },
): Promise<Manifest | null> {
  const text = (await read(MANIFEST_PATH)) ?? "";
  const format = refuseUnknownManifest(text);
  const manifest = manifestSchema.safeParse(parseJson(text)).data;
  if (!manifest || format !== MANIFEST_FORMAT) return manifest ? withPolicies(manifest) : null;
  const ofMachine = parseMachinePart(await read(machinePathOf(machine ?? manifest.machine)));
  return withPolicies({ ...manifest, ...ofMachine });
}

export const formatJson = (value: object) => `${JSON.stringify(value, null, 2)}\n`;

/** The text of each file, by its path. */
export function formatManifestFiles(manifest: Manifest): Record<string, string> {
  const part = (isOfMachine: boolean) =>
    Object.fromEntries(
      Object.entries(manifest).filter(([key]) => key in OF_MACHINE === isOfMachine),
    );
  return {
    [MANIFEST_PATH]: formatJson({ format: MANIFEST_FORMAT, ...part(false) }),
    [machinePathOf(manifest.machine)]: formatJson(part(true)),
  };
}

/** It marks the commits that a machine made. */
export const COMMITTER_DOMAIN = "@memkeep.invalid";
export const committerEmail = (machine: { id: string }) => machine.id + COMMITTER_DOMAIN;
