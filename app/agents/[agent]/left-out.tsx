/** What the last run found lost, held, worth a notice or skipped. */
import { isDeepStrictEqual } from "node:util";
import { makesRunPartial, type SkipReason } from "memkeep/protocol/codes";
import { HIDDEN_PATH } from "memkeep/protocol/encryption";
import { hasOpenLoss, listDropped } from "memkeep/protocol/gone";
import { remedyFor } from "memkeep/protocol/remedies";
import type { Report } from "memkeep/protocol/report";
import { plural, printable, printableLines, shellCommand } from "memkeep/protocol/text";
import type { FleetAgent } from "../../_features/fleet/index.ts";
import { readOldTexts } from "../../_features/history/index.ts";
import { filePath } from "../../_ui/addresses.ts";
import { Badge, Remark } from "../../_ui/badge.tsx";
import { Command, InlineCommand } from "../../_ui/command.tsx";
import { Disclosure } from "../../_ui/disclosure.tsx";
import { Link } from "../../_ui/link.tsx";
import { Remedy } from "../../_ui/remedy.tsx";
import { CardRow, CardSection } from "../../_ui/section.tsx";
import { Time } from "../../_ui/time.tsx";
import { orUnread } from "../gaps.tsx";

const SHOWN_AT_FIRST = 8;
const MOST_SHOWN = 12;

interface LastRunProps {
  agent: FleetAgent;
  report: Report;
}

export async function RecentlyLost({ agent, report, now }: LastRunProps & { now: number }) {
  const lost = (report.gone?.files ?? []).filter(({ level }) => level === "loss");
  const files = [...lost, ...listDropped(report, now)];
  const more = files.splice(MOST_SHOWN).length + (report.gone?.more ?? 0);
  const oldTexts = (await orUnread(agent, readOldTexts(agent.id, files))) ?? [];
  const only = (path: string) => (path === HIDDEN_PATH ? [] : [printable(`--only=${path}`)]);
  const restoreLost = (path: string) =>
    shellCommand("memkeep", "restore", agent.name, "--lost", ...only(path));
  const rows = files.map(({ path, level, commit, at }, index) => (
    <CardRow key={index}>
      <p className="flex flex-wrap items-center gap-x-2">
        <code className="wrap-anywhere">{printable(path)}</code>
        <Badge tone={level === "loss" ? "amber" : "zinc"}>
          {level === "loss" ? "lost" : level}
        </Badge>
        <span className="text-muted">
          <Time at={Math.min(now, Date.parse(at))} now={now} />
        </span>
        {oldTexts[index] && (
          <Link href={filePath(agent, commit, path)} className="link">
            Old text
          </Link>
        )}
      </p>
      {oldTexts[index]?.[0] && (
        <blockquote className="border-l-2 pl-3 font-mono text-[13px] leading-5 whitespace-pre-wrap text-muted">
          {printableLines(oldTexts[index].join("\n"))}
        </blockquote>
      )}
      <Command>
        {level === "loss"
          ? restoreLost(path)
          : (remedyFor("file-shrank", { agent: agent.name, path, commit }).command ?? "")}
      </Command>
    </CardRow>
  ));
  if (rows.length === 0) return null;
  const rest = rows.slice(SHOWN_AT_FIRST);
  const ofLoss = hasOpenLoss(report) ? "The command above brings back all that is lost. " : "";
  return (
    <CardSection
      title="Recently lost"
      description={`${ofLoss}Dropped text raises no alert, and is listed for 30 days. No command here replaces newer text.`}
      flush
    >
      {rows.slice(0, SHOWN_AT_FIRST)}
      {rest.length > 0 && (
        <Disclosure summary={plural(rest.length + more, "more file")} className="px-4 py-3">
          <div className="-mx-4">{rest}</div>
          {more > 0 && <p className="text-muted">The last {more} are in the history.</p>}
        </Disclosure>
      )}
    </CardSection>
  );
}

const SHOWN_WITH_REMEDY = 20;
const SHOWN_SKIPPED = 50;

