import { printable } from "memkeep/protocol/text";
import { listTokens, SET_BY_ENVIRONMENT } from "../_features/access/index.ts";
import { listAgents } from "../_features/search/index.ts";
import { settings } from "../_server/settings.ts";
import { ActionButton, ActionForm, SubmitButton } from "../_ui/action-form.tsx";
import { Disclosure } from "../_ui/disclosure.tsx";
import { Checkbox, Field } from "../_ui/field.tsx";
import { CardRow, CardSection } from "../_ui/section.tsx";
import { Time } from "../_ui/time.tsx";
import {
  changePasswordAction,
  issueApiTokenAction,
  issueNotesTokenAction,
  revokeTokenAction,
} from "./access-actions.ts";
import { AgentBoxes } from "./agent-boxes.tsx";

export async function TokensSection({ now }: { now: number }) {
  const [api, enrolment] = await Promise.all([listTokens("api", now), listTokens("enroll", now)]);
  const { apiToken, enrollToken } = settings();
  return (
    <CardSection
      id="tokens"
      title="Tokens"
      description="An API token reads agents, sweeps and metrics, and changes nothing. An enrolment token comes with each install line, and connects one machine."
      flush
    >
      {apiToken && <FixedToken name="MEMKEEP_API_TOKEN" kind="API token" />}
      {enrollToken && <FixedToken name="MEMKEEP_ENROLL_TOKEN" kind="Enrolment token" />}
      {api.map((token) => (
        <TokenRow key={token.id} kind="API token" token={token} now={now} />
      ))}
      {enrolment.map((token) => (
        <TokenRow key={token.id} kind="Enrolment token" token={token} now={now} />
      ))}
      <CardRow>
        <ActionForm
          action={issueApiTokenAction}
          current={api.map(({ id }) => id)}
          className="flex items-end gap-2"
        >
          <Field
            label="New API token for"
            name="label"
            placeholder="Prometheus"
            required
            className="w-64"
          />
          <SubmitButton>Issue</SubmitButton>
        </ActionForm>
      </CardRow>
    </CardSection>
  );
}

function FixedToken({ name, kind }: { name: string; kind: string }) {
  return (
    <CardRow>
      <code className="font-medium">{name}</code>
      <p className="text-muted">{kind}. To revoke it, unset it and restart.</p>
    </CardRow>
  );
}

interface TokenRowProps {
  kind: string;
  token: Awaited<ReturnType<typeof listTokens>>[number];
  now: number;
}

function TokenRow({ kind, token, now }: TokenRowProps) {
  const { id, label, createdAt, lastUsedAt, expiresAt } = token;
  const revoke = (
    <ActionButton
      action={revokeTokenAction}
      values={{ id }}

      confirm={`Revoke ${label}? Whatever uses it is refused from now on.`}
      aria-label={`Revoke ${label}`}
    >
      Revoke
    </ActionButton>
  );
  return (
    <CardRow actions={revoke}>
      <p className="font-medium">{printable(label)}</p>
      <p className="text-muted">
        {kind}, issued <Time at={createdAt} now={now} />,{" "}
        {lastUsedAt === null ? (
          "never used"
        ) : (
          <>
            last used <Time at={lastUsedAt} now={now} />
          </>
        )}
        {expiresAt !== null && (
          <>
            , expires <Time at={expiresAt} now={now} />
          </>
        )}
        .
      </p>
    </CardRow>
  );
}

export function PasswordSection() {
  const password = { type: "password", required: true };
  return (
    <CardSection id="password" title="Password">
      {settings().password ? (
        <p className="text-muted">{SET_BY_ENVIRONMENT}</p>
      ) : (
        <ActionForm action={changePasswordAction} className="grid gap-3 sm:grid-cols-3">
          <Field
            label="Current password"
            name="current"
            autoComplete="current-password"
            {...password}
          />
          <Field
            label="New password"
            name="chosen"
            autoComplete="new-password"
            hint="At least 12 characters."
            {...password}
          />
          <Field label="Repeat it" name="repeated" autoComplete="new-password" {...password} />
          <SubmitButton className="w-fit">Change password</SubmitButton>
        </ActionForm>
      )}
    </CardSection>
  );
}

export async function NotesTokenSection({ now }: { now: number }) {
  const [tokens, agents] = [await listTokens("notes", now), await listAgents(null, now)];
  const kindOf = (agentIds: string[] | null) => {
    const names = agents
      .filter(({ id }) => agentIds?.includes(id))
      .map(({ name }) => printable(name));
    return `Reads the notes of ${agentIds ? names.join(", ") : "all agents"}`;
  };
  const boxes = agents.map(({ id, name, nameClash, machine, retiredAt }): [string, string] => {
    const remark = retiredAt === null ? nameClash && (machine?.name ?? "watched") : "retired";
    return [id, printable(remark ? `${name} (${remark})` : name)];
  });

  return (
    <CardSection
      id="notes"
      title="Search for agents"
      description="With a notes token, an agent can search and read notes and their history over MCP, and see whose backup is failing. It changes nothing."
      flush
    >
      {settings().notesToken && <FixedToken name="MEMKEEP_NOTES_TOKEN" kind={kindOf(null)} />}
      {tokens.map((token) => (
        <TokenRow key={token.id} kind={kindOf(token.agentIds)} token={token} now={now} />
      ))}
      <CardRow>
        <ActionForm
          action={issueNotesTokenAction}
          current={tokens.map(({ id }) => id)}
          className="space-y-3"
        >
          <Field
            label="New notes token for"
            name="label"
            placeholder="The coordinator"
            required
            className="w-64"
          />
          <Checkbox label="All agents, also those added later" name="all" />
          <Disclosure summary="Or only some">
            <AgentBoxes agents={boxes} />
          </Disclosure>
          <SubmitButton>Create notes token</SubmitButton>
        </ActionForm>
      </CardRow>
    </CardSection>
  );
}
