import { CircleDashed } from "lucide-react";
import { formatCount, plural, printable, shortCommit } from "memkeep/protocol/text";
import { DAY } from "memkeep/protocol/time";
import { isFault, isStatusClaim, sweepHeadline } from "memkeep/sweep/findings";
import type { ReactNode } from "react";
import {
  asides,
  byNote,
  describeSetbacks,
  type DetailedAgent,
  isClean,
  isListed,
  isUnderReview,
  isWholeSweep,
  judgedBy,
  promptOf,
  type SweepDetail,
  type SweepRow,
  type SweptFinding,
} from "../_features/sweep/index.ts";
import { ActionButton } from "../_ui/action-form.tsx";
import { agentPath } from "../_ui/addresses.ts";
import { Badge, Remark } from "../_ui/badge.tsx";
import { CopyButton } from "../_ui/copy-button.tsx";
import { Disclosure } from "../_ui/disclosure.tsx";
import { Link } from "../_ui/link.tsx";
import { Remedy } from "../_ui/remedy.tsx";
import { memkeep } from "../_ui/runner-commands.ts";
import { Card, Section } from "../_ui/section.tsx";
import { Time } from "../_ui/time.tsx";
import { GapReason } from "../agents/gaps.tsx";
import { dismissNote } from "./actions.ts";
import { type FindingContext, NoteFindings } from "./finding.tsx";

/** Which part of each of an agent's lists is shown, and the way to the rest. */
export type Excerpt = <Item>(items: Item[], label: string) => { items: Item[]; more: ReactNode };

interface ListProps {
  label: string;
  findings: SweptFinding[];
  context: FindingContext;
  excerpt: Excerpt;
}

/** Dismisses all of a note's claims, also those that this page has no room for. */
function DismissNote(props: { file: string; claims: SweptFinding[]; agentId: string }) {
  const { file, claims, agentId } = props;
  const isUndo = claims.every(({ dismissed }) => dismissed);
  const label = `${isUndo ? "Undo" : "Dismiss"} all ${formatCount(claims.length)}`;
  return (
    <ActionButton
      action={dismissNote}
      values={{ agentId, file, dismissed: String(!isUndo) }}
      variant="quiet"
      aria-label={`${label}: ${printable(file)}`}
    >
      {label}
    </ActionButton>
  );
}

function FindingList({ label, findings, context, excerpt }: ListProps) {
  const notes = new Map(byNote(findings));
  const actionFor = (file: string) => {
    const claims = (notes.get(file) ?? []).filter((one) => isStatusClaim(one) && isListed(one));
    return (
      context.canDismiss &&
      claims.length > 1 && <DismissNote file={file} claims={claims} agentId={context.agent.id} />
    );
  };
  const { items, more } = excerpt([...notes.values()].flat(), label);
  return (
    <>
      <Card flush>
        {byNote(items).map(([file, ofNote]) => (
          <NoteFindings key={file} findings={ofNote} context={context} action={actionFor(file)}>
            {printable(file)}
          </NoteFindings>
        ))}
      </Card>
      {more}
    </>
  );
}

function FoldedLines(props: { label: string; lines: string[]; excerpt: Excerpt }) {
  const { label, lines, excerpt } = props;
  if (lines.length === 0) return null;
  const { items, more } = excerpt(lines, label);
  return (
    <Disclosure summary={`${label} (${lines.length})`}>
      <ul className="space-y-1 pl-5 text-muted wrap-anywhere">
        {items.map((line, index) => (
          <li key={index}>{printable(line)}</li>
        ))}
      </ul>
      {more}
    </Disclosure>
  );
}

function Findings({
  swept,
  detail,
  ...list
}: { swept: DetailedAgent; detail: SweepDetail } & Pick<ListProps, "context" | "excerpt">) {
  const { excerpt } = list;
  const listed = detail.findings.filter(isListed);
  const claims = listed.filter(isStatusClaim);
  const faults = listed.filter(isFault);
  const quieter = listed.filter((one) => !isStatusClaim(one) && !isFault(one));
  const dismissed = detail.findings.filter((one) => !isListed(one));
  const folded = (label: string, findings: SweptFinding[]) =>
    findings.length > 0 && (
      <Disclosure summary={`${label} (${findings.length})`}>
        <FindingList label={label} findings={findings} {...list} />
      </Disclosure>
    );
  const sent = [...new Set(swept.prompts.flatMap(({ files }) => files))].sort();
  return (
    <>
      {claims.length > 0 && <FindingList label="Claims" findings={claims} {...list} />}
      {faults.length > 0 && <FindingList label="Index and paths" findings={faults} {...list} />}
      <div className="space-y-2 empty:hidden">
        {asides(detail).map(([label, lines]) => (
          <FoldedLines key={label} label={label} lines={lines} excerpt={excerpt} />
        ))}
        {folded("Quieter findings", quieter)}
        {folded("Dismissed", dismissed)}
        <FoldedLines label="Exempt notes" lines={detail.exempt} excerpt={excerpt} />
        <FoldedLines label="Sent to the model" lines={sent} excerpt={excerpt} />
      </div>
    </>
  );
}

