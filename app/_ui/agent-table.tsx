"use client";

// A client component, so that a page carries each row's few facts rather than its markup twice.

import { ScanSearch } from "lucide-react";
import type { Remedy as RemedyFacts } from "memkeep/protocol/remedies";
import { Badge } from "./badge.tsx";
import { Link } from "./link.tsx";
import { Remedy } from "./remedy.tsx";
import { type ShownState, StateBadge, STATE_LOOKS } from "./state-badge.tsx";
import { Strip, unpackCells } from "./strip.tsx";
import { Time } from "./time.tsx";

export interface AgentRow {
  href: string;
  name: string;
  /** Null for a repo that is watched by its URL. */
  machine: string | null;
  /** All of its machines, as a list. */
  machines: string;
  nameClash: boolean;
  state: ShownState;
  verifiedAt: number | null;
  /** From `packCells`. Null where no runner reports. */
  cells: string | null;
  /** In the last 24 hours. */
  changes: { summary: string } | "nothing" | "not known" | "not read";
  claims: { count: number; href: string } | "not swept" | "not all judged" | "unreadable";
  isProblem: boolean;
  /** The worst first, less those that a banner has already told. A conflict, which changes no state, is last. */
  troubles: {
    state: ShownState;
    /** Where its remedy is run, if that is not the row's machine. */
    machine?: string | undefined;
    reason: string;
    gitSaid?: string;
    remedy: RemedyFacts | null;
  }[];
}

export function AgentTable({ rows, now }: { rows: AgentRow[]; now: number }) {
  return (
    <table aria-label="Agents" className="agent-table">
      <thead>
        <tr>
          <th className="w-34">State</th>
          <th>Agent</th>
          <th className="w-32">Last verified</th>
          <th className="w-36 lg:w-68">Last 24 hours</th>
          <th className="lg:w-52">Changed today</th>
          <th className="w-26">Claims</th>
        </tr>
      </thead>
      {rows.map((row) => (
        <Row key={row.href} row={row} now={now} />
      ))}
    </table>
  );
}

function Row({ row, now }: { row: AgentRow; now: number }) {
  return (
    <tbody data-tone={row.isProblem ? STATE_LOOKS[row.state].tone : undefined}>
      <tr>
        <td>
          <StateBadge state={row.state} />
        </td>
        <th scope="row">
          <Link href={row.href} className="font-medium hover:underline">
            {row.name}
          </Link>{" "}
          {row.nameClash && <Badge tone="amber">Name clash</Badge>}
          <div className="text-xs text-muted">{row.machines || "by URL alone"}</div>
        </th>
        <td>
          {row.verifiedAt !== null && <Time at={row.verifiedAt} now={now} />}
          {row.verifiedAt === null && (
            <span className="text-muted">{row.cells ? "never" : "only watched"}</span>
          )}
        </td>
        <td>
          {row.cells ? (
            <Strip cells={unpackCells(row.cells)} />
          ) : (
            <span className="text-muted">no runner</span>
          )}
        </td>
        <td>
          {typeof row.changes === "string" ? (
            row.changes
          ) : (
            <Link href={row.href.replace("/agents/", "/morning/")}>{row.changes.summary}</Link>
          )}
        </td>
        <td>
          <Claims claims={row.claims} />
        </td>
      </tr>
      {row.troubles.map(({ state, machine, reason, gitSaid, remedy }, index) => (
        <tr key={index} className="cause">
          <td>{(index > 0 || state !== row.state) && <StateBadge state={state} />}</td>
          <td colSpan={5}>
            <p className="md:line-clamp-2">
              {reason} {gitSaid && <code className="ml-1 text-xs text-muted">{gitSaid}</code>}
            </p>
            {remedy && <Remedy {...remedy} machine={machine ?? row.machine} />}
          </td>
        </tr>
      ))}
    </tbody>
  );
}

function Claims({ claims }: Pick<AgentRow, "claims">) {
  if (typeof claims === "string") return <span className="text-muted">{claims}</span>;
  if (claims.count === 0) return <span className="text-muted">none found</span>;
  return (
    <Link href={claims.href}>
      <Badge tone="violet" icon={ScanSearch}>
        {claims.count} <span className="md:sr-only">{claims.count === 1 ? "claim" : "claims"}</span>
      </Badge>
    </Link>
  );
}
