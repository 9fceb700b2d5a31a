import type { Command } from "commander";
import { allowSecrets } from "../backup/allow.ts";
import { requireAgentName } from "../config/config.ts";
import { findHome } from "../machine/home.ts";
import { Failure } from "../protocol/failure.ts";
import { shellCommand } from "../protocol/text.ts";
import type { Secret } from "../secrets/scan.ts";
import { requireOwner } from "../setup/whole-plan.ts";
import { print } from "../terminal/output.ts";
import { askOne } from "../terminal/prompts.ts";

async function askFirst(path: string, secrets: Secret[]): Promise<void> {
  requireOwner("allow", {});
  for (const { line, kind } of secrets) print(`${path}:${line} `, ["dim", `(${kind})`]);
  const isAllowed = await askOne(
    "Push this as it is? A real credential would stay in the repo's history.",
    [
      { value: false, label: "No, keep holding it" },
      { value: true, label: "Yes, it is no credential" },
    ],
  );
  if (isAllowed) return;
  throw new Failure("cancelled", {
    message: `${path} is still held.`,
    remedy: "Take the credential out of the file, then back up again.",
  });
}

export function define(command: Command): void {
  command
    .description("clear a false alarm of the secret guard")
    .argument("<agent>")
    .argument("<path>", "the held file, as listed or as it is on disk")
    .option("--yes", "do not ask first; needed where there is no terminal")
    .action(async (agent: string, typed: string, { yes }: { yes?: boolean }) => {
      const confirm = yes ? () => Promise.resolve() : askFirst;
      const name = requireAgentName(agent);
      const { path, secrets } = await allowSecrets(findHome(), name, typed, confirm);
      if (secrets.length === 0) return print(`The secret guard holds nothing in ${path}.`);
      for (const { line, kind } of secrets)
        print(["green", "allowed"], ` ${path}:${line} `, ["dim", `(${kind})`]);
      const backUp = shellCommand("memkeep", "backup", agent);
      print("The next run backs it up. To run one now: ", ["cyan", backUp]);
    });
}
