import type { Command } from "commander";
import { listSetAside } from "../backup/cache.ts";
import { exitCodeOf, mayForget } from "../backup/run.ts";
import { readConfig } from "../config/config.ts";
import { findHome } from "../machine/home.ts";
import { EXIT } from "../protocol/codes.ts";
import { readConnection } from "../reporting/dashboard.ts";
import { requireOwner } from "../setup/whole-plan.ts";
import { print } from "../terminal/output.ts";
import { printBothWays } from "../terminal/set-aside-view.ts";
import { backUpAndPrint } from "./backup.ts";

export function define(command: Command): void {
  command
    .description("erase the history that was set aside when the remote was rewound")
    .argument("<agent>")
    .option("--dry-run", "list what is set aside on this machine, and erase nothing")
    .option("--yes", "needed where there is no terminal")
    .action(async (agent: string, flags: { dryRun?: boolean; yes?: boolean }) => {
      const home = findHome();
      readConfig(home, agent);
      if (flags.dryRun) {
        const bundles = listSetAside(home, agent);
        if (bundles.length === 0) print("Nothing is set aside on this machine.");
        return bundles.forEach((bundle) => print(bundle));
      }
      requireOwner("forget", flags);
      // The run sees the latest rewind, and its report carries the word to the dashboard.
      const run = await backUpAndPrint(home, agent, { trigger: "manual", forget: true });
      if (!mayForget(run)) {
        const until = run.failure ? "a backup succeeds" : "the loss is restored or accepted";
        print(`Nothing was erased, because it may be the only copy until ${until}.`);
        if (!run.failure) printBothWays(agent);
        process.exitCode = EXIT.failed;
        return;
      }
      print("This machine now keeps no history that the remote has lost.");
      if (readConnection(home))
        print("The dashboard erases its copy when this run's report reaches it.");
      process.exitCode = exitCodeOf([run]);
    });
}
