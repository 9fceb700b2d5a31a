"use client";

// A client component, so that a page carries each machine's few facts rather than its forms twice.

import { printable } from "memkeep/protocol/text";
import type { FleetMachine } from "../_features/fleet/index.ts";
import { ActionButton, ActionForm, SavingCheckbox, SubmitButton } from "../_ui/action-form.tsx";
import { ButtonLink } from "../_ui/button.tsx";
import { Disclosure } from "../_ui/disclosure.tsx";
import { Field } from "../_ui/field.tsx";
import { Time, useInBrowser } from "../_ui/time.tsx";
import {
  endAwayAction,
  removeMachineAction,
  renameMachineAction,
  revokeMachineAction,
  setAwayAction,
  setSleepsAction,
} from "./actions.ts";

interface ControlsProps {
  machine: FleetMachine;
  agentCount: number;
  now: number;
}

export function MachineControls({ machine, agentCount, now }: ControlsProps) {
  const values = { id: machine.id };
  const isConnected = machine.revokedAt === null;
  const ofAgents =
    agentCount > 0
      ? " That retires each agent that no other member backs up, until it is restored elsewhere. Repos and history stay."
      : "";
  return (
    <div className="flex flex-wrap items-start gap-x-6 gap-y-2 px-4 py-2.5">
      {isConnected && !machine.isGuest && (
        <>
          <SavingCheckbox
            action={setSleepsAction}
            values={values}
            label="This machine sleeps"
            name="sleeps"
            saved={machine.sleeps}
          />
          <Away machine={machine} now={now} />
        </>
      )}
      {!isConnected && (
        <p className="self-center text-muted">
          Its reports are refused. To connect it again, add it as a new machine.
        </p>
      )}
      <div className="flex gap-2 md:ml-auto">
        {agentCount > 0 && !machine.isGuest && (
          <ButtonLink href={`/machines/${machine.id}/restore`}>Restore elsewhere</ButtonLink>
        )}
        {isConnected && (
          <ActionButton
            action={revokeMachineAction}
            values={values}

            confirm={`Revoke ${machine.name}? Its reports will be refused. It can still push to its repos until you remove its keys there.`}
          >
            Revoke
          </ActionButton>
        )}
      </div>
      <Disclosure summary="Rename or remove" className="w-full text-muted">
        <div className="flex flex-wrap items-end justify-between gap-3">
          <ActionForm action={renameMachineAction} values={values} className="flex items-end gap-2">
            <Field label="Name" name="name" defaultValue={printable(machine.name)} required />
            <SubmitButton>Rename</SubmitButton>
          </ActionForm>
          <ActionButton
            action={removeMachineAction}
            values={values}

            confirm={`Remove ${machine.name}? Its reports will be refused.${ofAgents}`}
          >
            Remove
          </ActionButton>
        </div>
      </Disclosure>
    </div>
  );
}

function Away({ machine: { id, awayUntil }, now }: Pick<ControlsProps, "machine" | "now">) {
  const isAway = awayUntil !== null && awayUntil > now;
  return (
    <ActionForm
      action={isAway ? endAwayAction : setAwayAction}
      values={{ id }}
      className="flex items-center gap-2"
    >
      {isAway ? (
        <p>
          Away, and due back <Time at={awayUntil} now={now} />
        </p>
      ) : (
        <AwayUntilField />
      )}
      <SubmitButton>{isAway ? "It is back" : "Set"}</SubmitButton>
    </ActionForm>
  );
}

/** Sends `date`, and `utcOffset` in minutes, so that the day ends when the viewer's does. */
function AwayUntilField() {
  const utcOffset = useInBrowser() ? -new Date().getTimezoneOffset() : 0;
  return (
    <>
      <input type="hidden" name="utcOffset" value={utcOffset} />
      <Field
        label="Away until"
        type="date"
        name="date"
        required
        className="flex items-center gap-2 *:first:mb-0 *:first:font-normal *:first:whitespace-nowrap"
      />
    </>
  );
}
