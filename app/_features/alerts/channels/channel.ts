import * as z from "zod";
import type { ChannelForm } from "../alert.rules.ts";
import { discord } from "./discord.ts";
import { email } from "./email.ts";
import { ntfy } from "./ntfy.ts";
import { slack } from "./slack.ts";
import { telegram } from "./telegram.ts";
import type { Transport } from "./transport.ts";
import { webhook } from "./webhook.ts";

/** A new kind of channel is a file in this folder, and an entry here under its schema's `kind`. */
const CHANNELS = { webhook, slack, discord, ntfy, telegram, email };

export type ChannelKind = keyof typeof CHANNELS;

type Schema = (typeof CHANNELS)[ChannelKind]["schema"];

export const channelConfigSchema = z.discriminatedUnion(
  "kind",
  Object.values(CHANNELS).map(({ schema }) => schema) as [Schema, ...Schema[]],
  "must be one of the kinds in the list",
);

/** Holds secrets: most services take the address itself as the credential. */
export type ChannelConfig = z.infer<typeof channelConfigSchema>;

export const transportFor = (config: ChannelConfig): Transport =>
  CHANNELS[config.kind].connect(config);

export const channelName = (kind: ChannelKind) => CHANNELS[kind].name;

export const CHANNEL_FORMS: ChannelForm[] = Object.entries(CHANNELS).map(
  ([kind, { name, fields }]) => ({ kind, name, fields }),
);

export const fieldsOf = (kind: string | undefined) =>
  CHANNEL_FORMS.find((form) => form.kind === kind)?.fields ?? [];
