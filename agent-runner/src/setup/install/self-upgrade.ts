import fs from "node:fs";
import path from "node:path";
import { writeAtomically } from "../../machine/files.ts";
import type { Home } from "../../machine/home.ts";
import { RUNNER } from "../../machine/identity.ts";
import { messageOf } from "../../protocol/failure.ts";
import type { ReportReply } from "../../protocol/report.ts";
import { printError } from "../../terminal/output.ts";

// The choice is kept in the state folder, because config gets synced, and each machine decides for itself whose code it runs.
const optInPath = (home: Home) => path.join(home.stateDir, "upgrade-automatically");

export function setUpgradesItself(home: Home, isWanted: boolean): void {
  if (isWanted) writeAtomically(optInPath(home), "");
  else fs.rmSync(optInPath(home), { force: true });
}

/** For the very end of a timer's run. It never throws, as the backup has its own outcome. */
export async function upgradeIfWanted(home: Home, offered: ReportReply["runner"]): Promise<void> {
  if (!offered || offered.build === RUNNER.build || !fs.existsSync(optInPath(home))) return;
  try {
    const { upgradeRunner } = await import("./upgrade.ts");
    await upgradeRunner(home);
  } catch (error) {
    printError(`The runner could not upgrade itself: ${messageOf(error)}`);
  }
}
