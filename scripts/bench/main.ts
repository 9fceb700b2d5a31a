/** Usage: npm run bench [-- PART...]. The figures are recorded in docs/performance.md. */
import os from "node:os";
import { benchHook } from "./hook.ts";
import type { Figure } from "./measure.ts";
import { benchRunner } from "./runner.ts";

import { benchSweep } from "./sweep.ts";

const PARTS: Record<string, () => AsyncIterable<Figure> | Iterable<Figure>> = {
  runner: benchRunner,
  hook: benchHook,
  sweep: benchSweep,
};

const asked = process.argv.slice(2);
const unknown = asked.find((name) => !Object.hasOwn(PARTS, name));
if (unknown) {
  console.error(`There is no part "${unknown}". The parts are: ${Object.keys(PARTS).join(", ")}.`);
  process.exit(2);
}

const cpus = os.cpus();
console.log(
  `${cpus.length} cores of ${cpus[0]?.model}, ${Math.round(os.totalmem() / 2 ** 30)} GiB, Node ${process.version}`,
);
for (const [name, measure] of Object.entries(PARTS)) {
  if (asked.length > 0 && !asked.includes(name)) continue;
  console.log(`\n| ${name} | Measured | Target |\n| --- | --- | --- |`);
  for await (const { what, measured, target } of measure()) {
    console.log(
      `| ${what} | ${measured} | ${target ? `${target.text}${target.isMet ? "" : " (missed)"}` : ""} |`,
    );
  }
}
