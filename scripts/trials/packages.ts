/** Installs memkeep as a stranger would, from tarballs and from a git URL, and uses what arrives. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { TestDashboard } from "../../test/support/dashboard.ts";
import { git, TestRemote } from "../../test/support/git.ts";
import { TestMachine, type RunOptions } from "../../test/support/machine.ts";
import { scratchDir, type Files } from "../../test/support/scratch.ts";
import manifest from "../../package.json" with { type: "json" };
import { ensureBuilt } from "../build/ensure.js";
import { inRoot, ROOT } from "../build/run.js";
import { runMainJob } from "./main-job.ts";
import { handOver, ScratchUser, UID } from "./user.ts";

const NETWORK_SETTING = /^((https?|no)_proxy|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR))$/i;

const BUILT = ["dist", "agent-runner/dist", "prisma/generated"];

const askNpm = (cwd: string, ...args: string[]) =>
  execFileSync("npm", args, { cwd, encoding: "utf8", stdio: ["ignore", "pipe", 2] }).trim();

class Installer extends ScratchUser {
  readonly prefix = path.join(this.home, "prefix");

  constructor() {
    super();
    const network = Object.entries(process.env).filter(([name]) => NETWORK_SETTING.test(name));
    Object.assign(this.env, Object.fromEntries(network), {
      PATH: `${this.prefix}/bin:${process.env.PATH}`,
      npm_config_prefix: this.prefix,
      npm_config_registry: askNpm(ROOT, "config", "get", "registry"),
      npm_config_prefer_offline: "true",
      npm_config_update_notifier: "false",
      npm_config_audit: "false",
      // Saves the downloads, but root's cache is closed to others.
      npm_config_cache: UID ? undefined : askNpm(ROOT, "config", "get", "cache"),
    });
  }

  install = (spec: string) => this.run("npm", "install", "--global", spec);
  bin = (name: string) => path.join(this.prefix, "bin", name);
  installed = (...parts: string[]) => path.join(this.prefix, "lib/node_modules", ...parts);
}

class InstalledMachine extends TestMachine {
  constructor(private readonly bundle: string) {
    super(handOver(scratchDir()));
  }

  override write(files: Files): void {
    super.write(files);
    handOver(this.home);
  }

  override start(args: string[], options?: RunOptions) {
    return super.start(args, { ...options, bundle: this.bundle, uid: UID });
  }
}

function filesIn(dir: string): string[] {
  return fs
    .readdirSync(dir, { recursive: true, encoding: "utf8" })
    .filter((file) => !fs.lstatSync(path.join(dir, file)).isDirectory())
    .sort();
}

/** Signs in as a browser without JavaScript does, and fetches each page with all that it loads. */
async function openPages({ url, password }: TestDashboard, agent: string): Promise<void> {
  const form = new FormData();
  const signInPage = await (await fetch(`${url}/sign-in`)).text();
  const hidden = /<input type="hidden" name="([^"]+)"(?: value="([^"]*)")?/g;
  for (const [, name = "", value = ""] of signInPage.matchAll(hidden)) {
    form.append(name, value.replaceAll("&quot;", '"'));
  }
  form.append("password", password);
  const post = { method: "POST", body: form, headers: { origin: url } };
  const signedIn = await fetch(`${url}/sign-in`, { ...post, redirect: "manual" });
  const cookie = signedIn.headers.getSetCookie().map((one) => one.split(";")[0]);
  const get = async (route: string) => {
    const headers = { cookie: cookie.join("; ") };
    const reply = await fetch(url + route, { headers, redirect: "manual" });
    assert.equal(reply.status, 200, `${route} answered ${reply.status}`);
    return reply.text();
  };
  const routes = ["/", `/agents/${agent}`, "/machines", "/sweep", "/morning", "/settings"];
  const pages = await Promise.all(routes.map(get));
  assert.ok(pages[0]?.includes(agent), "The fleet page does not show the agent.");
  const assets = new Set(pages.join().match(/\/(_next\/static|icons)\/[^"\\?]+/g));
  assert.ok(assets.size > 0, "The pages load no script and no style.");
  await Promise.all([...assets].map(get));
}

async function useInstalled(user: Installer): Promise<void> {
  assert.ok((await user.run("memkeep", "--version")).includes(manifest.version));
  assert.equal(await user.run("memkeep-dashboard", "--version"), manifest.version);
  const remote = new TestRemote();
  handOver(remote.dir);
  const dashboard = new TestDashboard(
    { MEMKEEP_GIT_REMOTES: remote.dir },
    { bin: user.bin("memkeep-dashboard"), uid: UID },
  );
  handOver(dashboard.env.HOME ?? "");
  try {
    await runMainJob({
      agent: "atlas",
      dashboard: await dashboard.start(),
      newMachine: () => new InstalledMachine(user.bin("memkeep")),
      repo: {
        url: remote.dir,
        head: () => remote.head(),
        rejectPushes: (isOn) => remote.hook("pre-receive", isOn ? "exit 1" : null),
      },
    });
    await openPages(dashboard, "atlas");
    const served = await dashboard.call("/api/v1/runner/memkeep.cjs", dashboard.enrollToken);
    const isSameRunner = (await served.text()) === fs.readFileSync(user.bin("memkeep"), "utf8");
    assert.ok(isSameRunner, "The dashboard serves another runner than the one installed.");
  } finally {
    await dashboard.stop();
  }
}

/** The checkout as it is now, committed or not. */
function copyCheckout(...ignoredToo: string[]): string {
  const copy = scratchDir();
  const listing = git(ROOT, "ls-files", "-z", "--cached", "--others", "--exclude-standard");
  const files = listing.split("\0").filter((name) => name && fs.existsSync(inRoot(name)));
  for (const file of [...files, ...ignoredToo]) {
    fs.cpSync(inRoot(file), path.join(copy, file), { recursive: true, verbatimSymlinks: true });
  }
  return copy;
}

function pack(checkout: string, ...flags: string[]): string {
  const dir = scratchDir();
  return path.join(dir, askNpm(checkout, "pack", "--silent", "--pack-destination", dir, ...flags));
}

async function fromTarballs(): Promise<void> {
  const user = new Installer();
  await ensureBuilt();
  // Packing rewrites package.json for a moment, which would trip tests that run meanwhile.
  const checkout = copyCheckout(...BUILT);
  fs.symlinkSync(inRoot("node_modules"), path.join(checkout, "node_modules"));
  const [runner, dashboard] = [pack(checkout, "--workspace", "agent-runner"), pack(checkout)];
  const manifestIn = (dir: string) => fs.readFileSync(path.join(dir, "package.json"), "utf8");
  assert.equal(manifestIn(checkout), manifestIn(ROOT));

  await user.install(runner);
  const alone = ["LICENSE", "README.md", "dist/NOTICES.txt", "dist/memkeep.cjs", "package.json"];
  assert.deepEqual(
    filesIn(user.installed()),
    alone.map((file) => `memkeep/${file}`),
  );

  await user.install(dashboard);
  const shipped = filesIn(user.installed("memkeep-dashboard/dist"));
  assert.deepEqual(shipped, filesIn(inRoot("dist")));
  const nativeCode = shipped.filter((file) => file.endsWith(".node"));
  assert.deepEqual(nativeCode, [], "Native code would tie the package to one platform.");
  await useInstalled(user);
}

function commitCheckout(): string {
  const repo = copyCheckout();
  git(repo, "init", "--quiet", "--template=");
  git(repo, "add", "--all");
  git(repo, "commit", "--quiet", "-m", "The checkout");
  return handOver(repo);
}

async function fromGitUrl(): Promise<void> {
  const user = new Installer();
  await user.install(`git+file://${commitCheckout()}`);
  await useInstalled(user);
}

const WAYS: Record<string, () => Promise<void>> = { git: fromGitUrl, tarballs: fromTarballs };

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(WAYS);
if (names.some((name) => !Object.hasOwn(WAYS, name))) {
  console.error("Usage: npm run try-packages [git] [tarballs]");
  process.exit(2);
}
// Each runs to its end, so that a failure leaves no npm behind in a folder that is being deleted.
await Promise.all(
  names.map(async (name) => {
    try {
      await WAYS[name]?.();
      console.log(`Installed from ${name}, on Node ${process.versions.node}: it works.`);
    } catch (error) {
      console.error(`Installed from ${name}: it fails.\n`, error);
      process.exitCode = 1;
    }
  }),
);
