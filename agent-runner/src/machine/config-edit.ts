import fs from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { stringify } from "smol-toml";
import { parseConfigFile, type ConfigFile } from "./config-file.ts";

/** The lines of each `key = value` or table, with the comments above it, and the comments at the end. */
function splitIntoEntries(toml: string): { key: string; comments: string; body: string }[] {
  const entries = [{ key: "", comments: "", body: "" }];
  let comments = "";
  for (const line of toml.split(/(?<=\n)/)) {
    const current = entries.at(-1);
    const [, table, plain] = /^\s*(?:\[\[\s*(\w+)|"?(\w+)"?\s*=)/.exec(line) ?? [];
    const isInTable = current?.body.trimStart().startsWith("[[");
    const key = isInTable ? undefined : (table ?? plain);
    if (/^\s*(#|$)/.test(line)) {
      comments += line;
      continue;
    }
    if (key) entries.push({ key, comments, body: line });
    else if (current) current.body += comments + line;
    comments = "";
  }
  return [...entries, { key: "", comments, body: "" }];
}

/** Rewrites only the keys that change, so that the owner's comments and order survive. */
export function editConfigFile(file: string, wanted: ConfigFile): string {
  const fresh = stringify(wanted);
  try {
    const bytes = fs.readFileSync(file);
    const before = new Map(Object.entries(parseConfigFile(file, bytes)));
    const after = new Map(Object.entries(wanted).filter(([, value]) => value !== undefined));
    const render = (key: string) =>
      after.has(key) ? `${stringify({ [key]: after.get(key) }).trim()}\n` : "";
    const isSame = (key: string) =>
      isDeepStrictEqual([before.get(key)].flat(), [after.get(key)].flat());
    const kept = splitIntoEntries(
      `${bytes
        .toString("utf8")
        .replace(/^\ufeff|\r/g, "")
        .trimEnd()}\n`,
    ).map(
      ({ key, comments, body }) =>
        comments + (key === "allowed" ? "" : isSame(key) ? body : render(key)),
    );
    const added = [...after.keys()]
      .filter((key) => !before.has(key) && key !== "allowed")
      .map(render);
    const text = `${[...kept, ...added].join("").trimEnd()}\n${render("allowed").replace(/^\[/, "\n[")}`;
    const result = new Map(Object.entries(parseConfigFile(file, Buffer.from(text))));
    const flat = (map: Map<string, unknown>) =>
      new Map([...map].map(([key, value]) => [key, [value].flat()]));
    return isDeepStrictEqual(flat(result), flat(after)) ? text : fresh;
  } catch {
    return fresh;
  }
}
