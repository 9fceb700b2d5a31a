/** The `memkeep-dashboard` bin: arguments in, exit codes out. */
import { printableLines } from "memkeep/protocol/text";
import { isRefusal } from "../refusal.ts";
import { applySettings, parseSettings } from "../settings.ts";
import { start } from "./start.ts";

try {
  applySettings({ ...parseSettings(process.env), distDir: import.meta.dirname });
  await start();
} catch (error) {
  console.error(isRefusal(error) ? printableLines(error.message) : error);
  process.exit(1);
}
