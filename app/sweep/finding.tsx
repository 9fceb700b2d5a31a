import clsx from "clsx";
import { FileText, Sparkle } from "lucide-react";
import { printable } from "memkeep/protocol/text";
import { isStatusClaim, RULES } from "memkeep/sweep/findings";
import type { ReactNode } from "react";
import { type DetailedAgent, PROOF_LABELS, type SweptFinding } from "../_features/sweep/index.ts";
import { ActionButton } from "../_ui/action-form.tsx";
import { filePath } from "../_ui/addresses.ts";
import { Badge, Remark } from "../_ui/badge.tsx";
import { LineAge } from "../_ui/line-age.tsx";
import { CardRow } from "../_ui/section.tsx";
import { dismiss, mark } from "./actions.ts";

const PROOF_TONES = { false: "red", holds: "zinc", unchecked: "sky" } as const;

function ProofLine({
  proof: { outcome, evidence, url },
}: {
  proof: NonNullable<SweptFinding["proof"]>;
}) {
  return (
    <Remark tone={PROOF_TONES[outcome]}>
      <span className="font-medium">{PROOF_LABELS[outcome]}:</span>{" "}
      {url ? (
        <a href={url} rel="noreferrer" className="underline underline-offset-2">
          {evidence}
        </a>
      ) : (
        evidence
      )}
    </Remark>
  );
}

function Highlighted({ finding: { text, phrase, dismissed, judge } }: { finding: SweptFinding }) {
  const isMarked = !dismissed && judge === "rules" && phrase.end > phrase.start;
  return (
    <p data-tone="violet" className={clsx(dismissed && "text-muted line-through")}>
      {isMarked ? (
        <>
          {printable(text.slice(0, phrase.start))}
          <mark className="rounded-sm bg-tone-wash px-0.5 font-medium text-tone">
            {printable(text.slice(phrase.start, phrase.end))}
          </mark>
          {printable(text.slice(phrase.end))}
        </>
      ) : (
        printable(text)
      )}
    </p>
  );
}

export interface FindingContext {
  agent: DetailedAgent["agent"];
  /** The commit that was swept. */
  commit: string;
  /** Past weeks cannot be changed. */
  canDismiss: boolean;
  now: number;
}

function FindingRow({ finding, context }: { finding: SweptFinding; context: FindingContext }) {
  const { id, file, line, rule, under, proof, dismissed, marked } = finding;
  const { agent, commit, canDismiss, now } = context;
  const button = (verb: string, action: typeof mark, change: Record<string, string>) => (
    <ActionButton
      action={action}
      values={{ agentId: agent.id, findingId: id, ...change }}
      variant="quiet"
      aria-label={`${verb}: ${file}, line ${line}`}
    >
      {verb}
    </ActionButton>
  );
  // A watched repo has no runner to move a claim.
  const canMove = agent.evidence.kind === "runner" && isStatusClaim(finding) && !dismissed;
  const actions = canDismiss && (
    <>
      {canMove && button(marked ? "Unmark" : "Move to board", mark, { marked: String(!marked) })}
      {button(dismissed ? "Undo" : "Dismiss", dismiss, { dismissed: String(!dismissed) })}
    </>
  );
  return (
    <CardRow actions={actions}>
      <Highlighted finding={finding} />
      {proof && !dismissed && <ProofLine proof={proof} />}
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1 text-xs text-muted">
        {dismissed && <Badge tone="zinc">Dismissed</Badge>}
        {marked && !dismissed && <Badge tone="sky">Moves at the next tidy</Badge>}
        {finding.isNew && !dismissed && (
          <Badge tone="violet" icon={Sparkle}>
            New
          </Badge>
        )}
        {/* Not a Link, since the browser highlights the line in the address only after its own navigation. */}
        <a href={filePath(agent, commit, file, line)} className="link leading-6">
          Line {line}
        </a>
        <LineAge verb="written" age={finding} now={now} />
        {under && <span>under “{printable(under)}”</span>}
        {finding.judge === "review" && <span>found by the review</span>}
        <span>{RULES[rule].explanation}</span>
      </div>
    </CardRow>
  );
}

interface NoteFindingsProps {
  findings: SweptFinding[];
  context: FindingContext;
  /** The heading, and a button beside it. */
  children: ReactNode;
  action?: ReactNode;
}

export function NoteFindings({ findings, context, children, action }: NoteFindingsProps) {
  return (
    <div className="group divide-y">
      <div className="flex min-h-10 flex-wrap items-center gap-x-4 bg-subtle px-4 py-1 group-first:rounded-t-xl">
        <h3 className="flex min-w-0 grow basis-48 gap-1.5 font-mono text-[13px] wrap-anywhere">
          <FileText className="mt-0.5 text-muted" />
          <span>{children}</span>
        </h3>
        {action}
      </div>
      {findings.map((finding) => (
        <FindingRow key={finding.id} finding={finding} context={context} />
      ))}
    </div>
  );
}
