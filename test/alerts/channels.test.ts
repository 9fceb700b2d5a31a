import { randomBytes } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import { inspect } from "node:util";
import { Webhook } from "standardwebhooks";
import { afterEach, beforeEach, describe, expect, it, onTestFinished } from "vitest";
import { withKeptSecrets, withoutSecrets } from "../../app/_features/alerts/channel-form.rules.ts";
import {
  channelConfigSchema,
  CHANNEL_FORMS,
  transportFor,
} from "../../app/_features/alerts/channels/channel.ts";
import { newWebhookSecret } from "../../app/_features/alerts/channels/webhook.ts";
import { compose } from "../../app/_features/alerts/deliver.ts";
import { applySettings, parseSettings } from "../../app/_server/settings.ts";
import { startHttpReceiver, startSmtpReceiver } from "../support/receivers.ts";

const SECRET = randomBytes(12).toString("hex");
const HOSTILE =
  "<b>x</b> & <!channel> @everyone [here](http://127.0.0.1/) \x1b[31m\u202e\r\nBcc: other@example.com";
const LINK = "http://127.0.0.1:3000/agents/scout-id";

applySettings(parseSettings({ MEMKEEP_URL: "http://127.0.0.1:3000" }));

const alert = {
  kind: "problem",
  title: "scout failed",
  lines: ["The push was rejected."],
  path: "/agents/scout-id",
  agents: [{ id: "scout-id", name: "scout", machine: "attic", state: "failed", reason: "No." }],
};
const message = (overrides = {}) => ({
  ...compose({ ...alert, ...overrides }, Date.UTC(2026, 0, 2)),
  id: "msg_1",
});
const hostileMessage = () => message({ title: HOSTILE, lines: [HOSTILE] });
const transport = (config) => transportFor(channelConfigSchema.parse(config));
const send = (config, sent = message()) => transport(config).send(sent, Date.now());
const failureOf = (config) =>
  send(config).then(
    () => expect.unreachable("the delivery succeeded"),
    (failure) => failure,
  );

let receiver;
beforeEach(async () => {
  receiver = await startHttpReceiver();
});
afterEach(() => receiver.close());

const signingSecret = newWebhookSecret();
const configs = {
  webhook: () => ({ kind: "webhook", url: `${receiver.url}/${SECRET}`, secret: signingSecret }),
  slack: () => ({ kind: "slack", url: `${receiver.url}/services/${SECRET}` }),
  discord: () => ({ kind: "discord", url: `${receiver.url}/api/webhooks/1/${SECRET}?thread_id=7` }),
  ntfy: () => ({ kind: "ntfy", url: `${receiver.url}/push/${SECRET}`, token: `tk_${SECRET}` }),
  telegram: () => ({ kind: "telegram", apiUrl: receiver.url, token: `1:${SECRET}`, chat: "-42" }),
};

describe.each(Object.keys(configs))("%s", (kind) => {
  it("delivers the title, the text and the link as JSON", async () => {
    await send(configs[kind]());
    const [{ method, headers, body }] = receiver.requests;
    expect([method, headers["content-type"]]).toEqual(["POST", "application/json"]);
    for (const part of ["scout failed", "The push was rejected.", LINK]) {
      expect(body).toContain(part);
    }
  });

  it("spells out control codes", async () => {
    await send(configs[kind](), hostileMessage());
    const strings = [];
    JSON.parse(receiver.requests[0].body, (_, value) => (strings.push(value), value));
    expect(strings.join()).toContain("\\x1b");
    for (const code of ["\x1b", "\u202e", "\r", "\nBcc"])
      expect(strings.join()).not.toContain(code);
  });

  it("keeps its secrets out of its name and errors, though the receiver repeats them", async () => {
    receiver.answerWith((request) => ({ status: 401, body: JSON.stringify(request) }));
    const refused = await failureOf(configs[kind]());
    await receiver.close();
    const unreachable = await failureOf(configs[kind]());

    expect(refused.message).toContain("answered 401");
    expect(unreachable.message).toContain("could not be reached");
    expect([refused.isFinal, unreachable.isFinal]).toEqual([false, false]);
    const { destination } = transport(configs[kind]());
    expect(inspect([refused, unreachable, destination])).not.toContain(SECRET);
  });

  it("takes a redirect for a failure, and does not follow it", async () => {
    receiver.answerWith(() => ({ status: 302, headers: { location: "/sign-in" } }));
    expect((await failureOf(configs[kind]())).message).toContain("Redirects are not followed");
    expect(receiver.requests).toHaveLength(1);
  });
});

describe("a webhook", () => {
  it("passes the reference library's check, with this secret alone", async () => {
    await send(configs.webhook(), message({ title: "naïve 😀" }));
    const [{ body, headers }] = receiver.requests;
    expect(new Webhook(signingSecret).verify(body, headers)).toEqual({
      type: "problem",
      timestamp: "2026-01-02T00:00:00.000Z",
      data: {
        title: "naïve 😀",
        text: "The push was rejected.",
        url: LINK,
        agents: message().agents,
        agentCount: 1,
      },
    });
    expect(headers["webhook-id"]).toBe("msg_1");
    expect(() => new Webhook(newWebhookSecret()).verify(body, headers)).toThrow();
  });

  it("sends the credentials of its address as basic authentication", async () => {
    await send({ ...configs.webhook(), url: receiver.url.replace("//", "//me:p%40ss%@") });
    expect(receiver.requests[0].headers.authorization).toBe(`Basic ${btoa("me:p@ss%")}`);
  });
});

