/** Which tools call memkeep for an agent, from which settings file, and when they last did. */
import * as z from "zod/mini";
import type { Hooks, Tool } from "../discovery/tool.ts";
import { TOOLS } from "../discovery/tools.ts";
import type { Home } from "../machine/home.ts";
import { agentRecord } from "../machine/records.ts";

export type HookTool = Tool & { hooks: Hooks };

export const HOOK_TOOLS = TOOLS.filter((tool): tool is HookTool => tool.hooks !== undefined);

const recordSchema = z.object({ hooks: z.array(z.object({ tool: z.string(), file: z.string() })) });

export interface Hook {
  tool: HookTool;
  file: string;
}

const record = agentRecord("hooks", recordSchema);

export function hooksOf(home: Home, agent: string): Hook[] {
  const recorded = record(home, agent).read()?.hooks ?? [];
  return recorded.flatMap(({ tool: id, file }) =>
    HOOK_TOOLS.filter((tool) => tool.id === id).map((tool) => ({ tool, file })),
  );
}

export function writeHooksOf(home: Home, agent: string, hooks: Hook[]): void {
  record(home, agent).write({ hooks: hooks.map(({ tool, file }) => ({ tool: tool.id, file })) });
}

const calls = agentRecord("hookCalls", z.object({ calls: z.record(z.string(), z.string()) }));

/** When the tool last asked for a backup of the agent, as an ISO time. */
export function lastCallOf(home: Home, agent: string, tool: string): string | undefined {
  return calls(home, agent).read()?.calls[tool];
}

export function recordCalls(home: Home, agent: string, tools: string[], now: Date): void {
  const latest = Object.fromEntries(tools.map((tool) => [tool, now.toISOString()]));
  calls(home, agent).update((before) => ({ calls: { ...before?.calls, ...latest } }));
}
