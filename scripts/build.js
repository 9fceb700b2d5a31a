// Builds what is outdated: everything, or only the steps that are named.
import { ensureBuilt, STEP_NAMES } from "./build/ensure.js";

const names = process.argv.slice(2);
if (names.some((name) => !STEP_NAMES.includes(name))) {
  console.error(`Usage: npm run build [${STEP_NAMES.join("] [")}]`);
  process.exit(2);
}
await ensureBuilt(names.length > 0 ? names : STEP_NAMES);
