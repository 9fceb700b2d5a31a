/** `sweep` and `board` print what files say, so they read only what a backup would push. */
import type { AgentConfig } from "../config/config.ts";
import type { Home } from "../machine/home.ts";
import { readTraces } from "../machine/purged.ts";
import type { Hold, SourceFile } from "./listing.ts";
import { readSourceFile } from "./read-file.ts";
import { SkipRules } from "./skip-rules.ts";
import { holdForPurged, holdForSecret } from "./snapshot.ts";

export const guardsOf = (home: Home, config: AgentConfig) => ({
  allowed: config.rules.allowed,
  traces: readTraces(home, config),
});

export type Guards = ReturnType<typeof guardsOf>;

/** A path that is named has no config, so no credential is allowed in it, and every link is followed. */
export const PATH_GUARDS: Guards = { allowed: [], traces: [] };
export const pathRules = (include: string[]) =>
  new SkipRules({ include, exclude: [], follow: ["*"], allowed: [] });

/** Null for a file that has vanished. */
export async function readUnlessHeld(file: SourceFile, { allowed, traces }: Guards) {
  const content = await readSourceFile(file);
  if (content === null || "reason" in content) return content;
  return (
    (await holdForPurged(file.path, content.bytes, traces)) ??
    (await holdForSecret(file.path, content.bytes, allowed)) ??
    content
  );
}

export function describeHold({ reason, detail, line }: Hold): string {
  if (reason === "secret") return `the secret guard holds it${line ? `, for line ${line}` : ""}`;
  if (reason === "purged") return "it has text that was purged";
  if (reason === "outside-link") return "it is a link that the backup does not follow";
  if (detail === "EACCES") return "permission is denied";
  if (detail === "ELOOP") return "its links form a loop";
  return detail ?? `a backup holds it (${reason})`;
}
