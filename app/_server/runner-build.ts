import { readFileSync } from "node:fs";
import path from "node:path";
import { settings } from "./settings.ts";

interface RunnerBuild {
  version: string;
  build: string;
}

let known: RunnerBuild | undefined;

/** Of the copy of the runner that this dashboard ships. */
export function readRunnerBuild(): RunnerBuild {
  const file = path.join(/* turbopackIgnore: true */ settings().distDir, "runner/build.json");
  return (known ??= JSON.parse(
    readFileSync(/* turbopackIgnore: true */ file, "utf8"),
  ) as RunnerBuild);
}
