import { plural } from "../protocol/text.ts";
import { type Finding, isStatusClaim, RULES, type SweepResult } from "../sweep/findings.ts";
import { print, printError, printTable, type Span } from "./output.ts";

/** A line a finding, which editors can follow; then why each rule fired, and the totals. */
export function printSweep(result: SweepResult): void {
  for (const finding of result.findings) printFinding(finding);
  const rules = [...new Set(result.findings.map(({ rule }) => rule))].sort();
  if (rules.length > 0) {
    print();
    printTable(rules.map((rule) => [rule, ["dim", RULES[rule].explanation]]));
    print();
  }
  printUnreadable(result.unreadable);
  printTotals(result);
}

export function printUnreadable(notes: SweepResult["unreadable"]): void {
  for (const { file, cause } of notes)
    printError(file, ": ", ["red", "could not be read"], `: ${cause}`);
}

function printFinding(finding: Finding): void {
  const { file, line, kind, rule, text, phrase, under } = finding;
  const place: Span[] = [["bold", `${file}:${line}`], ": "];
  if (!isStatusClaim(finding)) return print(...place, ["dim", `${kind}: ${text} [${rule}]`]);
  const reason = under === undefined ? `"${phrase.text}"` : `under "${under}"`;
  print(
    ...place,
    ["magenta", kind],
    `: ${text.slice(0, phrase.start)}`,
    under === undefined ? ["magenta", phrase.text] : phrase.text,
    text.slice(phrase.end),
    ["dim", ` [${rule}: ${reason}]`],
  );
}

function printTotals({ notes, findings, exempt, unreadable }: SweepResult): void {
  const claims = findings.filter(isStatusClaim);
  const affected = new Set(claims.map(({ file }) => file)).size;
  const quieter = findings.length - claims.length;
  const asides = [
    quieter > 0 && plural(quieter, "quieter finding"),
    exempt.length > 0 && `${plural(exempt.length, "note")} exempt`,
    unreadable.length > 0 && `${unreadable.length} could not be read`,
  ].filter(Boolean);
  const aside = asides.length > 0 ? ` (${asides.join(", ")})` : "";
  if (claims.length > 0) {
    const total = `${plural(claims.length, "status claim")} in ${affected.toLocaleString("en-US")} of ${plural(notes, "note")}`;
    print(["magenta", total], aside);
    print("Add --prompt for a brief that has the agent move them to its board.");
    print("To keep one, put <!-- memkeep-ignore --> on its line.");
  } else if (notes === 0) {
    print(["yellow", "No notes were swept"], aside);
  } else {
    print(
      [unreadable.length > 0 ? "yellow" : "green", `No status claims in ${plural(notes, "note")}`],
      aside,
    );
  }
}
