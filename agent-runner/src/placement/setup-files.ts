/** A set-up brings back nothing unwanted, and never switches settings on. */
import { joinPath, asRawPath } from "../git/repo-path.ts";
import { besideSettings, parseSetupName, roleInSetup } from "../protocol/setup.ts";
import { MARKDOWN } from "../sources/cited.ts";
import { formatOf } from "../sources/stored-settings.ts";
import type { LeftOut } from "./left-out.ts";
import type { Placed } from "./placement.ts";
import type { StoredSource } from "./stored-sources.ts";

export function keepToList({ sources, leftOut }: { sources: StoredSource[]; leftOut: LeftOut[] }) {
  const isListed = ({ kind, name, file }: StoredSource, path: string) =>
    kind === "memory" && !file && roleInSetup(name, path) !== null;
  const strays = sources.flatMap((source) =>
    source.entries
      .filter(({ path }) => !isListed(source, path))
      .map(({ stored }): LeftOut => ({ stored, reason: "not-setup" })),
  );
  return {
    sources: sources
      .filter(({ kind, name }) => kind === "memory" && parseSetupName(name))
      .map((source) => ({
        ...source,
        policy: "setup" as const,
        entries: source.entries.filter(({ path }) => isListed(source, path)),
      })),
    leftOut: [...leftOut, ...strays],
  };
}

/** Null for what goes in its own place. An unknown file may be run, so only Markdown ever replaces one. */
export function placeBeside(placed: Placed, commit: string, isTaken: boolean): Placed | null {
  const { name } = placed.site.target.source;
  const isInert = MARKDOWN.test(placed.path) || (!isTaken && !formatOf(placed.path));
  if (isInert && roleInSetup(name, placed.path) === "unknown") return null;
  const beside = besideSettings(name, placed.path, commit);
  if (beside === null) return null;
  const path = asRawPath(beside);
  return {
    ...placed,
    path,
    location: joinPath(placed.site.root, path),
    liveSetting: placed.location,
  };
}
