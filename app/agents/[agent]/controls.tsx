import { ArchiveRestore, Pause, Play, RefreshCw } from "lucide-react";
import { DAY, HOUR } from "memkeep/protocol/time";
import type { FleetAgent } from "../../_features/fleet/index.ts";
import { ActionButton, ActionForm, SubmitButton } from "../../_ui/action-form.tsx";
import { Field, SelectField } from "../../_ui/field.tsx";
import { CardRow, CardSection } from "../../_ui/section.tsx";
import {
  checkNowAction,
  pauseAction,
  reinstateAction,
  resumeAction,
  retireAction,
  setHeadAgeLimitAction,
} from "./actions.ts";
import type { AgentProps } from "./find-agent.ts";

const LENGTHS = [
  { label: "For an hour", ms: HOUR },
  { label: "For a day", ms: DAY },
  { label: "For a week", ms: 7 * DAY },
  { label: "For 30 days", ms: 30 * DAY },
];

/** Sends `forMs`, which is empty for a pause with no end. */
function PauseLengthField() {
  return (
    <SelectField label="How long" hideLabel name="forMs" defaultValue={DAY}>
      {LENGTHS.map(({ label, ms }) => (
        <option key={ms} value={ms}>
          {label}
        </option>
      ))}
      <option value="">Until resumed</option>
    </SelectField>
  );
}

export function Controls({ agent, now }: AgentProps) {
  const values = { id: agent.id };
  if (agent.retiredAt !== null) {
    return (
      <ActionButton action={reinstateAction} values={values}>
        <ArchiveRestore /> Bring back
      </ActionButton>
    );
  }
  const { pausedAt, pausedUntil } = agent.evidence;
  const isPaused = pausedAt !== null && now < (pausedUntil ?? Infinity);
  return (
    <>
      {/* One form for both, so that the focus stays on its button. */}
      <ActionForm
        action={isPaused ? resumeAction : pauseAction}
        values={values}
        className="flex gap-2"
      >
        {!isPaused && <PauseLengthField />}
        <SubmitButton>
          {isPaused ? <Play /> : <Pause />} {isPaused ? "Resume" : "Pause"}
        </SubmitButton>
      </ActionForm>
      <ActionButton action={checkNowAction} values={values}>
        <RefreshCw /> Check now
      </ActionButton>
    </>
  );
}

export function Manage({ agent }: { agent: FleetAgent }) {
  if (agent.retiredAt !== null) return null;
  const values = { id: agent.id };
  const retire = (
    <ActionButton
      action={retireAction}
      values={values}

      confirm={`Retire ${agent.name}? Nobody will be told if its backups stop.`}
    >
      Retire
    </ActionButton>
  );
  return (
    <CardSection title="Manage" flush>
      {agent.evidence.kind === "watched" && <WatchControls agent={agent} />}
      <CardRow actions={retire}>
        <p className="text-muted">
          A retired agent leaves the fleet and keeps its history. Its repo is left alone.
        </p>
      </CardRow>
    </CardSection>
  );
}

function WatchControls({ agent }: { agent: FleetAgent }) {
  const values = { id: agent.id };
  const minutes = agent.evidence.maxHeadAgeMinutes;
  return (
    <CardRow>
      <ActionForm action={setHeadAgeLimitAction} values={values} className="flex items-end gap-2">
        <Field
          label="Stale after, in hours"
          name="maxAgeHours"
          inputMode="decimal"
          placeholder="No limit"
          defaultValue={minutes === null ? "" : minutes / 60}
          className="grow"
        />
        <SubmitButton>Save</SubmitButton>
      </ActionForm>
    </CardRow>
  );
}
