/** The channels in use: MEMKEEP_WEBHOOK_URL's, and those that the owner added. */
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { storable } from "../../_server/database/db.ts";
import { Refusal } from "../../_server/refusal.ts";
import { dataPath, seal, unseal } from "../../_server/seal.ts";
import { settings, webhookSecretSchema } from "../../_server/settings.ts";
import type { FormValues } from "./channel-form.rules.ts";
import { type ChannelConfig, channelConfigSchema, transportFor } from "./channels/channel.ts";
import { DeliveryFailure } from "./channels/transport.ts";
import { newWebhookSecret } from "./channels/webhook.ts";
import { abandonDeliveries, countPending, hurryDeliveries } from "./queue.store.ts";
import {
  type Attempt,
  deleteChannel,
  insertChannel,
  readLastAttempt,
  readStoredChannels,
  type StoredChannel,
  updateChannel,
  writeLastAttempt,
} from "./settings.store.ts";

export function openSecret(sealed: string): string {
  const secret = unseal(sealed);
  if (secret !== null) return secret;
  throw new DeliveryFailure(
    "It was stored with another secret.key. Put that file back in the data folder, or enter its secrets again.",
  );
}

/** Made in a file, so that the owner can read it and no page or log has to show it. */
function environmentWebhookSecret(): string {
  const { webhookSecret } = settings();
  if (webhookSecret) return webhookSecret;
  const file = dataPath("webhook-secret");
  const read = () => fs.readFileSync(/* turbopackIgnore: true */ file, "utf8").trim();
  // An empty file is what a crash at its first write leaves.
  if (!fs.existsSync(/* turbopackIgnore: true */ file) || read() === "") {
    fs.writeFileSync(file, `${newWebhookSecret()}\n`, { mode: 0o600, flush: true });
  }
  const { data, error } = webhookSecretSchema.safeParse(read());
  if (error) throw new DeliveryFailure(`${file} ${error.issues[0]?.message}.`);
  return data;
}

const ENVIRONMENT_ID = "environment";
const MAX_CHANNELS = 20;

export interface Channel extends Pick<StoredChannel, "id" | "kind" | "name" | "destination"> {
  /** Throws a `DeliveryFailure` if the channel's secrets cannot be read. */
  readConfig(): ChannelConfig;
}

export async function listChannels(): Promise<Channel[]> {
  const { webhookUrl } = settings();
  const stored = (await readStoredChannels()).map(storedChannel);
  return webhookUrl ? [environmentChannel(webhookUrl), ...stored] : stored;
}

export async function listChannelIds(): Promise<string[]> {
  return (await listChannels()).map(({ id }) => id);
}

export async function findChannel(id: string): Promise<Channel> {
  const channel = (await listChannels()).find((one) => one.id === id);
  if (!channel) throw new Refusal("That channel has been removed.");
  return channel;
}

function environmentChannel(url: string): Channel {
  return {
    id: ENVIRONMENT_ID,
    kind: "webhook",
    name: null,
    destination: new URL(url).host,
    readConfig: () => ({ kind: "webhook", url, secret: environmentWebhookSecret() }),
  };
}

function storedChannel({ id, kind, name, destination, sealed }: StoredChannel): Channel {
  const readConfig = () => channelConfigSchema.parse(JSON.parse(openSecret(sealed)));
  return { id, kind, name, destination, readConfig };
}

const asValues = (config: ChannelConfig): FormValues =>
  Object.fromEntries(Object.entries(config).map(([name, value]) => [name, String(value)]));

/** With its secrets. Empty where they cannot be read, so that an edit can put them in again. */
export function valuesOf(channel: Channel): FormValues {
  try {
    return asValues(channel.readConfig());
  } catch {
    return {};
  }
}

/** A receiver that asked not to be called again is left alone until an edit or a good test. A restart may have changed MEMKEEP_WEBHOOK_URL. */
export function isHalted(id: string, attempt: Attempt | null): boolean {
  return attempt?.isGone === true && (id !== ENVIRONMENT_ID || attempt.at > performance.timeOrigin);
}

/** All that a page or a metric may show. */
export async function describeChannels() {
  return Promise.all(
    (await listChannels()).map(async ({ id, kind, name, destination }) => ({
      id,
      kind,
      name,
      destination,
      isFromEnvironment: id === ENVIRONMENT_ID,
      lastAttempt: await readLastAttempt(id),
      pending: await countPending(id),
    })),
  );
}

/** Equal for two channels that deliver to the same place, whatever their credentials. */
const addressOf = ({ kind, url, chat, token, to, host }: FormValues) =>
  [
    kind,
    url && new URL(url).href,
    chat && [chat, token],
    host,
    to
      ?.toLowerCase()
      .split(/\s*,\s*/)
      .sort(),
  ].join();

async function sealChannel(id: string, config: ChannelConfig, name: string | null) {
  for (const other of (await listChannels()).filter((one) => one.id !== id)) {
    if (name !== null && other.name?.toLowerCase() === name.toLowerCase())
      throw new Refusal("Another channel has that name.");
    if (addressOf(valuesOf(other)) === addressOf(asValues(config)))
      throw new Refusal(
        `Alerts go there already, as ${other.name ?? other.destination}. Edit that channel.`,
      );
  }
  const { destination } = transportFor(config);
  return { name: name && storable(name), destination, sealed: seal(JSON.stringify(config)) };
}

export async function addChannel(
  config: ChannelConfig,
  now: number,
  name: string | null = null,
): Promise<string> {
  if ((await readStoredChannels()).length >= MAX_CHANNELS) {
    throw new Refusal(`There can be ${MAX_CHANNELS} channels at most. Remove one first.`);
  }
  const id = randomUUID();
  const sealed = await sealChannel(id, config, name);
  await insertChannel({ id, kind: config.kind, createdAt: now, ...sealed });
  return id;
}

/** The alerts that wait for it go to its new address. */
export async function editChannel(
  id: string,
  config: ChannelConfig,
  name: string | null,
  now: number,
): Promise<void> {
  if (id === ENVIRONMENT_ID) throw new Refusal("Change MEMKEEP_WEBHOOK_URL to edit this channel.");
  const before = valuesOf(await findChannel(id));
  await updateChannel(id, await sealChannel(id, config, name));
  if (isDeepStrictEqual(before, asValues(config))) return;
  await writeLastAttempt(id, null);
  await hurryDeliveries(id, now);
}

export async function removeChannel(id: string): Promise<void> {
  if (id === ENVIRONMENT_ID) throw new Refusal("Unset MEMKEEP_WEBHOOK_URL to remove this channel.");
  await deleteChannel(id);
  await abandonDeliveries(id);
  await writeLastAttempt(id, null);
}
