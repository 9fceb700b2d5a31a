import type { Run } from "../protocol/report.ts";
import { plural } from "../protocol/text.ts";
import { print } from "./output.ts";
import { printCapped, printContents } from "./run-view.ts";

interface Preview extends Pick<Run, "held" | "skipped" | "notices" | "sources"> {
  added: string[];
  modified: string[];
  deleted: string[];
  ignoreFiles: string[];
}

/** What the next backup would do. */
export function printPreview(agent: string, preview: Preview): void {
  for (const { kind, name, path, files } of preview.sources) {
    print(["bold", name === undefined ? kind : `${kind} ${name}`], ` ${path} `, [
      "dim",
      `(${plural(files, "file")})`,
    ]);
  }
  printCapped(preview.added, (path) => print("  ", ["green", "add"], ` ${path}`));
  printCapped(preview.modified, (path) => print("  ", ["cyan", "update"], ` ${path}`));
  printCapped(preview.deleted, (path) =>
    print("  ", ["red", "drop"], ` ${path} `, ["dim", "(history keeps it)"]),
  );
  printContents(agent, preview);
  printCapped(preview.ignoreFiles, (path) =>
    print(
      `  ${path} has no power over the backup. To leave files out, use \`exclude\` in the config.`,
    ),
  );
}
