/** Rules go by a file's path in the repo, so they must follow a source that is stored under a new name. */
import { posix } from "node:path";
import { newAgentConfig, type AgentConfig } from "../config/config.ts";
import { isWithin, toRawPath } from "../git/repo-path.ts";
import { memoryFolder } from "../protocol/layout.ts";
import { skipRulesOf } from "./skip-rules.ts";

function storedAt({ sources, trackerFolder = "" }: AgentConfig, path: string) {
  const source = sources.find((each) => isWithin(path, each.path));
  if (!source) return undefined;
  const folder = source.kind === "memory" ? memoryFolder(source.name) : trackerFolder;
  return [folder, posix.relative(source.path, path)].filter(Boolean).join("/");
}

function matchesFolder(glob: string, folder: string): boolean {
  const bare = newAgentConfig("", "");
  const rules = skipRulesOf({ ...bare, rules: { ...bare.rules, exclude: [`/${glob}/`] } });
  return rules.forFile(toRawPath(`${folder}/note.md`)) !== null;
}

/** What a pattern for the folder `from` is for the folder `to`. None if it names neither, or both. */
function follow(pattern: string, from: string, to: string): string[] {
  const [, not = "", lead = "", top = "", rest = ""] =
    /^(!?)(\*\*\/|\/?)([^/]*)(.*)$/s.exec(pattern) ?? [];
  const isAnchored = lead === "/" || (lead === "" && rest.length > 1);
  if (from === "") return isAnchored ? [`${not}${lead}${to}/${top}${rest}`] : [];
  if (!matchesFolder(top, from) || (to !== "" && matchesFolder(top, to))) return [];
  return [to === "" ? `${not}${rest.length > 1 ? rest : "/*"}` : `${not}${lead}${to}${rest}`];
}

/** Beside each rule of `before`, puts the same rule for the name that its source has in `after`. */
export function withRulesFollowed(before: AgentConfig, after: AgentConfig): AgentConfig {
  const renames = before.sources.flatMap(({ path }) => {
    const [from = "", to] = [storedAt(before, path), storedAt(after, path)];
    return to === undefined || to === from ? [] : { from, to };
  });
  const anew = (pattern: string) => renames.flatMap(({ from, to }) => follow(pattern, from, to));
  const both = (all: string[], own: string[]) => [
    ...new Set(all.flatMap((each) => [each, ...(own.includes(each) ? anew(each) : [])])),
  ];
  const { rules, sweep } = after;
  const allowed = before.rules.allowed.flatMap((each) =>
    anew(each.path).map((path) => ({ ...each, path })),
  );
  return {
    ...after,
    rules: {
      include: both(rules.include, before.rules.include),
      exclude: both(rules.exclude, before.rules.exclude),
      follow: both(rules.follow, before.rules.follow),
      allowed: [...rules.allowed, ...allowed],
    },
    sweep: {
      exempt: both(sweep.exempt, before.sweep.exempt),
      include: both(sweep.include, before.sweep.include),
    },
  };
}
