/** Codex as a reviewer. No one switch takes its tools away, and its features' names vary by version. */
import fs from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { parse } from "smol-toml";
import * as z from "zod/mini";
import { errnoOf } from "../protocol/failure.ts";
import { decodeText } from "../protocol/text.ts";
import { NoAnswer } from "./failure.ts";
import { type Call, runCall } from "./process.ts";

type Table = Record<string, unknown>;

/** All that is kept of the user's config: which model, where, as whom, and its telemetry settings. */
const KEPT = [
  ...["model", "model_provider", "openai_base_url", "chatgpt_base_url"],
  ...["cli_auth_credentials_store", "forced_login_method", "analytics", "feedback"],
];

const OVERRIDES = {
  web_search: "disabled",
  project_doc_max_bytes: 0,
  agents: { enabled: false },
  skills: { include_instructions: false, bundled: { enabled: false } },
  tools: { experimental_request_user_input: { enabled: false } },
  check_for_update_on_startup: false,
  otel: { exporter: "none", trace_exporter: "none", metrics_exporter: "none" },
};

/** What its catalog says of a model that has no tools. These fields give some whatever the features say. */
const TOOLLESS = {
  tool_mode: null,
  multi_agent_version: null,
  apply_patch_tool_type: null,
  experimental_supported_tools: [],
  supports_search_tool: false,
};

const catalogSchema = z.object({ models: z.array(z.record(z.string(), z.unknown())) });

const isTable = (value: unknown): value is Table =>
  typeof value === "object" && value !== null && !Array.isArray(value);

function inlineToml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inlineToml).join(",")}]`;
  if (!isTable(value)) return JSON.stringify(value);
  return `{${Object.entries(value)
    .map(([key, each]) => `${JSON.stringify(key)}=${inlineToml(each)}`)
    .join(",")}}`;
}

const codexHome = () =>
  process.env.CODEX_HOME || path.join(/* turbopackIgnore: true */ os.homedir(), ".codex");

async function readUserConfig(): Promise<Table> {
  const home = codexHome();
  const file = path.join(/* turbopackIgnore: true */ home, "config.toml");
  try {
    const config = parse(decodeText(await fs.readFile(/* turbopackIgnore: true */ file)));
    const { profile, profiles } = config;
    const chosen =
      typeof profile === "string" && isTable(profiles) ? (profiles as Table)[profile] : undefined;
    return { ...config, ...(isTable(chosen) && chosen) };
  } catch (error) {
    if (errnoOf(error) === "ENOENT") return {};
    // Going on without it could send notes to another provider than the user's.
    throw new NoAnswer(`${file} cannot be read, so it is not known which model Codex uses`);
  }
}

/** Other users can read a command line, so a provider's credentials go by the environment. */
function providerOf({ model_provider: name, model_providers: all }: Table) {
  const env: Record<string, string> = {};
  const provider = typeof name === "string" && isTable(all) ? all[name] : undefined;
  if (!isTable(provider)) return { env, settings: {} };
  const toVariable = (value: unknown) => {
    const variable = `MEMKEEP_REVIEW_SECRET_${Object.keys(env).length}`;
    env[variable] = String(value);
    return variable;
  };
  const { experimental_bearer_token: token, http_headers: headers, ...rest } = provider;
  if (token !== undefined) rest.env_key ??= toVariable(token);
  if (isTable(headers)) {
    const moved = Object.entries(headers).map(
      ([header, value]) => [header, toVariable(value)] as const,
    );
    rest.env_http_headers = {
      ...Object.fromEntries(moved),
      ...(isTable(rest.env_http_headers) && rest.env_http_headers),
    };
  }
  return { env, settings: { model_providers: { [String(name)]: rest } } };
}

type Query = (...args: string[]) => Promise<string>;

/** Every feature that this version has, so that a new tool is turned off without being known here. */
async function listFeatures(query: Query): Promise<string[]> {
  const features = (await query("features", "list"))
    .split("\n")
    .flatMap(
      (line) =>
        /^([\w.]+) +(?!removed|deprecated)\w.* (?:true|false)$/.exec(line.trim())?.[1] ?? [],
    );
  if (features.includes("shell_tool")) return features;
  throw new NoAnswer(
    "this version of Codex does not list its shell as a feature that can be turned off",
  );
}

async function toollessCatalog(query: Query): Promise<string> {
  const listing = await query("debug", "models");
  try {
    const { models } = catalogSchema.parse(JSON.parse(listing));
    return JSON.stringify({ models: models.map((model) => ({ ...model, ...TOOLLESS })) });
  } catch {
    throw new NoAnswer("this version of Codex does not say which tools its models have");
  }
}

/** No switch stops Codex from sending its home's AGENTS.md, so it gets a home that has only the login. */
async function withoutInstructions(cwd: string, config: Table): Promise<Record<string, string>> {
  const [own, home] = [path.resolve(/* turbopackIgnore: true */ codexHome()), `${cwd}/home`];
  const names = await fs.readdir(/* turbopackIgnore: true */ own).catch((): string[] => []);
  if (!names.some((name) => /^AGENTS(\.override)?\.md$/i.test(name))) return {};
  if (config.cli_auth_credentials_store === "keyring")
    throw new NoAnswer(
      'Codex would send its AGENTS.md along, unless its cli_auth_credentials_store is "file"',
    );
  await fs.mkdir(home);
  // Links, so that a token which Codex refreshes is saved where the user's own Codex looks.
  for (const name of names.filter((each) => ["auth.json", ".env"].includes(each)))
    await fs.symlink(`${own}/${name}`, `${home}/${name}`);
  return { CODEX_HOME: home };
}

/** `cwd` is a folder of the call's own. */
export async function codexCall(cwd: string, signal: AbortSignal): Promise<Call> {
  const codex = { name: "codex", program: "codex", cwd };
  const query: Query = (...args) => runCall({ ...codex, args }, "", signal);
  const features = await listFeatures(query);
  const catalog = path.join(/* turbopackIgnore: true */ cwd, "models.json");
  await fs.writeFile(catalog, await toollessCatalog(query));
  const config = await readUserConfig();
  const { env, settings } = providerOf(config);
  const options = [
    ...Object.entries(config).filter(([key]) => KEPT.includes(key)),
    ...Object.entries({ ...settings, ...OVERRIDES, model_catalog_json: catalog }),
  ];
  const args = [
    ...["exec", "--ephemeral", "--ignore-user-config", "--skip-git-repo-check", "-s", "read-only"],
    ...features.flatMap((feature) => ["--disable", feature]),
    ...options.flatMap(([key, value]) => ["-c", `${key}=${inlineToml(value)}`]),
  ];
  return { ...codex, env: { ...env, ...(await withoutInstructions(cwd, config)) }, args };
}
