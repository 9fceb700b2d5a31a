/** A signed webhook, as standardwebhooks.com describes it. */
import { createHmac, randomBytes } from "node:crypto";
import * as z from "zod";
import { webhookSecretSchema } from "../../../_server/settings.ts";
import { callReceiver, httpUrl } from "./http.ts";
import { defineChannel, type Transport, urlField } from "./transport.ts";

const SECRET_PREFIX = "whsec_";

export function newWebhookSecret(): string {
  return SECRET_PREFIX + randomBytes(32).toString("base64");
}

const schema = z.object({
  kind: z.literal("webhook"),
  url: httpUrl,
  secret: webhookSecretSchema,
});

function connect({ url, secret }: z.infer<typeof schema>): Transport {
  const key = Buffer.from(secret.slice(SECRET_PREFIX.length), "base64");
  return {
    destination: new URL(url).host,
    send({ id, kind, createdAt, ...data }, now) {
      const body = JSON.stringify({ type: kind, timestamp: new Date(createdAt), data });
      const seconds = Math.floor(now / 1000);
      const signature = createHmac("sha256", key).update(`${id}.${seconds}.${body}`);
      return callReceiver(url, {
        body,
        headers: {
          "webhook-id": id,
          "webhook-timestamp": String(seconds),
          "webhook-signature": `v1,${signature.digest("base64")}`,
        },
      });
    },
  };
}

export const webhook = defineChannel({
  name: "Webhook",
  schema,
  connect,
  fields: [
    urlField("Webhook URL", "Receives JSON, signed as Standard Webhooks describes."),
    {
      name: "secret",
      label: "Signing secret",
      type: "password",
      hint: "If the channel has none, one is made.",
      keptWith: [],
    },
  ],
});
