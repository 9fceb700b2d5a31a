/** Two members and a guest, with the real runner. */
import fs from "node:fs";
import { founded, joined, NOTE, Peer, RULES, TARGETS } from "../sharing/support.ts";
import { makeKey } from "../support/age.ts";
import { TestAgent } from "../support/agent.ts";
import type { ListedAgent } from "../support/dashboard.ts";
import { git, PLAIN_GIT_ENV } from "../support/git.ts";
import { expectAccessible, signIn, visit } from "./support/browser.ts";
import { expect, test } from "./support/test.ts";

const statesOf = ({ machines }: ListedAgent) =>
  machines
    .map(({ name, state }) => `${name} ${state}`)
    .sort()
    .join();

async function connect(desk: Peer, { url, enrollToken }) {
  await desk.must(["connect", url, enrollToken, "--name", "desk", "--no-schedule"]);
}

async function runAsGuest(invitation: string) {
  const container = new Peer();
  // An image in which the runner has run before has an id of its own.
  container.write({ ".local/state/memkeep/machine.json": '{"id":"from-the-image","name":"ci"}' });
  const write = `echo "Cache the build." > ${container.path("memory/ci.md")}`;
  await container.must(["run", ...TARGETS, "--", "sh", "-c", write], {
    env: { MEMKEEP_INVITE: invitation },
  });
  return container;
}

test("each machine of a shared agent has its row, from invitation to removal", async ({
  page,
  startDashboard,
}) => {
  const { desk, remote } = await founded();
  const dashboard = await startDashboard({ MEMKEEP_GIT_REMOTES: remote.dir });
  const shows = (states: string) =>
    dashboard.agent(
      "scout",
      (seen) => seen.remoteHead === remote.head() && statesOf(seen) === states,
    );
  await connect(desk, dashboard);
  const laptop = await joined(desk, "laptop");
  await shows("desk verified,laptop verified");

  // A member's signature proves the head while its report is held up.
  const connection = fs.readFileSync(laptop.statePath("dashboard.json"));
  fs.rmSync(laptop.statePath("dashboard.json"));
  laptop.write({ [NOTE]: `${RULES}Name the machine.\n` });
  await laptop.sync();
  expect(await shows("desk verified,laptop verified")).toMatchObject({
    reason: expect.stringContaining("agree"),
  });
  fs.writeFileSync(laptop.statePath("dashboard.json"), connection);

  const container = await runAsGuest(await desk.invite("ci", "--guest"));
  const waiting = await dashboard.agent("scout", "partial");
  expect(waiting.troubles).toMatchObject([
    { cause: "behind", remedy: { command: "memkeep pull scout" } },
  ]);
  const { token } = JSON.parse(fs.readFileSync(container.statePath("dashboard.json"), "utf8"));
  const invite = () => dashboard.call("/api/v1/machines/invite", token, { name: "more" });
  expect((await invite()).status).toBe(403);

  await laptop.sync();
  await signIn(page, dashboard);
  await expect(page.getByRole("rowheader")).toContainText("ci, desk, laptop");
  await expect(page.getByRole("table")).toContainText("On laptop:");
  await visit(page, `/agents/${waiting.id}`);
  await expect(page.getByRole("region", { name: "Machines" })).toContainText(/desk.*laptop.*ci/);
  for (const name of ["desk", "laptop", "ci"])
    await expect(page.getByRole("region", { name: "History" })).toContainText(`signed by ${name}`);
  await expectAccessible(page);
  await visit(
    page,
    `/machines/${waiting.machines.find(({ name }) => name === "laptop")!.id}/restore`,
  );
  await expect(page.locator("main")).toContainText("memkeep invite scout --name=laptop");
  await expect(page.locator("main")).not.toContainText("--take-over");
  await expectAccessible(page);

  await laptop.pull();
  await shows("ci verified,desk verified,laptop verified");

  // An edit on the web proves nothing.
  remote.commit({ "memory/web.md": "Unsigned.\n" });
  const edited = await dashboard.agent("scout", (seen) => seen.remoteHead === remote.head());
  expect(edited.reason).not.toContain("agree");
  await desk.pull();

  // Nor does a commit that copies a member's id and signature.
  const checkout = remote.clone();
  const [email, ...message] = remote.git("log", "-1", "--format=%ce%n%B").split("\n");
  PLAIN_GIT_ENV.GIT_COMMITTER_EMAIL = email;
  git(checkout, "commit", "--quiet", "--allow-empty", "-m", message.join("\n"));
  PLAIN_GIT_ENV.GIT_COMMITTER_EMAIL = PLAIN_GIT_ENV.GIT_AUTHOR_EMAIL;
  git(checkout, "push", "--quiet");
  await dashboard.agent("scout", (seen) => seen.remoteHead === remote.head());
  await visit(page, `/agents/scout/history/${remote.head()}`);
  await expect(page.locator("main")).toContainText("said to be from desk");
  await desk.sync();

  for (const name of ["ci", "laptop"]) await desk.must(["members", "scout", `--remove=${name}`]);
  expect((await laptop.sync()).failure?.code).toBe("taken-over");
  await shows("desk verified");
  expect((await invite()).status).toBe(401);
});

test("it follows the members of a backup that it cannot open", async ({ startDashboard }) => {
  const desk = new Peer();
  const { remote } = new TestAgent(
    { "tracker/board.md": "- [ ] Call\n", [NOTE]: RULES },
    undefined,
    desk,
  );
  const dashboard = await startDashboard({ MEMKEEP_GIT_REMOTES: remote.dir });
  await connect(desk, dashboard);
  await desk.add("scout", "--encrypt", "--recipient", makeKey().recipient);
  await joined(desk, "laptop");
  await dashboard.agent("scout", (seen) => statesOf(seen) === "desk verified,laptop verified");
  await runAsGuest(await desk.invite("ci", "--guest"));
  expect(await dashboard.agent("scout", "partial")).toMatchObject({
    encryption: "locked",
    troubles: [{ cause: "behind" }],
  });
});
