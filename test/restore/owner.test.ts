import { afterAll, beforeAll, expect, it } from "vitest";
import { git } from "../support/git.ts";
import { TestMachine } from "../support/machine.ts";
import { readFiles } from "../support/scratch.ts";
import { startGitHubWithSsh } from "../support/sshd.ts";
import { KEYS, runInTerminal } from "../support/terminal.ts";
import { craft, filesIn, manifest, NO_TRIGGERS, paste, TAKE_OVER } from "./support.ts";

let host: Awaited<ReturnType<typeof startGitHubWithSsh>>;
beforeAll(async () => void (host = await startGitHubWithSsh()));
afterAll(() => host.close());

function addBackup(repoName: string, agent: string, machine: string) {
  const repo = host.github.addRepo(repoName);
  host.github.account(repo.owner).type = "Organization";
  const own = manifest({
    agent: { id: `agent-id-${repo.name}`, name: agent },
    machine: { id: `${machine}-machine-id`, name: machine },
    sources: [{ kind: "memory", path: `~/${agent}'s notes` }],
  });
  craft([own, ["memory", [["a.md", repoName]]]], repo.remote);
  return repo;
}

function withToken(machine: TestMachine, ...args: string[]) {
  const { apiUrl, token } = host.github;
  const env = { MEMKEEP_GITHUB_API_URL: apiUrl, MEMKEEP_GITHUB_TOKEN: token };
  return machine.run(["restore", ...args], { env });
}

it("lists an owner's backups by machine, and issues keys for one machine's", async () => {
  const repos = [
    addBackup("shop/a", "atlas", "dead"),
    addBackup("shop/b", "birch", "dead"),
    addBackup("shop/c", "cedar", "alive"),
  ];
  const keyCounts = () => repos.map(({ keys }) => keys.length);
  const fresh = new TestMachine();

  const listed = await withToken(fresh, "--owner=shop");
  expect(listed.stdout).toMatch(/alive.*\n +cedar +shop\/c.*\ndead.*\n +atlas.*\n +birch/);
  expect(keyCounts()).toEqual([0, 0, 0]);

  const keyed = await withToken(fresh, "--owner=shop", "--machine=dead");
  expect(keyCounts()).toEqual([1, 1, 0]);
  expect(paste(fresh, keyed.stdout, NO_TRIGGERS)).toContain("birch verified");
  expect(filesIn(fresh, "birch's notes")).toEqual({ "a.md": "shop/b" });
  expect(JSON.stringify(readFiles(fresh.home))).not.toContain(host.github.token);
});

it("lets the owner pick backups in a terminal, or cancel", async () => {
  const repos = [addBackup("pick/a", "atlas", "dead"), addBackup("pick/b", "birch", "dead")];
  const fresh = new TestMachine();
  fresh.env.MEMKEEP_GITHUB_API_URL = host.github.apiUrl;
  fresh.env.MEMKEEP_GITHUB_TOKEN = host.github.token;
  const answer = (keys: string) =>
    runInTerminal(fresh, ["restore", "--owner=pick"], [["Which of them", keys]]);

  expect((await answer(KEYS.ctrlC)).screen).toContain("Cancelled");
  const { status, screen } = await answer(`${KEYS.down} ${KEYS.enter}`);
  expect(status, screen).toBe(0);
  expect(repos.map(({ keys }) => keys.length)).toEqual([0, 1]);
  expect(paste(fresh, screen, NO_TRIGGERS)).toContain("birch verified");
});

it("brings one agent back with nothing but a token, and asks which of two namesakes", async () => {
  addBackup("lab/one", "scout", "first");
  const second = addBackup("lab/two", "scout", "second");
  const fresh = new TestMachine();

  const unclear = await withToken(fresh, "scout", "--owner=lab", "--memory=m");
  expect(unclear.stderr).toContain("several backups");

  const result = await withToken(fresh, "scout", "--owner=lab/two", "--memory=m", ...TAKE_OVER);
  expect(result.status, result.output).toBe(0);
  expect(filesIn(fresh, "m")).toEqual({ "a.md": "lab/two" });
  expect(second.remote.commits()).toHaveLength(2);
});

it("finds a backup on any branch, and among many branches once its repo is named", async () => {
  const { remote } = addBackup("odd/code", "atlas", "dead");
  const branch = (name: string) => git(remote.dir, "branch", name, "HEAD");
  branch("notes/atlas");
  branch("notes/copy");
  // With plain git, since `craft` would make an encrypted backup of it in the encrypted run.
  const empty = git(remote.dir, "hash-object", "-w", "-t", "tree", "/dev/null");
  git(remote.dir, "update-ref", "HEAD", git(remote.dir, "commit-tree", "-m", "Code", empty));
  const fresh = new TestMachine();
  const found = /1 backup\n +atlas +odd\/code#branch=notes\/atlas/;
  expect((await withToken(fresh, "--owner=odd")).stdout).toMatch(found);

  for (let number = 0; number < 10; number += 1) branch(`feature-${number}`);
  expect((await withToken(fresh, "--owner=odd")).stderr).toContain("--owner OWNER/REPO");
  const place = "--owner=odd/code#branch=notes/atlas";
  const result = await withToken(fresh, "atlas", place, "--memory=m", ...TAKE_OVER);
  expect(result.status, result.output).toBe(0);
  expect(filesIn(fresh, "m")).toEqual({ "a.md": "odd/code" });
});
