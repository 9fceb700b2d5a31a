/** How the dashboard reaches and opens backups: its GitHub tokens, its own key, and the repos that it only watches. */
import { plural, printable } from "memkeep/protocol/text";
import { spanInWords } from "memkeep/protocol/time";
import { expiryWarning } from "../_features/alerts/index.ts";
import {
  ANY_OWNER,
  dashboardKey,
  listGitHubTokens,
  locateRemote,
} from "../_features/checks/index.ts";
import { currentFleet, type FleetAgent } from "../_features/fleet/index.ts";
import { settings } from "../_server/settings.ts";
import { ActionButton, ActionForm, SubmitButton } from "../_ui/action-form.tsx";
import { agentPath } from "../_ui/addresses.ts";
import { Badge, Remark } from "../_ui/badge.tsx";
import { Command } from "../_ui/command.tsx";
import { Field } from "../_ui/field.tsx";
import { Link } from "../_ui/link.tsx";
import { CardRow, CardSection, Fact, Facts } from "../_ui/section.tsx";
import { StateBadge } from "../_ui/state-badge.tsx";
import { Time } from "../_ui/time.tsx";
import {
  removeGitHubTokenAction,
  saveGitHubTokenAction,
  watchRepoAction,
} from "./remote-actions.ts";

type Token = Awaited<ReturnType<typeof listGitHubTokens>>[number];

/** The fleet's repos on GitHub, each with why its last check failed. */
function reposOf(agents: FleetAgent[]) {
  return agents.flatMap(({ evidence, remote }) => {
    const place = locateRemote(remote ?? "", settings());
    if (place?.host !== "github") return [];
    const problem = evidence.check?.problem?.code;
    const isUnseen = problem === "repo-not-found" || problem === "repo-forbidden";
    const [name, seenAt] = [`${place.owner}/${place.name}`, evidence.check?.checkedAt ?? 0];
    return { owner: place.owner, name, problem, isUnseen, seenAt };
  });
}

type Repo = ReturnType<typeof reposOf>[number];

interface TokenProps {
  token: Token;
  /** Those that are checked with it. */
  repos: Repo[];
  now: number;
}

function listed(names: string[]): string {
  const rest = names.length - 5;
  const shown = rest > 1 ? [...names.slice(0, 5), `${rest} more`] : names;
  return printable(new Intl.ListFormat("en").format(shown));
}

export async function GitHubSection({ now }: { now: number }) {
  const [tokens, { agents, checksBehindMs }] = [await listGitHubTokens(), await currentFleet()];
  const owners = new Set(tokens.map(({ owner }) => owner));
  const tokenFor = (owner: string) => (owners.has(owner) ? owner : ANY_OWNER);
  const repos = reposOf(agents);
  const untokened = repos.filter(
    ({ owner, problem }) => problem === "no-token" && !owners.has(tokenFor(owner)),
  );
  const lacking = [...new Set(untokened.map(({ owner }) => owner))];
  return (
    <CardSection
      id="github"
      title="GitHub"
      description="The dashboard checks each repo for itself, with a token for the repo's owner. A fine-grained token with read-only access to the contents of the backup repos is enough."
      flush
    >
      {lacking.length > 0 && (
        <CardRow>
          <Remark tone="amber">
            No token for {listed(lacking)}, so those backups cannot be verified.
          </Remark>
        </CardRow>
      )}
      {checksBehindMs !== null && (
        <CardRow>
          <Remark tone="amber">
            Checks are {spanInWords(checksBehindMs)} behind. If that lasts, raise
            MEMKEEP_CHECK_SECONDS.
          </Remark>
        </CardRow>
      )}
      {tokens.map((token) => (
        <TokenRow
          key={token.owner}
          token={token}
          repos={repos.filter(({ owner }) => tokenFor(owner) === token.owner)}
          now={now}
        />
      ))}
      <CardRow>
        <ActionForm
          action={saveGitHubTokenAction}
          className="grid items-end gap-3 sm:grid-cols-[1fr_2fr_auto]"
        >
          <Field label="Owner" name="owner" placeholder="User or organisation" required />
          <Field
            label="GitHub token"
            name="token"
            type="password"
            placeholder="Adds one, or replaces the owner's"
            required
          />
          <SubmitButton className="w-fit">Save token</SubmitButton>
        </ActionForm>
      </CardRow>
    </CardSection>
  );
}

