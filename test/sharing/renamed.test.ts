import { expect, it } from "vitest";
import { newAgentConfig, type AgentConfig } from "../../agent-runner/src/config/config.ts";
import { withRulesFollowed } from "../../agent-runner/src/sources/renamed.ts";

function follow(pattern: string, from: Partial<AgentConfig>, to: Partial<AgentConfig>) {
  const bare = newAgentConfig("scout", "/repo.git");
  const config = { ...bare, rules: { ...bare.rules, exclude: [pattern] } };
  return withRulesFollowed({ ...config, ...from }, { ...config, ...to }).rules.exclude.slice(1);
}

it.each([
  ["/memory-sales/a.md", ["/memory-new/a.md"]],
  ["memory-sales/", ["memory-new/"]],
  ["!**/memory-sa*/a.md", ["!**/memory-new/a.md"]],
  ["/memory-*/a.md", []],
  ["/memory/a.md", []],
  ["a.md", []],
])("follows a renamed memory with %s", (pattern, added) => {
  const named = (name: string) => ({
    sources: [{ kind: "memory" as const, name, path: "/notes" }],
  });
  expect(follow(pattern, named("sales"), named("new"))).toEqual(added);
});

it.each([
  ["/a.md", undefined, "board", ["/board/a.md"]],
  ["a.md", undefined, "board", []],
  ["/board/a.md", "board", undefined, ["/a.md"]],
])("follows a tracker with %s from %s to %s", (pattern, from, to, added) => {
  const sources = [{ kind: "tracker" as const, path: "/tasks" }];
  expect(follow(pattern, { sources, trackerFolder: from }, { sources, trackerFolder: to })).toEqual(
    added,
  );
});