it("disarms Slack's mentions and markup", async () => {
  await send(configs.slack(), hostileMessage());
  const [{ text, mrkdwn }] = receiver.bodies();
  expect(text).toContain("&lt;b&gt;x&lt;/b&gt; &amp; &lt;!channel&gt;");
  expect(mrkdwn).toBe(false);
});

it("lets Discord ping nobody and read no Markdown, and waits until it has saved", async () => {
  await send(configs.discord(), hostileMessage());
  const [{ content, allowed_mentions }] = receiver.bodies();
  expect(allowed_mentions).toEqual({ parse: [] });
  expect(content).toContain("\\[here\\]");
  expect(receiver.requests[0].url).toMatch(/\?thread_id=7&wait=true$/);
});

it("posts to ntfy's root, with the topic in the body", async () => {
  await send(configs.ntfy());
  expect(receiver.requests[0]).toMatchObject({
    url: "/push/",
    headers: { authorization: `Bearer tk_${SECRET}` },
  });
  expect(receiver.bodies()[0]).toMatchObject({ topic: SECRET, priority: 4 });
});

it("gives Telegram no markup to read", async () => {
  await send(configs.telegram());
  expect(receiver.requests[0].url).toBe(`/bot1:${SECRET}/sendMessage`);
  expect(receiver.bodies()[0].chat_id).toBe("-42");
  expect(receiver.bodies()[0]).not.toHaveProperty("parse_mode");
});

it.each([
  ["slack", 3000, ({ text }) => text.length],
  ["discord", 2000, ({ content }) => content.length],
  ["telegram", 4096, ({ text }) => text.length],
  ["ntfy", 4096, (body) => Buffer.byteLength(body.message)],
])("cuts a long message for %s to %i, and keeps the link", async (kind, limit, size) => {
  await send(configs[kind](), message({ lines: Array(50).fill("<😀_".repeat(100)) }));
  expect(size(receiver.bodies()[0])).toBeLessThanOrEqual(limit);
  expect(receiver.requests[0].body).toContain(LINK);
  expect(receiver.requests[0].body).not.toMatch(/\\ud83d/);
});

it.each([
  ["slack", { headers: { "retry-after": "30" } }],
  ["discord", { body: '{"retry_after":30}' }],
  ["telegram", { body: '{"parameters":{"retry_after":30}}' }],
])("learns how long %s wants it to wait", async (kind, reply) => {
  receiver.answerWith(() => ({ status: 429, ...reply }));
  expect(await failureOf(configs[kind]())).toMatchObject({ retryAfterMs: 30_000, isFinal: false });
});

it.each([
  ["webhook", 410, { isFinal: false, isGone: true }],
  ["webhook", 413, { isFinal: true, isGone: false }],
  ["webhook", 404, { isFinal: false, isGone: false }],
  ["webhook", 500, { isFinal: false, isGone: false }],
  ["discord", 404, { isFinal: false, isGone: true }],
  ["telegram", 400, { isFinal: false, isGone: false }],
])("takes %s answering %i as %o", async (kind, status, meaning) => {
  receiver.answerWith(() => ({ status }));
  expect(await failureOf(configs[kind]())).toMatchObject(meaning);
});

it("follows a Telegram group to its new number", async () => {
  const moved = { status: 400, body: '{"parameters":{"migrate_to_chat_id":-1001234567890}}' };
  receiver.answerWith(({ body }) => (JSON.parse(body).chat_id === "-42" ? moved : { status: 200 }));
  await send(configs.telegram());
  expect(receiver.bodies().map((body) => body.chat_id)).toEqual(["-42", "-1001234567890"]);
});

it("waits for a webhook that takes 12 seconds", async () => {
  receiver.answerWith(() => delay(12_000, { status: 200 }));
  await expect(send(configs.webhook())).resolves.toBeUndefined();
});

const STORED = {
  email: { host: "a.example", user: "me", password: SECRET, to: "a@example.com" },
  ntfy: { url: "https://ntfy.example/old", token: SECRET },
  telegram: { chat: "1", token: SECRET },
};

