import fs from "node:fs";
import type { Command } from "commander";
import { listAgentFiles } from "../backup/read.ts";
import { exitCodeOf } from "../backup/run.ts";
import { attempt } from "../discovery/look.ts";
import { toFsPath, toRawPath, toTextPath } from "../git/repo-path.ts";
import { findHome } from "../machine/home.ts";
import { EXIT, type ExitCode } from "../protocol/codes.ts";
import { originalOf } from "../protocol/conflicts.ts";
import { shellCommand } from "../protocol/text.ts";
import type { SourceFile } from "../sources/listing.ts";
import { readOnce } from "../sources/read-once.ts";
import { printDifference } from "../terminal/changes-view.ts";
import { print } from "../terminal/output.ts";
import { backUpAndPrint } from "./backup.ts";
import { backUpFirst, isAgreed, localAgent } from "./change-sources.ts";

const read = (file: SourceFile | undefined) =>
  attempt(() => file && readOnce(file.location).bytes) ?? null;

async function run(name: string, flags: { yes?: boolean }): Promise<ExitCode> {
  const home = findHome();
  const { failure, notices, held } = await backUpFirst(home, name);
  if (failure) return EXIT.failed;
  const copies = notices.flatMap(({ code, path }) => (code === "conflict" && path) || []);
  if (copies.length === 0) print(["bold", name], " has no conflict.");
  const listed = listAgentFiles(localAgent(home, name)).flatMap(({ files }) => files);
  const files = new Map(listed.map((file) => [file.path, file]));
  let open = copies.length;
  for (const path of copies) {
    const [copy, original] = [files.get(toRawPath(path)), files.get(toRawPath(originalOf(path)))];
    // Only a copy that the backup has as it is may go.
    if (!copy || held.some((hold) => hold.path === path)) {
      const command = shellCommand("memkeep", "pull", name);
      print(`${path} is not here as the backup has it. Run: `, ["cyan", command]);
      continue;
    }
    print(
      ["bold", toTextPath(original?.location ?? copy.path)],
      ["dim", ` (-) and ${toTextPath(copy.location)} (+)`],
    );
    printDifference(read(original), read(copy));
    const question =
      "Is the file right as it is now? The copy is then deleted, and the history keeps it.";
    if (!(await isAgreed(question, flags))) continue;
    fs.rmSync(toFsPath(copy.location), { force: true });
    open -= 1;
  }
  if (open === copies.length) return open > 0 ? EXIT.partial : EXIT.ok;
  return exitCodeOf([await backUpAndPrint(home, name, { trigger: "manual" })]);
}

export function define(command: Command): void {
  command
    .description(
      "compare each conflict copy with its file, and delete the copies that are dealt with",
    )
    .argument("<agent>")
    .option("--yes", "keep each file as it is, and delete every copy")
    .action(
      async (name: string, flags: { yes?: boolean }) =>
        void (process.exitCode = await run(name, flags)),
    );
}
