/** An agent with many versions of a log that is large enough to be left for later. */
import { execFileSync } from "node:child_process";
import { listMissing } from "../../agent-runner/src/repository/partial.ts";
import { Repository } from "../../agent-runner/src/repository/repository.ts";
import { Peer } from "../sharing/support.ts";
import { BOARD, LESSON, TestAgent } from "../support/agent.ts";
import { PLAIN_GIT_ENV, type TestRemote } from "../support/git.ts";

export const VERSIONS = 230;
export const SECRET = "marmalade-4711";
const FILLER = "- Gave the exporter a pool of its own.\n".repeat(1000);
export const logOf = (version: number) =>
  `${FILLER}- Entry number ${version} opens with ${version === 5 ? SECRET : "a knock"} today.\n`;

export function addVersions(remote: TestRemote): void {
  const commits = Array.from({ length: VERSIONS }, (_, version) => {
    const from = version === 0 ? `from ${remote.head()}\n` : "";
    const file = `M 100644 inline log.md\ndata ${logOf(version).length}\n${logOf(version)}\n`;
    return `commit refs/heads/main\ncommitter a <a@example.invalid> ${1e9 + version} +0000\ndata 0\n${from}${file}`;
  });
  const options = { cwd: remote.dir, env: PLAIN_GIT_ENV, input: commits.join("") };
  execFileSync("git", ["fast-import", "--quiet"], options);
}

export async function veteran() {
  const desk = new Peer();
  const agent = new TestAgent({ ...BOARD, ...LESSON }, undefined, desk);
  await desk.must(["backup", "scout"]);
  addVersions(agent.remote);
  await desk.pull();
  return { desk, remote: agent.remote };
}

export const cacheOf = (machine: Peer) => machine.statePath("agents/scout/cache.git");
export const countLeftOut = async (machine: Peer) =>
  (await listMissing(new Repository(cacheOf(machine)), "--all")).length;
