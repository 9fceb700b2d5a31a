/** One agent's part of the morning report. */
import { plural, printable, printableLines } from "memkeep/protocol/text";
import { groupBy } from "memkeep/sweep/identity";
import type { ReactNode } from "react";
import type { AgentMorning } from "../_features/morning/index.ts";
import { filePath, historyPath, morningPath } from "../_ui/addresses.ts";
import { Badge, Remark } from "../_ui/badge.tsx";
import { Link } from "../_ui/link.tsx";
import { Card } from "../_ui/section.tsx";
import { cutToFit } from "../_ui/text.ts";
import { Time } from "../_ui/time.tsx";
import { CHANGE_LOOKS } from "../agents/[agent]/history/change-looks.ts";
import { BoardItems } from "../agents/board-items.tsx";

/** What a line may take of the page, on average. */
const LINE_BYTES = 150;

interface Props {
  morning: AgentMorning;
  /** What of it is on this page. */
  shown: Pick<AgentMorning, "notes" | "idle"> & { lines: AgentMorning["gain"]["lines"] };
  linesANote: number;
  /** On the agent's own page, a pager leads to the rest of each list. */
  pagers?: Record<keyof Props["shown"], ReactNode>;
  now: number;
}

function Part({ title, children }: { title: string; children: ReactNode }) {
  return (
    <div className="grid gap-x-6 gap-y-2 px-4 py-3 md:grid-cols-[10.5rem_minmax(0,1fr)]">
      <h3 className="leading-6 font-medium text-muted">{title}</h3>
      <div className="min-w-0 space-y-3 wrap-anywhere">{children}</div>
    </div>
  );
}

export function MorningCard({ morning, shown, linesANote, pagers, now }: Props) {
  const { agent, reading, notes, idle, gain, undated, isLogUndated } = morning;
  if (!reading) return null;
  const { board, log, remarks } = reading.tracker;
  const texts = [
    ...shown.notes.flatMap(({ lines }) => lines.slice(0, linesANote)),
    ...shown.lines.map(({ text }) => text),
  ];
  const cut = cutToFit(texts, Math.max(texts.length, 15) * LINE_BYTES);
  const quote = (lines: string[]) => (
    <blockquote className="quoted">{printableLines(lines.map(cut).join("\n"))}</blockquote>
  );
  const fileLink = (path: string, href = filePath(agent, reading.commit, path)) => (
    <Link href={href} className="link leading-6">
      <code>{printable(path)}</code>
    </Link>
  );
  const rest = (list: keyof typeof shown, total: number, what: string) =>
    pagers?.[list] ??
    (total > shown[list].length && (
      <Link href={morningPath(agent)} className="link block w-fit text-muted">
        See all {plural(total, what)}
      </Link>
    ));
  return (
    <Card flush>
      {remarks.map((remark) => (
        <div key={remark} className="px-4 py-3">
          <Remark tone="amber">{printable(remark)}</Remark>
        </div>
      ))}
      {notes.length > 0 && (
        <Part title="Learned">
          {shown.notes.map(({ path, change, at, lines: kept, newLines }) => {
            const { label, tone, icon } = CHANGE_LOOKS[change];
            const lines = kept.slice(0, linesANote);
            return (
              <div key={path} data-tone={tone} className="space-y-1">
                <p className="flex flex-wrap items-center gap-x-2">
                  <Badge tone={tone} icon={icon}>
                    {label}
                  </Badge>
                  {fileLink(path, change === "deleted" ? historyPath(agent, { path }) : undefined)}
                  <span className="text-xs text-muted">
                    <Time at={at} now={now} />
                    {newLines !== null &&
                      newLines > lines.length &&
                      `, ${plural(newLines, "new line")}`}
                    {newLines === 0 && change === "modified" && ", no new lines"}
                  </span>
                </p>
                {lines.length > 0 && quote(lines)}
              </div>
            );
          })}
          {rest("notes", notes.length, "note")}
        </Part>
      )}
      {log && (gain.total > 0 || isLogUndated) && (
        <Part title="Logged">
          {[...groupBy(shown.lines, ({ file }) => file ?? log.path)].map(([path, lines]) => (
            <div key={path} className="space-y-1">
              <p>{fileLink(path)}</p>
              {quote(lines.map(({ text }) => text))}
            </div>
          ))}
          {isLogUndated && (
            <p className="text-muted">
              Its first backup is less than a day old and gives no dates, so what was new then is
              not known.
            </p>
          )}
          {rest("lines", gain.total, "new line")}
        </Part>
      )}
      {board && idle.length + undated > 0 && (
        <Part title="Untouched for over a day">
          <BoardItems agent={agent} reading={reading} items={shown.idle} now={now} />
          {undated > 0 && (
            <p className="text-muted">
              The board was first backed up less than a day ago, so memkeep cannot know yet what is
              idle among {plural(undated, "active item")}.
            </p>
          )}
          {rest("idle", idle.length, "untouched item")}
        </Part>
      )}
    </Card>
  );
}
