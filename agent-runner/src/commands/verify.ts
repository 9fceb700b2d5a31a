import type { Command } from "commander";
import { isPartial } from "../backup/describe.ts";
import { readAgent } from "../backup/request.ts";
import { verifyBackup } from "../backup/verify.ts";
import { findHome } from "../machine/home.ts";
import { withAgentLock } from "../machine/lock.ts";
import { EXIT } from "../protocol/codes.ts";
import { Failure } from "../protocol/failure.ts";
import { plural, shellCommand, shortCommit } from "../protocol/text.ts";
import { print } from "../terminal/output.ts";
import { startProgress } from "../terminal/progress.ts";
import { OUTCOME_SPANS, printCapped, printContents } from "../terminal/run-view.ts";

export function define(command: Command): void {
  command
    .description("clone the remote afresh, and compare each byte with the sources")
    .argument("<agent>")
    .action(async (agent: string) => {
      const local = readAgent(findHome(), agent);
      const progress = startProgress();
      const result = await withAgentLock(local.home, agent, () =>
        verifyBackup(local, progress.show),
      ).finally(progress.clear);
      const { commit, equal, differences } = result;
      if (commit === null || differences.length > 0) {
        printCapped(differences, ({ path, problem }) => print(`  ${path}: `, ["red", problem]));
        throw new Failure("verify-mismatch", {
          message: commit
            ? `The backup and the sources differ in ${plural(differences.length, "file")}.`
            : "The remote is empty.",
          remedy: `Files that changed since the last run need a new one. Run: ${shellCommand("memkeep", "backup", agent)}`,
        });
      }
      const outcome = isPartial(result) ? "partial" : "verified";
      print(
        ["bold", agent],
        " ",
        OUTCOME_SPANS[outcome],
        `  a fresh clone of ${shortCommit(commit)} holds ${plural(equal, "file")}, byte for byte`,
      );
      printContents(agent, result);
      if (outcome === "partial") process.exitCode = EXIT.partial;
    });
}
