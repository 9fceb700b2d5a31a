/** The dashboard's settings, all from the environment. scripts/reference/settings.ts describes each. */
import { isIP } from "node:net";
import os from "node:os";
import path from "node:path";
import { messageOf } from "memkeep/protocol/failure";
import { parseRemote } from "memkeep/protocol/remote-url";
import { shellCommand } from "memkeep/protocol/text";
import { readReviewSettings } from "memkeep/reviewer/settings";
import * as z from "zod";
import { Refusal } from "./refusal.ts";
import { runtime } from "./runtime.ts";

export type DatabaseAddress =
  { dialect: "sqlite"; file: string } | { dialect: "postgresql"; url: string };

const whole = (min: number, max: number) => {
  const error = `must be a whole number from ${min} to ${max}`;
  return z.coerce.number({ error }).int(error).min(min, error).max(max, error);
};

const webUrl = z.url({ protocol: /^https?$/, error: "must be an http:// or https:// URL" });

const baseUrl = webUrl
  .pipe(z.string().regex(/^\w+:\/\/[^@?#]+$/, "must have no user, password, query or fragment"))
  .transform((url) => new URL(url).href.replace(/\/+$/, ""));

const token = z.string().regex(/^[!-~]+$/, "must be one word of plain ASCII");
const fixedToken = token.min(8, "must be at least 8 characters long");

export const webhookSecretSchema = z
  .string()
  .regex(
    /^whsec_[A-Za-z0-9+/]{32,86}={0,2}$/,
    "must be whsec_ followed by 24 to 64 bytes in base64",
  );

const list = (isValid: (item: string) => boolean, error: string) =>
  z
    .string()
    .transform((text) => text.split(",").flatMap((item) => item.trim() || []))
    .refine((items) => items.every(isValid), error)
    .default([]);

function isAddressRange(text: string): boolean {
  const [, address = "", bits = "0"] = /^([^/]+)(?:\/(\d+))?$/.exec(text) ?? [];
  return isIP(address) !== 0 && Number(bits) <= (isIP(address) === 4 ? 32 : 128);
}

export const environmentSchema = z.object({
  MEMKEEP_HOST: z
    .string()
    .refine(
      (host) => isIP(host) !== 0 || /^[\w.-]+$/.test(host),
      "must be an IP address or a host name, without a port",
    )
    .default("127.0.0.1"),
  PORT: whole(0, 65_535).default(3000),
  MEMKEEP_URL: baseUrl
    .refine((url) => url === new URL(url).origin, "must have no path: use a host name of its own")
    .optional(),
  MEMKEEP_TLS: z
    .string()
    .toLowerCase()
    .pipe(z.enum(["own", "off"], "must be own or off"))
    .optional(),
  MEMKEEP_DATA_DIR: z.string().optional(),
  MEMKEEP_DATABASE_URL: z
    .string()
    .refine(
      (url) =>
        /^file:./.test(url) || (isPostgresUrl(url) && URL.canParse(url.replace("@/", "@_/"))),
      "must be postgres://USER:PASSWORD@HOST/DATABASE, or file:PATH for SQLite",
    )
    .optional(),
  MEMKEEP_PASSWORD: z.string().optional(),
  MEMKEEP_ENROLL_TOKEN: fixedToken.optional(),
  MEMKEEP_API_TOKEN: fixedToken.optional(),
  MEMKEEP_NOTES_TOKEN: fixedToken.optional(),
  MEMKEEP_GITHUB_TOKEN: token.optional(),
  MEMKEEP_GITHUB_API_URL: baseUrl.default("https://api.github.com"),
  MEMKEEP_GIT_REMOTES: list(
    (prefix) => parseRemote(prefix.replace(/:$/, ":/")) !== null,
    "must be git URLs or absolute paths, separated by commas",
  ),
  MEMKEEP_CHECK_SECONDS: whole(1, 86_400).default(300),
  MEMKEEP_WEBHOOK_URL: webUrl.optional(),
  MEMKEEP_WEBHOOK_SECRET: webhookSecretSchema.optional(),
  MEMKEEP_HEARTBEAT_URL: webUrl.optional(),
  MEMKEEP_TRUSTED_PROXIES: list(
    isAddressRange,
    "must be IP addresses or ranges such as 10.0.0.0/8, separated by commas",
  ),
  MEMKEEP_REPORTS_PER_MINUTE: whole(1, 10_000_000).default(10_000),
  MEMKEEP_DEV_CHECKOUT: z.string().optional(),
});

type Environment = Record<string, string | undefined>;

export function isPostgresUrl(url: string): boolean {
  return /^postgres(ql)?:\/\//.test(url);
}

const isLoopback = (host: string) => /^(127\.[\d.]+|localhost|\[?::1\]?)$/i.test(host);

function absolute(file: string): string {
  return path.resolve(file.replace(/^~(?=\/|$)/, () => os.homedir()));
}

function databaseAddress(url: string): DatabaseAddress {
  return isPostgresUrl(url)
    ? { dialect: "postgresql", url }
    : { dialect: "sqlite", file: absolute(url.slice("file:".length)) };
}

function reviewSettings(environment: Environment) {
  try {
    return readReviewSettings(environment);
  } catch (error) {
    throw new Refusal(messageOf(error));
  }
}

/** Throws a Refusal that names each bad setting. It never quotes a value, which may be a secret. */
export function parseSettings(environment: Environment) {
  const given = Object.entries(environment).filter(([, value]) => value !== "");
  const { data: env, error } = environmentSchema.safeParse(Object.fromEntries(given));
  if (error) {
    const lines = error.issues.map((issue) => `${String(issue.path[0])} ${issue.message}.`);
    throw new Refusal([...new Set(lines)].join("\n"));
  }
  if (env.MEMKEEP_API_TOKEN && env.MEMKEEP_API_TOKEN === env.MEMKEEP_ENROLL_TOKEN) {
    throw new Refusal("MEMKEEP_API_TOKEN must differ from MEMKEEP_ENROLL_TOKEN.");
  }
  const { MEMKEEP_NOTES_TOKEN: notesToken } = env;
  if (notesToken && [env.MEMKEEP_API_TOKEN, env.MEMKEEP_ENROLL_TOKEN].includes(notesToken)) {
    throw new Refusal(
      "MEMKEEP_NOTES_TOKEN must differ from MEMKEEP_API_TOKEN and MEMKEEP_ENROLL_TOKEN.",
    );
  }
  const dataHome = environment.XDG_DATA_HOME || "~/.local/share";
  const dataDir = absolute(env.MEMKEEP_DATA_DIR ?? `${dataHome}/memkeep-dashboard`);
  // With MEMKEEP_URL, a proxy adds HTTPS, or the owner has written http:// for a private network.
  const isExposed = !isLoopback(env.MEMKEEP_HOST) && env.MEMKEEP_URL === undefined;
  const hasOwnTls = env.MEMKEEP_TLS ? env.MEMKEEP_TLS === "own" : isExposed;
  return {
    host: env.MEMKEEP_HOST,
    port: env.PORT,
    /** MEMKEEP_URL, without a final slash. `dashboardUrl` also covers its absence. */
    publicUrl: hasOwnTls ? env.MEMKEEP_URL?.replace(/^http:/, "https:") : env.MEMKEEP_URL,
    hasOwnTls,
    dataDir,
    database: databaseAddress(env.MEMKEEP_DATABASE_URL ?? `file:${dataDir}/memkeep.db`),
    password: env.MEMKEEP_PASSWORD,
    enrollToken: env.MEMKEEP_ENROLL_TOKEN,
    apiToken: env.MEMKEEP_API_TOKEN,
    notesToken: env.MEMKEEP_NOTES_TOKEN,
    githubToken: env.MEMKEEP_GITHUB_TOKEN,
    githubApiUrl: env.MEMKEEP_GITHUB_API_URL,
    gitRemotes: env.MEMKEEP_GIT_REMOTES,
    checkIntervalMs: env.MEMKEEP_CHECK_SECONDS * 1000,
    webhookUrl: env.MEMKEEP_WEBHOOK_URL,
    webhookSecret: env.MEMKEEP_WEBHOOK_SECRET,
    heartbeatUrl: env.MEMKEEP_HEARTBEAT_URL,
    trustedProxies: env.MEMKEEP_TRUSTED_PROXIES,
    reportsPerMinute: env.MEMKEEP_REPORTS_PER_MINUTE,
    review: reviewSettings(environment),
    /** The built package. Its `runner/` holds memkeep.cjs and build.json. */
    distDir: absolute("dist"),
    /** Set by `npm run dev`: the checkout whose pages are served as they are edited. */
    devCheckout: env.MEMKEEP_DEV_CHECKOUT,
  };
}

export type Settings = ReturnType<typeof parseSettings>;

export function settings(): Settings {
  return (runtime.settings ??= parseSettings(process.env));
}

export function applySettings(value: Settings): void {
  runtime.settings = value;
}

/** The address that others reach the dashboard by, without a final slash. */
export function dashboardUrl(): string {
  const { publicUrl, hasOwnTls, host, port } = settings();
  if (publicUrl) return publicUrl;
  const name = host === "0.0.0.0" || host === "::" ? os.hostname() : host;
  return `${hasOwnTls ? "https" : "http"}://${isIP(name) === 6 ? `[${name}]` : name}:${port}`;
}

/** The address as a runner is given it: with the pin of the dashboard's own key, if it has one. */
export function pinnedAddress(): string {
  return runtime.tls ? `${dashboardUrl()}#${runtime.tls.pin}` : dashboardUrl();
}

/** Whether other machines have no way to reach the dashboard. */
export function isLoopbackOnly(): boolean {
  return isLoopback(new URL(dashboardUrl()).hostname);
}

/** How this dashboard was started, which is how its other commands can be run here. */
export function dashboardCommand(): string {
  const { npm_lifecycle_event: script } = process.env;
  if (script === "start") return "npm start --";
  if (script === "npx") return "npx memkeep-dashboard";
  const program = process.argv[1] ?? "";
  return program.endsWith(".js") ? shellCommand("node", program) : "memkeep-dashboard";
}
