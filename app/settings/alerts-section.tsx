import { plural, printable } from "memkeep/protocol/text";
import {
  type Attempt,
  CHANNEL_FORMS,
  channelName,
  describeChannels,
  describeHeartbeat,
  type DigestSchedule,
  fieldsOf,
  findChannel,
  isHalted,
  readDigestSchedule,
  valuesOf,
  withoutSecrets,
} from "../_features/alerts/index.ts";
import { requestTime } from "../_server/request-time.ts";
import { ActionButton, ActionForm, SubmitButton } from "../_ui/action-form.tsx";
import { Remark } from "../_ui/badge.tsx";
import { Disclosure } from "../_ui/disclosure.tsx";
import { Checkbox, Field, SelectField } from "../_ui/field.tsx";
import { Card, CardRow, CardSection, Section } from "../_ui/section.tsx";
import { Time } from "../_ui/time.tsx";
import {
  removeChannelAction,
  removeHeartbeatAction,
  saveDigestsAction,
  setHeartbeatAction,
  testChannelAction,
} from "./alerts-actions.ts";
import { AddChannel, EditChannel } from "./channel-forms.tsx";

export async function AlertsSection() {
  const channels = await describeChannels();
  return (
    <>
      <CardSection
        id="alerts"
        title="Alerts"
        description="One alert for each cause, a reminder each day that it lasts, and word when it is over. No alert carries the text of a note."
        flush
      >
        {channels.length === 0 && (
          <CardRow>
            <Remark tone="amber">
              No channel yet, so a backup can fail without anyone being told.
            </Remark>
          </CardRow>
        )}
        {channels.map((channel) => (
          <ChannelRow key={channel.id} {...channel} />
        ))}
        <Disclosure summary="Add a channel" className="px-4 py-3">
          <AddChannel forms={CHANNEL_FORMS} channelIds={channels.map(({ id }) => id)} />
        </Disclosure>
        <Digests {...await readDigestSchedule()} />
      </CardSection>
      <Section
        id="heartbeat"
        title="Heartbeat"
        description="The dashboard calls this address every minute while it is checking and able to alert. A monitor such as Healthchecks or Uptime Kuma tells you when the calls stop."
      >
        <Heartbeat />
      </Section>
    </>
  );
}

async function ChannelRow(channel: Awaited<ReturnType<typeof describeChannels>>[number]) {
  const { id, kind, destination, isFromEnvironment, lastAttempt, pending } = channel;
  const name = channel.name ?? `${channelName(kind)}, ${destination}`;
  const fields = fieldsOf(kind);
  const values = {
    ...withoutSecrets(fields, valuesOf(await findChannel(id))),
    name: channel.name ?? "",
  };
  const waiting =
    pending > 0
      ? ` Its ${plural(pending, "waiting alert")} would be dropped: Edit keeps them.`
      : "";
  const actions = (
    <>
      <ActionButton
        action={testChannelAction}
        values={{ id }}
        current={[(lastAttempt?.error ?? lastAttempt?.shortfall) ? "failed" : "sent"]}
        aria-label={`Send a test: ${name}`}
      >
        Send a test
      </ActionButton>
      {!isFromEnvironment && (
        <ActionButton
          action={removeChannelAction}
          values={{ id }}

          confirm={`Stop sending alerts to ${name}?${waiting}`}
          aria-label={`Remove ${name}`}
        >
          Remove
        </ActionButton>
      )}
    </>
  );
  return (
    <CardRow actions={actions}>
      <p>
        <span className="font-medium">{printable(channel.name ?? channelName(kind))}</span>{" "}
        <span className="text-muted">
          {channel.name && `${channelName(kind)}, `}
          {destination}
          {isFromEnvironment && ", set by MEMKEEP_WEBHOOK_URL"}
        </span>
      </p>
      <LastAttempt attempt={lastAttempt} />
      {pending > 0 && <p className="text-muted">{plural(pending, "alert")} waiting to be sent.</p>}
      {isHalted(id, lastAttempt) && (
        <p className="text-muted">
          It asked not to be called again. Alerts wait until you change its address, or a test gets
          through.
        </p>
      )}
      {!isFromEnvironment && (
        <Disclosure summary="Edit">
          <EditChannel id={id} fields={fields} values={values} />
        </Disclosure>
      )}
    </CardRow>
  );
}

function LastAttempt({ attempt }: { attempt: Attempt | null }) {
  if (!attempt) return <p className="text-muted">Nothing sent yet.</p>;
  const time = <Time at={attempt.at} now={requestTime()} />;
  if (attempt.shortfall)
    return (
      <Remark tone="amber">
        Partly delivered {time}: {attempt.shortfall}
      </Remark>
    );
  return attempt.error === null ? (
    <Remark tone="emerald">Delivered {time}.</Remark>
  ) : (
    <Remark tone="red">
      Failed {time}: {attempt.error}
    </Remark>
  );
}

const HOURS = Array.from({ length: 24 }, (_, hour) => hour);

function Digests({ morning, sweep, hour, timeZone }: DigestSchedule) {
  const chosen = [morning && "morning report", sweep && "weekly sweep"].filter(Boolean);
  const summary = (
    <span>
      Regular reports{" "}
      <span className="font-normal text-muted">{chosen.join(" and ") || "off"}</span>
    </span>
  );
  return (
    <Disclosure summary={summary} className="px-4 py-3">
      <ActionForm action={saveDigestsAction} className="space-y-4">
        {/* A saved form is reset, and a select goes back only to the default that it was made with. */}
        <div key={hour} className="grid gap-4 sm:grid-cols-2">
          <div className="space-y-1 sm:col-span-2">
            <Checkbox name="morning" label="Send the morning report" defaultChecked={morning} />
            <Checkbox name="sweep" label="Send the weekly sweep" defaultChecked={sweep} />
          </div>
          <SelectField name="hour" label="At" defaultValue={hour}>
            {HOURS.map((one) => (
              <option key={one} value={one}>
                {String(one).padStart(2, "0")}:00
              </option>
            ))}
          </SelectField>
          <Field name="timeZone" label="Time zone" defaultValue={timeZone} required />
        </div>
        <SubmitButton>Save reports</SubmitButton>
      </ActionForm>
    </Disclosure>
  );
}

async function Heartbeat() {
  const heartbeat = await describeHeartbeat();
  if (!heartbeat) {
    return (
      <Card>
        <Remark tone="amber">Recommended: a dashboard that is down cannot tell you so.</Remark>
        <ActionForm action={setHeartbeatAction} className="flex flex-wrap items-end gap-2">
          <Field name="url" type="url" label="Heartbeat URL" required className="grow basis-64" />
          <SubmitButton variant="primary">Set heartbeat</SubmitButton>
        </ActionForm>
      </Card>
    );
  }
  const remove = !heartbeat.isFromEnvironment && (
    <ActionButton
      action={removeHeartbeatAction}

      confirm="Stop the heartbeat? Its monitor will raise an alarm."
    >
      Remove heartbeat
    </ActionButton>
  );
  return (
    <Card flush>
      <CardRow actions={remove}>
        <p>
          <span className="font-medium">{heartbeat.host}</span>
          {heartbeat.isFromEnvironment && (
            <span className="text-muted">, set by MEMKEEP_HEARTBEAT_URL</span>
          )}
        </p>
        <LastAttempt attempt={heartbeat.lastAttempt} />
      </CardRow>
    </Card>
  );
}
