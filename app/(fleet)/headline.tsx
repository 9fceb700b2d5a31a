/** The top of the fleet page: its verdict, and what concerns the whole fleet. */
import { plural } from "memkeep/protocol/text";
import { spanInWords } from "memkeep/protocol/time";
import { describeChannels, expiryWarning } from "../_features/alerts/index.ts";
import { listGitHubTokens } from "../_features/checks/index.ts";
import {
  type Fleet,
  fleetWideTroubles,
  isTimerSilent,
  remedyOf,
  summariseFleet,
} from "../_features/fleet/index.ts";
import { readRunnerCopy } from "../_features/machines/index.ts";
import { Remark } from "../_ui/badge.tsx";
import { Banner } from "../_ui/banner.tsx";
import { ButtonLink } from "../_ui/button.tsx";
import { Link } from "../_ui/link.tsx";
import { withQuery } from "../_ui/query.ts";
import { STATE_LOOKS } from "../_ui/state-badge.tsx";
import { Time } from "../_ui/time.tsx";

interface HeadlineProps {
  fleet: Fleet;
  now: number;
}

/** Answers "is everything safe?". An empty fleet looks new, and is never green. */
export function Headline({ fleet, now }: HeadlineProps) {
  const { sentence, worst, counts } = summariseFleet(fleet.agents);
  const { tone, icon } = STATE_LOOKS[worst ?? "new"];
  const remotes = fleet.agents.some(({ evidence }) => evidence.check?.repo)
    ? "GitHub was"
    : "The remotes were";
  return (
    <Banner
      as="h1"
      tone={tone}
      icon={icon}
      title={sentence}
      aside={<StateCounts counts={counts} />}
    >
      {fleet.lastCheckedAt === null ? (
        <p>No remote has been checked yet.</p>
      ) : (
        <p>
          {remotes} last checked <Time at={fleet.lastCheckedAt} now={now} />.
        </p>
      )}
    </Banner>
  );
}

function StateCounts({ counts }: Pick<ReturnType<typeof summariseFleet>, "counts">) {
  return (
    <div className="flex max-w-xl flex-wrap gap-1.5 self-center empty:hidden">
      {counts.map(({ state, count }) => {
        const { tone, icon: Icon } = STATE_LOOKS[state];
        return (
          <Link key={state} href={withQuery("/", { state })} data-tone={tone} className="chip">
            <Icon className="size-3.5 text-tone" />
            {`${count.toLocaleString("en-US")} ${state}`}
          </Link>
        );
      })}
    </div>
  );
}

/** One banner for each cause that lies with GitHub or the dashboard, however many agents it hits. */
export function FleetWideBanners({ fleet }: Pick<HeadlineProps, "fleet">) {
  return fleetWideTroubles(fleet.agents).map(({ example, trouble, count }) => (
    <Banner
      key={trouble.reason}
      tone="sky"
      title={`${plural(count, "agent")} cannot be checked`}
      aside={
        trouble.cause !== "not-storing" && (
          <ButtonLink href="/settings#github">GitHub settings</ButtonLink>
        )
      }
    >
      <p>
        <span className="text-ink">{trouble.reason}</span> {remedyOf(example, trouble)?.advice}
      </p>
    </Banner>
  ));
}

async function findWarnings(fleet: Fleet, now: number) {
  const [tokens, channels] = [await listGitHubTokens(), await describeChannels()];
  const { release } = await readRunnerCopy();
  const failing = channels.filter(
    ({ lastAttempt }) => lastAttempt?.error ?? lastAttempt?.shortfall,
  ).length;
  const expiring = tokens.flatMap(
    ({ owner, expiresAt }) => (expiresAt && expiryWarning({ owner, expiresAt }, now)) || [],
  );
  const untimed = fleet.agents.filter(({ evidence }) => evidence.rows.some(isTimerSilent)).length;
  const outdated = fleet.machines.filter(
    ({ runnerBuild, revokedAt }) => revokedAt === null && runnerBuild !== release.build,
  ).length;
  return [
    ...expiring.map(({ alert }) => ({ text: alert.title, href: "/settings#github" })),
    untimed > 0 && {
      text: `${plural(untimed, "timer does", "timers do")} not fire`,
      href: "/machines",
    },
    outdated > 0 && {
      text: `${plural(outdated, "runner is", "runners are")} outdated`,
      href: "/machines",
    },
    failing > 0 && {
      text: `${plural(failing, "alert channel is", "alert channels are")} failing`,
      href: "/settings#alerts",
    },
    channels.length === 0 &&
      fleet.agents.length > 0 && { text: "No alert channel is set up", href: "/settings#alerts" },
    fleet.checksBehindMs !== null && {
      text: `Checks are ${spanInWords(fleet.checksBehindMs)} behind`,
      href: "/settings#github",
    },
  ].filter((warning) => warning !== false);
}

/** What changes no agent's state yet, and will if it is left. */
export async function Warnings({ fleet, now }: HeadlineProps) {
  const warnings = await findWarnings(fleet, now);
  if (warnings.length === 0) return null;
  return (
    <ul aria-label="Warnings" className="flex flex-wrap gap-x-6 gap-y-1.5 px-1">
      {warnings.map(({ text, href }) => (
        <li key={text}>
          <Remark tone="amber">
            <Link href={href} className="link decoration-tone-line">
              {text}
            </Link>
          </Remark>
        </li>
      ))}
    </ul>
  );
}