it.each([
  ["email", { to: "b@example.com", host: "A.example" }, "is kept"],
  ["email", { host: "b.example" }, "SMTP server has changed, so type the password again"],
  ["email", { user: "you" }, "User name has changed, so type the password again"],
  ["email", { host: "b.example", user: undefined }, "goes"],
  ["email", { host: "b.example", password: "new" }, "goes"],
  ["ntfy", {}, "is kept"],
  ["ntfy", { url: "https://ntfy.example/new" }, "is kept"],
  ["ntfy", { url: "http://ntfy.example/old" }, "Topic URL has changed, so type the access token"],
  ["ntfy", { url: "https://other.example/old" }, "Topic URL has changed, so type the access token"],
  ["telegram", { apiUrl: "https://other.example" }, "API URL has changed, so type the bot token"],
])("an edit of %s to %j with its secret left empty: %s", (kind, edit, outcome) => {
  const { fields } = CHANNEL_FORMS.find((form) => form.kind === kind);
  const shown = withoutSecrets(fields, STORED[kind]);
  expect(Object.values(shown)).not.toContain(SECRET);
  const values = withKeptSecrets(fields, STORED[kind], { ...shown, ...edit });
  const fate = Object.values(values).includes(SECRET) ? "is kept" : "goes";
  expect(typeof values === "string" ? values : fate).toContain(outcome);
});

describe("e-mail", () => {
  const base = { kind: "email", host: "127.0.0.1", from: "keep@example.com", to: "a@example.com" };
  const login = { user: "keep", password: SECRET };

  it.each([
    [
      535,
      "5.7.139 Authentication unsuccessful, basic authentication is disabled.",
      "takes no passwords",
    ],
    [
      550,
      "5.7.30 Basic authentication is not supported for Client Submission.",
      "takes no passwords",
    ],
    [
      535,
      "5.7.139 Authentication unsuccessful, SmtpClientAuthentication is disabled for the Tenant.",
      "SMTP AUTH turned off",
    ],
    [
      535,
      "5.7.139 Authentication unsuccessful, the user credentials were incorrect.",
      "user name or password",
    ],
    [534, "5.7.9 Application-specific password required.", "an app password"],
  ])("names the cause behind %i %s", async (responseCode, said, cause) => {
    const onAuth = (_, __, done) => done(Object.assign(new Error(said), { responseCode }));
    const { port, close } = await startSmtpReceiver({ onAuth });
    onTestFinished(close);
    const failure = await failureOf({ ...base, ...login, port, security: "none" });
    expect(failure.message).toContain(cause);
  });

  async function startServer(options = {}) {
    const server = await startSmtpReceiver({
      onAuth: ({ username, password }, _, done) =>
        password === SECRET ? done(null, { user: username }) : done(new Error(`Not ${password}`)),
      ...options,
    });
    onTestFinished(server.close);
    return { mails: server.mails, config: { ...base, port: server.port, security: "none" } };
  }

  it("signs in, and reaches every recipient", async () => {
    const { mails, config } = await startServer();
    await send({ ...config, ...login, to: "a@example.com, root@localhost" });
    expect(mails).toMatchObject([
      {
        user: "keep",
        recipients: ["a@example.com", "root@localhost"],
        subject: "[memkeep] scout failed",
        text: `The push was rejected.\n\n${LINK}\n`,
        messageId: "<msg_1@example.com>",
      },
    ]);
  });

  it("lets no text become a header or HTML", async () => {
    const { mails, config } = await startServer();
    await send(config, hostileMessage());
    const [{ recipients, headers, html, subject }] = mails;
    expect([recipients, headers.has("bcc"), html]).toEqual([["a@example.com"], false, false]);
    expect(subject).toContain("\\nBcc: other@example.com");
  });

  it("does not repeat a password that the server repeats", async () => {
    const { config } = await startServer();
    const failure = await failureOf({ ...config, ...login, password: `${SECRET}!` });
    expect(failure.message).toContain("refused the user name or password (535)");
    expect(inspect(failure)).not.toContain(SECRET);
  });

  it.each([
    ["offers no STARTTLS", "starttls", { disabledCommands: ["STARTTLS"] }],
    ["upgrades with an untrusted certificate", "starttls", {}],
    ["greets with an untrusted certificate", "tls", { secure: true }],
  ])("sends nothing to a server that %s", async (_, security, options) => {
    const { mails, config } = await startServer(options);
    expect((await failureOf({ ...config, ...login, security })).message).toContain("encryption");
    expect(mails).toEqual([]);
  });

  it.each([
    ["to", { to: "a@example.com\r\nBcc: b@example.com" }],
    ["from", { from: "nobody" }],
    ["port", { port: "70000" }],
    ["password", { user: "keep" }],
    ["security", { ...login, host: "smtp.example.com", security: "none" }],
  ])("refuses a bad %s", (field, change) => {
    const { error } = channelConfigSchema.safeParse({ ...base, ...change });
    expect(error?.issues.map(({ path }) => path[0])).toEqual([field]);
  });
});

it.each([
  ["url", { kind: "slack", url: "file:///notes" }],
  ["url", { kind: "ntfy", url: "http://127.0.0.1/" }],
  ["url", { kind: "ntfy", url: "topic" }],
  ["token", { kind: "telegram", token: "1:a/../b", chat: "1" }],
  ["secret", { kind: "webhook", url: "http://127.0.0.1/", secret: "short" }],
])("refuses a channel with a bad %s", (field, config) => {
  expect(channelConfigSchema.safeParse(config).error?.issues[0].path).toEqual([field]);
});
