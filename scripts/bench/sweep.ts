// How long the sweep takes on invented notes of about 2 KB, the size of a typical real one.
import { isStatusClaim } from "memkeep/sweep/findings";
import { type Note, sweepNotes } from "memkeep/sweep/sweep";

export interface SweepTiming {
  notes: number;
  bytes: number;
  claims: number;
  seconds: number;
}

function inventNote(number: number): Note {
  const lesson = (topic: string) => [
    `## The ${topic} of service ${number}`,
    "",
    `Give the ${topic} its own connection pool, and size that pool from \`config/${topic}.toml\`, since`,
    "a shared pool lets one slow query hold up every request. When the deploy is blocked, read the",
    "pool's log first — it names the query, and the **longest waiter** is nearly always the cause.",
    "",
    `**Why:** on 2026-03-02 the ${topic} took all ten connections, and the owner said "never again".`,
    `**How to apply:** check the pool's size before you add a worker. See [[${topic}-limits]].`,
    "",
  ];
  const status = ["## Next steps", "", `- Port exporter ${number}`, `- PR #${number} is open`, ""];
  const text = [
    `---\nname: service-${number}\ndescription: How its pools are sized\ntype: project\n---`,
    ...["importer", "scheduler", "mailer", "indexer"].flatMap(lesson),
    ...(number % 3 === 0 ? status : ["| Pool | Size |", "| --- | --- |", "| reads | 10 |"]),
  ].join("\n");
  return { path: `memory/service-${number}.md`, bytes: Buffer.from(text) };
}

export function benchSweep(counts = [1_000, 10_000]): SweepTiming[] {
  return counts.map((count) => {
    const notes = Array.from({ length: count }, (_, index) => inventNote(index + 1));
    const started = performance.now();
    const result = sweepNotes(notes);
    return {
      notes: result.notes,
      bytes: notes.reduce((sum, { bytes }) => sum + bytes.length, 0),
      claims: result.findings.filter(isStatusClaim).length,
      seconds: (performance.now() - started) / 1000,
    };
  });
}
