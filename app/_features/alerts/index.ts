export type { ChannelField, ChannelForm } from "./alert.rules.ts";
export { type DigestSchedule, expiryWarning } from "./calendar.rules.ts";
export {
  filledIn,
  type FormValues,
  withKeptSecrets,
  withoutSecrets,
} from "./channel-form.rules.ts";
export {
  addChannel,
  describeChannels,
  editChannel,
  findChannel,
  isHalted,
  removeChannel,
  valuesOf,
} from "./channel-list.ts";
export { channelConfigSchema, CHANNEL_FORMS, channelName, fieldsOf } from "./channels/channel.ts";
export { httpUrl } from "./channels/http.ts";
export { newWebhookSecret } from "./channels/webhook.ts";
export { sendTest } from "./deliver.ts";
export { describeHeartbeat, setHeartbeat } from "./heartbeat.ts";
export {
  type Attempt,
  readDigestSchedule,
  readExpiringTokens,
  writeDigestSchedule,
} from "./settings.store.ts";