function gapOf({ notes, oldMirror, unreadable, unreviewed }: SweepRow): string {
  if (oldMirror !== undefined) return "Old copy";
  if (unreviewed > 0) return "Not reviewed";
  if (unreadable > 0) return "Partly read";
  return notes > 0 ? "Partly judged" : "Not judged";
}

function Standing({ swept: { row, problem, detail } }: { swept: DetailedAgent }) {
  if (problem !== null) return <Badge tone="red">Could not be read</Badge>;
  if (!row || isUnderReview(row)) {
    return (
      <Badge tone="zinc" icon={CircleDashed}>
        {row ? "Under review" : "Not swept yet"}
      </Badge>
    );
  }
  if (!isWholeSweep(row)) return <Badge tone="amber">{gapOf(row)}</Badge>;
  const faults = detail?.findings.filter((one) => isFault(one) && !one.dismissed).length;
  if (faults) return <Badge tone="amber">{plural(faults, "fault")}</Badge>;
  if (isClean(row)) return <Badge tone="emerald">Clean</Badge>;
  const nothing = row.notes > 0 ? "The rules found nothing" : "No notes";
  return row.claims === 0 && <Badge tone="zinc">{nothing}</Badge>;
}

function Setbacks({ row, now }: { row: SweepRow; now: number }) {
  const { reviewProblem, reviewAt } = row;
  return (
    <>
      {describeSetbacks(row).map((line) => (
        <Remark key={line} tone="amber">
          {printable(line)}
        </Remark>
      ))}
      {reviewProblem !== null && (
        <Remark tone="amber">
          The rules’ findings stand where the review is missing: {printable(reviewProblem)}.
          {reviewAt !== null && reviewAt < now + 2 * DAY && (
            <>
              {" "}
              It is tried again <Time at={Math.max(reviewAt, now)} now={now} />.
            </>
          )}
        </Remark>
      )}
    </>
  );
}

interface AgentFindingsProps {
  swept: DetailedAgent;
  canDismiss: boolean;
  excerpt: Excerpt;
  now: number;
}

export function AgentFindings({ swept, canDismiss, excerpt, now }: AgentFindingsProps) {
  const { agent, row, detail, problem } = swept;
  const prompt = detail && promptOf(detail);
  const title = (
    <span className="flex flex-wrap items-center gap-2">
      <Link href={agentPath(agent)}>{agent.name}</Link>
      {agent.nameClash && <span className="font-normal text-muted">{agent.machine?.name}</span>}
      {!!row?.claims && <Badge tone="violet">{plural(row.claims, "claim")}</Badge>}
      <Standing swept={swept} />
    </span>
  );
  if (!row || !detail) {
    return (
      <Section
        title={title}
        description={!problem && "It is swept once its first backup is fetched."}
      >
        {problem && (
          <Remark tone="red">
            <GapReason agent={agent} reason={problem} />
          </Remark>
        )}
      </Section>
    );
  }
  const isUntidy =
    canDismiss &&
    agent.evidence.kind === "runner" &&
    detail.findings.some((one) => isListed(one) && (isStatusClaim(one) || isFault(one)));
  return (
    <Section
      title={title}
      description={
        <>
          {row.claims > 0 ? sweepHeadline(row) : plural(row.notes, "note")}. Swept{" "}
          <Time at={row.sweptAt} now={now} />, at <code>{shortCommit(row.commit)}</code>.{" "}
          {row.notes > 0 && judgedBy(row)}
        </>
      }
      actions={prompt && <CopyButton text={prompt} label="Copy clean-up prompt" />}
    >
      <Setbacks row={row} now={now} />
      {isUntidy && (
        <Remedy
          advice="Move claims to its board, and mend its index. It asks first."
          command={memkeep("tidy", agent.name)}
          machine={agent.machine?.name}
        />
      )}
      <Findings
        swept={swept}
        detail={detail}
        excerpt={excerpt}
        context={{ agent, commit: row.commit, canDismiss, now }}
      />
    </Section>
  );
}
