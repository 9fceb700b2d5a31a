// Scores the status-claim detector, line by line, on a folder of labelled notes: see docs/sweep.md.
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { type Finding, isStatusClaim } from "memkeep/sweep/findings";
import { sweepNotes, type SweepOptions } from "memkeep/sweep/sweep";
import * as z from "zod/mini";

const USAGE = "Usage: npm run score-sweep -- FOLDER [--errors] [--tuning-only]";

const labelSchema = z.object({
  note: z.string(),
  repo: z.string(),
  claims: z.array(z.int()),
  unsure: z._default(z.array(z.int()), []),
});

type Label = z.infer<typeof labelSchema>;

interface Verdict {
  outcome: "found" | "false alarm" | "missed";
  place: string;
  text: string;
  finding: Finding | undefined;
}

function readLabels(folder: string): Label[] {
  const file = path.join(folder, "labels.jsonl");
  return fs
    .readFileSync(file, "utf8")
    .split("\n")
    .flatMap((line, index) => {
      try {
        return line.trim() === "" ? [] : labelSchema.parse(JSON.parse(line));
      } catch {
        throw new Error(`${file}:${index + 1} is not JSON with note, repo, claims and unsure.`);
      }
    });
}

const ownerOf = ({ repo }: Label) => repo.toLowerCase().replace(/\/.*/, "");

/** A third of the owners, chosen by a hash so that nobody picks them. */
function heldOutOwners(labels: Label[]): Set<string> {
  const hash = (owner: string) => createHash("sha256").update(owner).digest("hex");
  const owners = [...new Set(labels.map(ownerOf))].sort((a, b) => (hash(a) < hash(b) ? -1 : 1));
  return new Set(owners.slice(0, Math.round(owners.length / 3)));
}

function judge(folder: string, label: Label, options: SweepOptions): Verdict[] {
  const bytes = fs.readFileSync(path.join(folder, label.note));
  const claims = sweepNotes([{ path: label.note, bytes }], options).findings.filter(isStatusClaim);
  return bytes
    .toString("utf8")
    .split("\n")
    .flatMap((text, index): Verdict | [] => {
      const number = index + 1;
      if (text.trim() === "" || label.unsure.includes(number)) return [];
      const finding = claims.find(({ line, endLine }) => line <= number && number <= endLine);
      const isClaim = label.claims.includes(number);
      if (!finding && !isClaim) return [];
      const outcome = !finding ? "missed" : isClaim ? "found" : "false alarm";
      return { outcome, place: `${label.note}:${number}`, text: text.trim(), finding };
    });
}

function summary(labels: Label[], verdicts: Verdict[]) {
  const count = (outcome: Verdict["outcome"]) =>
    verdicts.filter((verdict) => verdict.outcome === outcome).length;
  const [found, falseAlarms, missed] = [count("found"), count("false alarm"), count("missed")];
  const share = (part: number, whole: number) => (whole ? Number((part / whole).toFixed(3)) : null);
  return {
    owners: new Set(labels.map(ownerOf)).size,
    notes: labels.length,
    found,
    "false alarms": falseAlarms,
    missed,
    precision: share(found, found + falseAlarms),
    recall: share(found, found + missed),
    F1: share(2 * found, 2 * found + falseAlarms + missed),
  };
}

function printErrors(verdicts: Verdict[]): void {
  for (const { outcome, place, text, finding } of verdicts) {
    if (outcome === "found") continue;
    const reason = finding ? ` [${finding.rule}: ${finding.under ?? finding.phrase.text}]` : "";
    console.log(`${outcome} ${place}${reason}\n    ${text.slice(0, 300)}`);
  }
}

function main(): void {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { errors: { type: "boolean" }, "tuning-only": { type: "boolean" } },
  });
  const [folder] = positionals;
  if (folder === undefined) throw new Error(USAGE);
  const labels = readLabels(folder);
  const heldOut = heldOutOwners(labels);
  const sets = {
    tuning: labels.filter((label) => !heldOut.has(ownerOf(label))),
    ...(!values["tuning-only"] && {
      "held out": labels.filter((label) => heldOut.has(ownerOf(label))),
    }),
  };
  const score = (set: Label[], options: SweepOptions) =>
    set.flatMap((label) => judge(folder, label, options));
  const everyNote = { include: ["*"] };
  // Errors are never shown for the held-out owners, so that no rule can be fitted to them.
  if (values.errors) printErrors(score(sets.tuning, everyNote));
  const rows = Object.entries(sets).flatMap(([name, set]) => [
    [name, summary(set, score(set, everyNote))],
    [`${name}, default exemptions`, summary(set, score(set, {}))],
  ]);
  console.table(Object.fromEntries(rows));
}

try {
  main();
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}
