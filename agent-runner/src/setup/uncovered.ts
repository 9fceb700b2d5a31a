/** Asks about what a set-up neither takes nor skips. Each answer becomes a rule, so it asks once. */
import type { AgentConfig } from "../config/config.ts";
import { attempt } from "../discovery/look.ts";
import { toTextPath } from "../git/repo-path.ts";
import type { Home } from "../machine/home.ts";
import { hasSetup } from "../protocol/setup.ts";
import { literalPattern } from "../protocol/text.ts";
import { listSources, listUncovered } from "../sources/listing.ts";
import { skipRulesOf } from "../sources/skip-rules.ts";
import { askMany, canPrompt } from "../terminal/prompts.ts";

/** Returns the very same config if there is nothing to ask, or no terminal. */
export async function askAboutUncovered(home: Home, config: AgentConfig): Promise<AgentConfig> {
  if (!hasSetup(config)) return config;
  // The run itself tells why sources cannot be listed.
  const listings = canPrompt() && attempt(() => listSources(home, config, skipRulesOf(config)));
  const paths = listUncovered(listings || [])
    .map(toTextPath)
    .sort();
  if (paths.length === 0) return config;
  const wanted = await askMany(
    `memkeep does not know these. Tick those that ${config.name} should back up, but no login or history. The rest are excluded.`,
    paths.map((path) => ({ value: path, label: path })),
    { required: false },
  );
  const include = [...config.rules.include, ...wanted.map(literalPattern)];
  const exclude = [
    ...config.rules.exclude,
    ...paths.filter((path) => !wanted.includes(path)).map(literalPattern),
  ];
  return { ...config, rules: { ...config.rules, include, exclude } };
}