const SKIPPED_AS = new Map<string, string>(
  Object.entries({
    "env-file": "an env file",
    "secret-name": "named like a secret",
    "key-file": "a key file",
    "login-store": "a store of logins",
    installed: "can be installed again",
    "side-file": "stored within its database",
    image: "an image",
    transcript: "a transcript",
    "git-folder": "git's own folder",
    litter: "editor or OS litter",
    "special-file": "not a plain file",
    "dangling-link": "a dangling link",
    "memkeep-home": "memkeep's own folder",
    excluded: "excluded by the config",
    encrypted: "belongs to an encrypted agent",
    "left-out": "left out by its owner",
    "not-setup": "no part of a set-up",
    uncovered: "unknown, and not decided on",
    "unwanted-link": "a link to what a set-up never takes",
  } satisfies Record<SkipReason, string>),
);

function More({ count }: { count: number }) {
  if (count <= 0) return null;
  return (
    <p className="px-4 py-3 text-muted">
      And {count.toLocaleString("en-US")} more. On its machine,{" "}
      <InlineCommand>memkeep backup --json</InlineCommand> lists them all.
    </p>
  );
}

/** These causes have sections of their own on the page. */
const isToldApart = (cause: string) =>
  ["loss", "file-shrank", "behind", "conflict"].includes(cause);

export function HeldFiles({ agent, report }: LastRunProps) {
  const { omitted } = report;
  const held = report.held.filter(({ reason }) => !isToldApart(reason));
  if (held.length === 0) return null;
  const total = held.length + (omitted?.held ?? 0);
  const shown = held.slice(0, SHOWN_WITH_REMEDY);
  const remedies = shown.map(({ path, reason }) => remedyFor(reason, { agent: agent.name, path }));
  return (
    <CardSection
      title={`${plural(total, "file")} held`}
      description="A guard stopped these. The backup keeps their last good version, where there is one."
      flush
    >
      {shown.map(({ path, reason, detail, line }, index) => {
        const remedy = remedies[index];
        const isSaidNext = isDeepStrictEqual(remedy, remedies[index + 1]);
        return (
          <CardRow key={index}>
            <p className="space-x-2">
              <code>{printable(line ? `${path}:${line}` : path)}</code>
              <Badge tone="amber">{printable(reason)}</Badge>
              {detail && <span className="text-muted">{printable(detail)}</span>}
            </p>
            {remedy && !isSaidNext && <Remedy {...remedy} machine={agent.machine?.name} />}
          </CardRow>
        );
      })}
      <More count={total - shown.length} />
    </CardSection>
  );
}

export function Notices({ agent, report }: LastRunProps) {
  const { omitted } = report;
  const notices = report.notices.filter(({ code }) => !isToldApart(code));
  if (notices.length === 0) return null;
  const shown = notices.slice(0, SHOWN_WITH_REMEDY);
  return (
    <CardSection title="Notices" description="From the last run." flush>
      {shown.map(({ code, message, path, commit }, index) => (
        <CardRow key={index}>
          <Remark tone={makesRunPartial(code) ? "amber" : "zinc"}>
            <span className="text-ink">{printable(message)}</span>
          </Remark>
          <Remedy
            {...remedyFor(code, { agent: agent.name, remote: agent.remote, path, commit })}
            machine={agent.machine?.name}
          />
        </CardRow>
      ))}
      <More count={notices.length + (omitted?.notices ?? 0) - shown.length} />
    </CardSection>
  );
}

export function SkippedFiles({ skipped, omitted }: Pick<Report, "skipped" | "omitted">) {
  const total = skipped.length + (omitted?.skipped ?? 0);
  if (total === 0) return null;
  const shown = skipped.slice(0, SHOWN_SKIPPED);
  return (
    <Disclosure summary={`${plural(total, "file")} skipped by rule`} className="px-4 py-3">
      <ul className="space-y-1 wrap-anywhere">
        {shown.map(({ path, reason }, index) => (
          <li key={index}>
            <code>{printable(path)}</code>{" "}
            <span className="text-muted">{SKIPPED_AS.get(reason) ?? printable(reason)}</span>
          </li>
        ))}
      </ul>
      <More count={total - shown.length} />
    </Disclosure>
  );
}
