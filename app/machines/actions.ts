"use server";

import { LIMITS } from "memkeep/protocol/limits";
import { DAY, MINUTE } from "memkeep/protocol/time";
import * as z from "zod";
import { issueToken, viewerAction } from "../_features/access/index.ts";
import { giveUpUnsaved, readFleet, removeMachine } from "../_features/fleet/index.ts";
import {
  installLine,
  renameMachine,
  revokeMachine,
  setMachineAway,
  setMachineSleeps,
} from "../_features/machines/index.ts";
import { Refusal } from "../_server/refusal.ts";
import { pinnedAddress } from "../_server/settings.ts";
import { machineRestoreWords } from "../_ui/runner-commands.ts";
import { strandedOn, withRemoved } from "./[machine]/restore/stranded.ts";

const ofMachine = z.object({ id: z.string() });

async function offerLine(afterwards: string[] = []) {
  const { token } = await issueToken({ kind: "enroll", label: "Install line" }, Date.now());
  return {
    ok: true,
    message:
      "Paste this on the machine, as the user that its agents run as. It connects one machine, within an hour.",
    reveal: installLine(pinnedAddress(), token, afterwards),
  };
}

export const addMachineAction = viewerAction(z.object({}), () => offerLine());

export const replaceMachineAction = viewerAction(ofMachine, async ({ id }, now) => {
  const { machines, agents } = await withRemoved(await readFleet(now), now);
  const [machine, stranded] = [machines.find((each) => each.id === id), strandedOn(agents, id)];
  if (!machine || stranded.length === 0)
    return { ok: false, message: "No agent is left that only this machine writes." };
  return offerLine(machineRestoreWords(machine.name, stranded));
});

export const setSleepsAction = viewerAction(
  ofMachine.extend({ sleeps: z.literal("on").optional() }),
  ({ id, sleeps }) => setMachineSleeps(id, sleeps === "on"),
);

export const setAwayAction = viewerAction(
  ofMachine.extend({
    date: z.iso.date("Choose a date."),
    utcOffset: z.coerce.number().min(-1440).max(1440),
  }),
  async ({ id, date, utcOffset }, now) => {
    const endOfDay = Date.parse(date) + DAY - utcOffset * MINUTE - 1;
    if (endOfDay <= now) throw new Refusal("That day is over. Choose a later one.");
    await setMachineAway(id, endOfDay);
  },
);

export const endAwayAction = viewerAction(ofMachine, ({ id }) => setMachineAway(id, null));

export const revokeMachineAction = viewerAction(ofMachine, ({ id }, now) => revokeMachine(id, now));

const NAME_RULE = `Use 1 to ${LIMITS.nameChars} characters, without control codes.`;

export const renameMachineAction = viewerAction(
  ofMachine.extend({
    name: z
      .string()
      .trim()
      .max(LIMITS.nameChars, NAME_RULE)
      .regex(/^\P{Cc}+$/u, NAME_RULE),
  }),
  ({ id, name }) => renameMachine(id, name),
);

export const removeMachineAction = viewerAction(ofMachine, ({ id }, now) => removeMachine(id, now));

export const giveUpUnsavedAction = viewerAction(ofMachine, ({ id }) => giveUpUnsaved(id));
