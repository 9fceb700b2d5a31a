/** The commands that install what a restored set-up lists. A backup is not trusted, so each value is one quoted word. */
import { attempt } from "../discovery/look.ts";
import type { Step } from "../placement/plan.ts";
import { listOfStored, parseSetupName } from "../protocol/setup.ts";
import { decodeText, parseJson, shellCommand } from "../protocol/text.ts";
import { readOnce } from "../sources/read-once.ts";
import { describeTool } from "../tools/all.ts";

function commandsOf({ stored, location, site: { target } }: Step): string[] {
  const list = listOfStored(stored);
  const bytes = list && attempt(() => readOnce(location).bytes);
  if (!list || !bytes) return [];
  const { tool, account } = parseSetupName(target.source.name) ?? {};
  const [variable] = Object.keys(describeTool(tool)?.movedBy ?? {});
  const prefix = account ? ["env", `${variable}=${target.path}`] : [];
  return list.install(parseJson(decodeText(bytes))).flatMap(({ words, inFolder }) => {
    if (!words.every((word) => typeof word === "string")) return [];
    const command = shellCommand(...prefix, ...words);
    return typeof inFolder === "string"
      ? `(${shellCommand("cd", "--", inFolder)} && ${command})`
      : command;
  });
}

export function listInstallCommands(written: Step[]): string[] {
  const rank = ({ stored }: Step) => (listOfStored(stored)?.isFirst ? 0 : 1);
  return written.toSorted((a, b) => rank(a) - rank(b)).flatMap(commandsOf);
}
