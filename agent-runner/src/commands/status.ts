import type { Command } from "commander";

export function define(command: Command): void {
  command.action(() => {
    throw new Error("This command is not built yet.");
  });
}
