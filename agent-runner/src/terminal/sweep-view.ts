import { plural } from "../protocol/text.ts";
import {
  describeSent,
  headlineOf,
  isFault,
  isStatusClaim,
  isWhole,
  type LocalFinding,
  type LocalSweep,
  type Sent,
  RULES,
  type SweepResult,
} from "../sweep/findings.ts";
import { print, printError, printTable, type Span } from "./output.ts";

/** A line a finding, which editors can follow; then why each rule fired, and the totals. */
export function printSweep(result: LocalSweep): void {
  for (const finding of result.findings) printFinding(finding);
  const rules = [...new Set(result.findings.map(({ rule }) => rule))].sort();
  if (rules.length > 0) {
    print();
    printTable(rules.map((rule) => [rule, ["dim", RULES[rule].explanation]]));
    print();
  }
  printGaps(result);
  printTotals(result);
}

/** Names the notes that were not read, not judged or not reviewed. */
export function printGaps({ unreadable, unjudged, unreviewed }: SweepResult): void {
  for (const { file, cause } of unreadable)
    printError(file, ": ", ["red", "could not be read"], `: ${cause}`);
  for (const { file, reason } of unjudged)
    printError(file, ": ", ["yellow", "not judged"], `: ${reason}`);
  for (const reason of new Set(unreviewed.map((note) => note.reason))) {
    const [first, ...others] = unreviewed.filter((note) => note.reason === reason);
    const more = others.length > 0 ? ` and ${plural(others.length, "other note")}` : "";
    printError(`${first?.file}${more}: `, ["yellow", "not reviewed"], `: ${reason}`);
  }
}

/** On standard error, which keeps a brief alone on standard output. */
export function printSent(sent: Sent, reviewed: number): void {
  printError(["dim", `A review judged ${plural(reviewed, "note")}. ${describeSent(sent)}`]);
}

export function printFinding(finding: LocalFinding): void {
  const { file, line, kind, rule, text, phrase, under } = finding;
  const place: Span[] = [["bold", `${file}:${line}`], ": "];
  if (!isStatusClaim(finding)) return print(...place, ["dim", `${kind}: ${text} [${rule}]`]);
  const byRules = under === undefined ? `"${phrase.text}"` : `under "${under}"`;
  const reason = finding.judge === "review" ? "by review" : byRules;
  print(
    ...place,
    ["magenta", kind],
    `: ${text.slice(0, phrase.start)}`,
    under === undefined && finding.judge === "rules" ? ["magenta", phrase.text] : phrase.text,
    text.slice(phrase.end),
    ["dim", ` [${rule}: ${reason}]`],
    finding.disproved ? ["red", " no longer true"] : "",
  );
}

function printTotals(result: LocalSweep): void {
  const { notes, reviewed, findings, exempt, unreadable, unjudged, unreviewed, dismissed } = result;
  const claims = findings.filter(isStatusClaim);
  // The headline counts the faults where there are no claims.
  const faults = findings.filter(isFault).length;
  const quieter = findings.length - (claims.length || faults);
  const asides = [
    quieter > 0 && plural(quieter, "quieter finding"),
    exempt.length > 0 && `${plural(exempt.length, "note")} exempt`,
    unreadable.length > 0 && `${unreadable.length} could not be read`,
    unjudged.length > 0 && `${unjudged.length} not judged`,
    unreviewed.length > 0 && `${unreviewed.length} not reviewed`,
    dismissed.length > 0 && `${dismissed.length} dismissed on the dashboard`,
  ].filter(Boolean);
  const aside = asides.length > 0 ? ` (${asides.join(", ")})` : "";
  const isClean = notes > 0 && faults === 0 && reviewed === notes && isWhole(result);
  print([claims.length > 0 ? "magenta" : isClean ? "green" : "yellow", headlineOf(result)], aside);
  if (claims.length > 0) {
    print(
      "`memkeep tidy` moves them to the board. Add --prompt for a brief that has the agent do it.",
    );
    print("To keep one, put <!-- memkeep-ignore --> on its line.");
  } else if (notes > 0 && reviewed + unreviewed.length === 0) {
    print(
      "The rules miss some status, and read only English. Add --review to have a model read the notes.",
    );
  }
}
