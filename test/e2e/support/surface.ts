/** Everything that the dashboard answers to, found rather than listed, so that nothing new is missed. */
import fs from "node:fs";
import path from "node:path";

const ROOT = path.join(import.meta.dirname, "../../..");

/** Such as `/agents/[agent]`, from the path of its file within app/. */
function patternOf(file: string): string {
  const folders = file.split("/").slice(0, -1);
  return `/${folders.filter((name) => !name.startsWith("(")).join("/")}`;
}

function patternsOf(fileName: RegExp): string[] {
  const files = fs.readdirSync(path.join(ROOT, "app"), { recursive: true, encoding: "utf8" });
  return files
    .filter((file) => fileName.test(path.basename(file)))
    .map(patternOf)
    .sort();
}

export const PAGES = patternsOf(/^page\.[jt]sx?$/);
export const ROUTES = patternsOf(/^route\.[jt]sx?$/);

interface BuiltAction {
  exportedName: string;
  workers: Record<string, unknown>;
}

/** Each server action of the build, with a page that takes it. */
export function readActions() {
  const file = path.join(ROOT, "dist/web/.next/server/server-reference-manifest.json");
  const manifest: { node: Record<string, BuiltAction> } = JSON.parse(fs.readFileSync(file, "utf8"));
  return Object.entries(manifest.node).map(([id, { exportedName, workers }]) => ({
    id,
    name: exportedName,
    page: patternOf(Object.keys(workers)[0]!.replace(/^app\//, "")),
  }));
}

/** Fails on a segment that has no example, so that a new page cannot pass as "not found". */
export function fillIn(pattern: string, examples: Record<string, string>): string {
  return pattern.replace(/\[+\.*(\w+)\]+/g, (_segment, name: string) => {
    const example = examples[name];
    if (example === undefined) throw new Error(`Give the tests an example of [${name}].`);
    return example;
  });
}
