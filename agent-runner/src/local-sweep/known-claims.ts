/** Follows an agent's findings from one sweep on this machine to the next, and applies the dashboard's verdicts. */
import fs from "node:fs";
import * as z from "zod/mini";
import { attempt } from "../discovery/look.ts";
import { readState, writeState } from "../machine/files.ts";
import { knownFindingsPath, type Home } from "../machine/home.ts";
import type { ClaimVerdicts } from "../protocol/report.ts";
import { isStatusClaim, type LocalSweep, type SweepResult } from "../sweep/findings.ts";
import { disproofIds, follow } from "../sweep/identity.ts";

/** The dashboard knows a claim by the key that it had at the dashboard's last sweep. */
const MOST_KEYS = 10;

const knownSchema = z.object({
  /** What memory was like at that sweep. Null where that is unknown, and absent in release 0.1.0. */
  stamp: z.optional(z.nullable(z.string())),
  findings: z.array(
    z.object({
      id: z.string(),
      key: z.string(),
      formerKeys: z.array(z.string()),
      file: z.string(),
      kind: z.enum(["status", "undated", "index", "path"]),
      text: z.string(),
      judge: z.optional(z.string()),
      /** Set for a status claim that is not dismissed. */
      open: z.optional(z.object({ line: z.number(), disproved: z.optional(z.literal(true)) })),
    }),
  ),
});

export const readLastSweep = (home: Home, agent: string) =>
  readState(knownFindingsPath(home, agent), knownSchema);

export function followFindings(
  home: Home,
  agent: string,
  result: SweepResult,
  verdicts: ClaimVerdicts | null,
  stamp: string | null,
): LocalSweep {
  const known = readLastSweep(home, agent)?.findings ?? [];
  const [dismissed, disproved] = [new Set(verdicts?.dismissed), new Set(verdicts?.disproved)];
  const [marked, reviewed] = [new Set(verdicts?.marked), new Set(verdicts?.reviewed)];
  const swept: LocalSweep = { ...result, findings: [], dismissed: [] };
  const unseen = new Set(known);
  const isAmongDismissed = (keys: string[]) => keys.some((each) => dismissed.has(each));
  const followed = follow(
    known,
    result.findings,
    ({ file, open }) => !!open && !fs.existsSync(file),
  );

  const seen = followed.map(({ finding: { key, ...finding }, earlier }) => {
    if (earlier) unseen.delete(earlier);
    const keys = [...new Set([key, ...(earlier ? [earlier.key, ...earlier.formerKeys] : [])])];
    const isDisproved = disproofIds(key, finding).some((id) => disproved.has(id));
    const isDismissed = isAmongDismissed(keys);
    if (isDismissed) swept.dismissed.push(finding);
    else
      swept.findings.push({
        ...finding,
        ...(isDisproved && { disproved: true }),
        ...(marked.has(key) && { marked: true }),
        ...(reviewed.has(key) && { confirmed: true }),
      });
    const { id, file, kind, text, judge, line } = finding;
    const open =
      isStatusClaim(finding) && !isDismissed
        ? { line, disproved: isDisproved || undefined }
        : undefined;
    return { id, key, formerKeys: keys.slice(1, MOST_KEYS), file, kind, text, judge, open };
  });

  const passedOver = new Set([...result.unjudged, ...result.unreadable].map((note) => note.file));
  // A sweep by the rules alone must not forget what was dismissed of a review's claims.
  const kept = [...unseen].filter(
    ({ file, judge, key, formerKeys }) =>
      passedOver.has(file) || (judge === "review" && isAmongDismissed([key, ...formerKeys])),
  );
  const findings = [...seen, ...kept.map((finding) => ({ ...finding, open: undefined }))];
  // In an agent's sandbox the state folder can be read-only.
  attempt(() => writeState(knownFindingsPath(home, agent), { stamp, findings }));
  return swept;
}
