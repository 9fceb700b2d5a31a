/** Whether a command has a model read the notes. A terminal is asked once, and its answer is kept. */
import fs from "node:fs";
import path from "node:path";
import * as z from "zod/mini";
import type { Home } from "../machine/home.ts";
import { recordIn } from "../machine/records.ts";
import { describeCommand } from "../reviewer/command.ts";
import { readReviewSettings } from "../reviewer/settings.ts";
import { print } from "../terminal/output.ts";

const TOOLS = ["claude", "codex"] as const;

const isInstalled = (tool: string) =>
  (process.env.PATH ?? "").split(":").some((dir) => fs.existsSync(path.join(dir || "/", tool)));

async function offer(tools: (typeof TOOLS)[number][]) {
  const { askOne } = await import("../terminal/prompts.ts");
  print("The rules miss two claims in five, and read only English. A model finds nearly all.");
  print(
    "Your memory notes would go to it under your own login, each time you sweep or tidy on a terminal.",
  );
  print("A note with a credential never goes, nor do an encrypted agent's without review = true.");
  return askOne<(typeof TOOLS)[number] | "no">("Have a model review the notes?", [
    { value: "no", label: "No, keep them on this machine", hint: "--review asks again" },
    ...tools.map((tool) => ({ value: tool, label: `Yes, send them to ${describeCommand(tool)}` })),
  ]);
}

/** Without --review, notes go only from a terminal, and never for a script or an agent. */
export async function chooseReview(
  home: Home,
  flags: Partial<Record<"review" | "json" | "prompt" | "yes", boolean>>,
) {
  const record = recordIn(home.stateDir, "reviewer", z.enum([...TOOLS, "no"]));
  if (flags.review === false) return void record.update((answer) => answer && "no");
  const isAttended = process.stdin.isTTY && process.stdout.isTTY && !flags.json && !flags.prompt;
  if (!flags.review && !isAttended) return undefined;
  const settings = readReviewSettings(process.env);
  const tools = settings.choice || !isAttended || flags.yes ? [] : TOOLS.filter(isInstalled);
  const isOpen = record.read() === null || (record.read() === "no" && flags.review);
  if (isOpen && tools.length > 0) record.write(await offer(tools));
  const command = TOOLS.find((tool) => tool === record.read());
  // The owner agreed to one tool. Notes go to a reviewer that the environment names only with --review.
  if (!flags.review && (settings.choice || !command)) return undefined;
  const choice = settings.choice ?? (command ? { command } : null);
  return (await import("./local-review.ts")).startReview(home, { ...settings, choice });
}