function TokenRow({ token, repos, now }: TokenProps) {
  const unseen = repos.filter(({ isUnseen }) => isUnseen).map(({ name }) => name);
  const { owner, problemMessage, expiresAt } = token;
  const remove = owner !== ANY_OWNER && (
    <ActionButton
      action={removeGitHubTokenAction}
      values={{ owner }}

      confirm={`Remove the token for ${owner}?`}
      aria-label={`Remove the token for ${owner}`}
    >
      Remove
    </ActionButton>
  );
  return (
    <CardRow actions={remove}>
      <p className="space-x-2">
        <span className="font-medium">{owner === ANY_OWNER ? "Default token" : owner}</span>
        <Standing token={token} repos={repos} now={now} />
        {owner === ANY_OWNER && <span className="text-muted">set by MEMKEEP_GITHUB_TOKEN</span>}
      </p>
      <Usage token={token} now={now} />
      {problemMessage && <Remark tone="red">{printable(problemMessage)}</Remark>}
      {unseen.length > 0 && <Remark tone="amber">It cannot see {listed(unseen)}.</Remark>}
      {expiresAt !== null && expiryWarning({ owner, expiresAt }, now) && (
        <Remark tone="amber">
          Replace it soon. Once it expires, its backups cannot be verified.
        </Remark>
      )}
    </CardRow>
  );
}

function Standing({ token, repos, now }: TokenProps) {
  if (token.expiresAt !== null && token.expiresAt <= now) return <Badge tone="red">Expired</Badge>;
  if (token.problem === "token-rejected") return <Badge tone="red">Rejected</Badge>;
  if (token.problem === "rate-limited") return <Badge tone="amber">Rate limited</Badge>;
  if (token.problem !== null) return <Badge tone="sky">Cannot tell</Badge>;
  if (repos.length === 0) return <Badge tone="zinc">No repo uses it</Badge>;
  if (repos.every(({ isUnseen }) => isUnseen))
    return <Badge tone="red">Sees none of its repos</Badge>;
  if (repos.every(({ seenAt }) => seenAt < token.createdAt))
    return <Badge tone="zinc">Has read no repo yet</Badge>;
  return <Badge tone="emerald">Works</Badge>;
}

function Usage({ token, now }: { token: Token; now: number }) {
  const { usedAt, quotaRemaining, quotaLimit, quotaResetAt, expiresAt } = token;
  if (usedAt === null) return null;
  return (
    <p className="text-muted">
      Last used <Time at={usedAt} now={now} />.
      {quotaRemaining !== null && quotaLimit !== null && (
        <>
          {" "}
          {quotaRemaining.toLocaleString("en-US")} of {plural(quotaLimit, "request")} left.
        </>
      )}
      {quotaResetAt !== null && quotaResetAt > now && (
        <>
          {" "}
          The quota renews <Time at={quotaResetAt} now={now} />.
        </>
      )}
      {expiresAt !== null && (
        <>
          {" "}
          It {expiresAt > now ? "expires" : "expired"} <Time at={expiresAt} now={now} />.
        </>
      )}
    </p>
  );
}

export async function KeySection() {
  const { agents } = await currentFleet();
  const states = agents.map(({ evidence }) => evidence.check?.encryption);
  const count = (state: string) =>
    plural(states.filter((each) => each === state).length, "encrypted backup");
  return (
    <CardSection
      id="key"
      title="Encrypted backups"
      description="The dashboard confirms the head and privacy of each. Drills, sweep, morning report and search need its key, which you allow for each agent on that agent's machine."
    >
      <div className="space-y-3">
        <Facts>
          <Fact name="Public key">
            <code className="break-all">{await dashboardKey()}</code>
          </Fact>
          <Fact name="It opens">{count("opened")}</Fact>
          <Fact name="It cannot open">{count("locked")}</Fact>
        </Facts>
        <Command>memkeep recipients AGENT --dashboard-reads</Command>
      </div>
    </CardSection>
  );
}

const SHOWN = 50;

export async function WatchSection() {
  const watched = (await currentFleet()).agents.filter(
    ({ evidence }) => evidence.kind === "watched",
  );
  return (
    <CardSection
      id="watch"
      title="Watched repos"
      description="A repo that some other job backs up gets the privacy check, the sweep and the morning report. No runner vouches for it, so it is never verified."
      flush
    >
      {watched.slice(0, SHOWN).map((agent) => (
        <CardRow key={agent.id} actions={<StateBadge state={agent.verdict.state} />}>
          <Link href={agentPath(agent)} className="link mr-2 font-medium">
            {printable(agent.name)}
          </Link>{" "}
          <code className="text-muted">{printable(agent.remote ?? "")}</code>
        </CardRow>
      ))}
      {watched.length > SHOWN && (
        <p className="px-4 py-3 text-muted">
          The fleet page lists the other {watched.length - SHOWN}.
        </p>
      )}
      <CardRow>
        <ActionForm
          action={watchRepoAction}
          className="grid items-end gap-3 lg:grid-cols-[2fr_1fr_1fr_auto]"
        >
          <Field label="Repo URL" name="url" placeholder="https://github.com/OWNER/REPO" required />
          <Field label="Name" name="name" placeholder="The repo's" />
          <Field
            label="Stale after, in hours"
            name="maxAgeHours"
            inputMode="decimal"
            placeholder="No limit"
          />
          <SubmitButton className="w-fit">Watch</SubmitButton>
        </ActionForm>
      </CardRow>
    </CardSection>
  );
}
