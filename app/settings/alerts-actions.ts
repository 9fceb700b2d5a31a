"use server";

import { LIMITS } from "memkeep/protocol/limits";
import * as z from "zod";
import { type ActionResult, viewerAction } from "../_features/access/index.ts";
import {
  addChannel,
  channelConfigSchema,
  editChannel,
  fieldsOf,
  filledIn,
  findChannel,
  type FormValues,
  httpUrl,
  newWebhookSecret,
  removeChannel,
  sendTest,
  setHeartbeat,
  valuesOf,
  withKeptSecrets,
  writeDigestSchedule,
} from "../_features/alerts/index.ts";
import { sweepScheduleSchema } from "../_features/sweep/index.ts";
import { Refusal } from "../_server/refusal.ts";

const channelId = z.object({ id: z.string().max(64) });

const anyForm = z.record(z.string(), z.string());

/** `made` is a signing secret for a webhook that had none. */
function parseChannel(values: FormValues) {
  const { kind, secret, name = null } = values;
  if (name !== null && name.length > LIMITS.nameChars)
    throw new Refusal(`Name must be at most ${LIMITS.nameChars} characters long.`);
  const made = kind === "webhook" && !secret ? newWebhookSecret() : undefined;
  const { data: config, error } = channelConfigSchema.safeParse({ secret: made, ...values });
  if (config) return { config, name, made };
  const labelOf = (key: unknown) =>
    fieldsOf(kind).find((field) => field.name === key)?.label ?? "Kind";
  throw new Refusal(
    error.issues.map(({ path, message }) => `${labelOf(path[0])} ${message}.`).join(" "),
  );
}

function saved(verb: string, id: string, made: string | undefined): ActionResult {
  const next = made
    ? "Copy its signing secret now: it is shown only once."
    : "Send a test to see that it works.";
  return { ok: true, message: `${verb}. ${next}`, reveal: made, about: id };
}

export const addChannelAction = viewerAction(anyForm, async (form, now) => {
  const { config, name, made } = parseChannel(filledIn(form));
  return saved("Added", await addChannel(config, now, name), made);
});

export const editChannelAction = viewerAction(anyForm, async ({ id = "", ...form }, now) => {
  const channel = await findChannel(id);
  const typed = { ...filledIn(form), kind: channel.kind };
  const values = withKeptSecrets(fieldsOf(channel.kind), valuesOf(channel), typed);
  if (typeof values === "string") throw new Refusal(values);
  const { config, name, made } = parseChannel(values);
  await editChannel(id, config, name, now);
  return saved("Saved", id, made);
});

export const removeChannelAction = viewerAction(channelId, ({ id }) => removeChannel(id));

export const testChannelAction = viewerAction(channelId, async ({ id }, now) => {
  const isSent = (await sendTest(id, now)) === null;
  return {
    ok: isSent,
    message: isSent ? "Test sent." : "Test failed.",
    about: isSent ? "sent" : "failed",
  };
});

const HOUR_RULE = "The hour must be from 0 to 23.";
const checkbox = z.stringbool().default(false);

export const saveDigestsAction = viewerAction(
  z.object({
    morning: checkbox,
    sweep: checkbox,
    hour: z.coerce.number(HOUR_RULE).int(HOUR_RULE).min(0, HOUR_RULE).max(23, HOUR_RULE),
    timeZone: sweepScheduleSchema.shape.timeZone,
  }),
  async (schedule) => {
    await writeDigestSchedule(schedule);
    return { ok: true, message: "Saved." };
  },
);

export const setHeartbeatAction = viewerAction(z.object({ url: z.string() }), async (form) => {
  const { data: url, error } = httpUrl.safeParse(form.url);
  if (error) return { ok: false, message: `Heartbeat URL ${error.issues[0]?.message}.` };
  await setHeartbeat(url);
  return { ok: true };
});

export const removeHeartbeatAction = viewerAction(z.object({}), () => setHeartbeat(null));
