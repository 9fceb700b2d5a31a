/** What the agent knows, as its newest snapshot has it. */
import { plural, printable } from "memkeep/protocol/text";
import { type Backup, describeNotes, listNotes } from "../../_features/history/index.ts";
import { readWholeMorning } from "../../_features/morning/index.ts";
import { readOpenClaims } from "../../_features/sweep/index.ts";
import { agentPath, filePath } from "../../_ui/addresses.ts";
import { Badge } from "../../_ui/badge.tsx";
import { Link } from "../../_ui/link.tsx";
import { pagedList } from "../../_ui/pager.tsx";
import type { Query } from "../../_ui/query.ts";
import { Card, CardSection, Section } from "../../_ui/section.tsx";
import { cutToFit } from "../../_ui/text.ts";
import { BoardItems } from "../board-items.tsx";
import { GapRemark, orUnread } from "../gaps.tsx";
import type { AgentProps } from "./find-agent.ts";
import { CHANGE_LOOKS } from "./history/change-looks.ts";

const SHOWN = { notes: 15, items: 8, claims: 5 };

type Props = AgentProps & { backup: Backup; query: Query };

export async function Knowledge({ agent, backup, query, now }: Props) {
  const { reading, notes: learned } = await readWholeMorning(agent, now);
  const changes = new Map(learned.map(({ path, change }) => [path, CHANGE_LOOKS[change]]));
  const all = listNotes(backup).sort(
    (a, b) => Number(changes.has(b.path)) - Number(changes.has(a.path)),
  );
  const [files, notesPager] = pagedList("notes", all, SHOWN.notes, agentPath(agent), query);
  const notes = (await orUnread(agent, describeNotes(backup, files))) ?? [];
  const cut = cutToFit(
    notes.map(({ description }) => description),
    SHOWN.notes * 200,
  );
  const board = reading?.tracker.board;
  const [items, itemsPager] = pagedList(
    "items",
    board?.items ?? [],
    SHOWN.items,
    agentPath(agent),
    query,
  );
  return (
    <>
      <Section
        id="notes"
        title="Notes"
        actions={<span className="text-muted">{plural(all.length, "note")} in the backup</span>}
      >
        <GapRemark agent={agent} />
        {notes.length > 0 && (
          <Card flush>
            {notes.map(({ path, description }) => {
              const change = changes.get(path);
              return (
                <div key={path} className="px-4 py-2 wrap-anywhere">
                  <Link
                    href={filePath(agent, backup.commit, path)}
                    className="mr-2 font-medium hover:underline"
                  >
                    <code>{printable(path.replace(/^memory\//, ""))}</code>
                  </Link>
                  {change && (
                    <Badge tone={change.tone} icon={change.icon}>
                      {change.label} today
                    </Badge>
                  )}
                  <p className="text-muted">{printable(cut(description))}</p>
                </div>
              );
            })}
          </Card>
        )}
        {notesPager}
      </Section>
      {reading && (
        <Section id="items" title="Active on its board">
          <Card>
            {items.length > 0 && (
              <BoardItems agent={agent} reading={reading} items={items} now={now} />
            )}
            {board?.items.length === 0 && (
              <p className="text-muted">The board has no active items.</p>
            )}
            {!board && (
              <p className="text-muted">
                No board was read. {printable(reading.problem ?? reading.tracker.remarks.join(" "))}{" "}
                Name one with <code>board</code> in the agent’s config.
              </p>
            )}
          </Card>
          {itemsPager}
        </Section>
      )}
      <Claims agent={agent} />
    </>
  );
}

async function Claims({ agent }: Pick<Props, "agent">) {
  const { commit, claims } = await readOpenClaims(agent.id);
  const shown = claims.slice(0, SHOWN.claims);
  const cut = cutToFit(
    shown.map(({ text }) => text),
    SHOWN.claims * 300,
  );
  const sweep = (
    <Link href={`/sweep?agent=${agent.id}`} className="link text-muted">
      {claims.length > shown.length ? `All ${claims.length} in the sweep` : "See the sweep"}
    </Link>
  );
  return (
    <CardSection title="Status claims in its notes" actions={sweep}>
      {claims.length === 0 && (
        <p className="text-muted">
          {commit ? "The last sweep has none open." : "Its notes have not been swept."}
        </p>
      )}
      {commit && claims.length > 0 && (
        <ul className="linked-lines">
          {shown.map(({ id, file, line, text, proof }) => (
            <li key={id}>
              <a href={filePath(agent, commit, file, line)}>{printable(cut(text))}</a>
              {proof?.outcome === "false" ? (
                <Badge tone="red">No longer true</Badge>
              ) : (
                <small>{printable(file)}</small>
              )}
            </li>
          ))}
        </ul>
      )}
    </CardSection>
  );
}
