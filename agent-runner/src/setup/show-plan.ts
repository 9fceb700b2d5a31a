import { previewBackup } from "../backup/preview.ts";
import { findConfig, readValidConfigs, type AgentConfig, type Source } from "../config/config.ts";
import { discoverFolders, warnOfFlags } from "../discovery/discover.ts";
import { recognise } from "../discovery/project-memory.ts";
import { findUncoveredTrackers } from "../discovery/trackers.ts";
import { isWithin } from "../git/repo-path.ts";
import { warning, type Check } from "../machine/check.ts";
import type { Home } from "../machine/home.ts";
import { realPath } from "../machine/paths.ts";
import { asFailure, Failure } from "../protocol/failure.ts";
import { printChecks } from "../terminal/check-view.ts";
import { printPreview } from "../terminal/preview-view.ts";
import { describeEncryption } from "./encryption.ts";

/** The usual remedies point to a config file, which a new agent does not have yet. */
const FLAG_REMEDIES: Partial<Record<string, string>> = {
  "source-missing": "Check the path.",
  "source-encrypted": "Add --encrypt, without --plain. Or leave that source out.",
  "source-clash":
    "Add --tracker-folder tracker, or leave one of the two out with --exclude PATTERN.",
  "too-many-files": "Name a narrower source, or add --exclude PATTERN.",
  "too-deep": "Leave the folder out with --exclude PATTERN.",
};

function remarksOn(home: Home, config: AgentConfig): Check[] {
  const caveats = config.sources.flatMap(({ path }) => {
    const caveat = recognise(path, config.project)?.caveat;
    return caveat ? warning("sources", `${path} may not restore.`, caveat) : [];
  });
  const flagged = discoverFolders([config])
    .filter(({ agent }) => agent !== null)
    .flatMap(({ path, flags }) => warnOfFlags("sources", path, flags));
  const dropped = (findConfig(home, config.name)?.sources ?? [])
    .filter(({ path }) => !config.sources.some((source) => source.path === path))
    .map(({ kind, path }) =>
      warning("sources", `${path} is no longer backed up.`, `To keep it, name it with --${kind}.`),
    );
  const boards = findUncoveredTrackers(config, readValidConfigs(home)).map((path) =>
    warning(
      "sources",
      `${path} looks like a tracker, and is left out.`,
      "To back it up, name it with --tracker.",
    ),
  );
  const overlaps = (a: Source, b: Source) => isWithin(realPath(a.path), realPath(b.path));
  const shared = readValidConfigs(home)
    .filter(({ name, encryption }) => config.encryption && !encryption && name !== config.name)
    .filter(({ sources }) =>
      sources.some(
        (a) => !a.policy && config.sources.some((b) => overlaps(a, b) || overlaps(b, a)),
      ),
    )
    .map(({ name }) => `"${name}" stops backing up the files that it shares with this agent.`)
    .map((message) => warning("encryption", message, "Its history still has them in the clear."));
  return [...caveats, ...flagged, ...dropped, ...boards, ...shared];
}

/** Prints what a first backup would take, skip and hold. Throws for sources that cannot work. */
export async function showPlan(home: Home, config: AgentConfig): Promise<void> {
  try {
    printPreview(config.name, await previewBackup(home, config));
  } catch (error) {
    const { code, message, path = "" } = asFailure(error);
    // A tool makes its folder with its first note, while any other missing path is likely a slip.
    const isAwaited =
      code === "source-missing" && config.project && recognise(path, config.project);
    const cause = message.replace(" The backup is untouched.", "");
    if (code !== "source-empty" && !isAwaited) {
      const remedy = FLAG_REMEDIES[code];
      throw remedy ? new Failure(code, { message: cause, remedy, cause: error }) : error;
    }
    printChecks([warning("sources", cause, "Backups fail until the agent has written a note.")]);
  }
  printChecks([...describeEncryption(home, config), ...remarksOn(home, config)]);
}
