import { Box } from "../support/box.ts";
import { TestRemote } from "../support/git.ts";
import { AGENTS, filesOn, readBack, settle } from "../support/lost-machine.ts";
import { TestMachine } from "../support/machine.ts";
import { enrollMachine, failedWith, waited } from "../support/reports.ts";
import { scratchDir } from "../support/scratch.ts";
import { expectAccessible, signIn, visit } from "./support/browser.ts";
import { expect, test } from "./support/test.ts";

const HOUR = 3_600_000;

test("a machine that sleeps or is away excuses its agents", async ({ demoPage: page }) => {
  await visit(page, "/machines");
  const desktop = page.getByRole("article", { name: "desktop" });
  const finch = desktop.getByRole("link", { name: "finch" });
  const form = desktop.locator("form", { hasText: "Away" });
  await expect(finch).toHaveText("finch stale");
  await expect(desktop).toContainText("It is silent each night");
  // The laptop has the same nights, and is marked already.
  await expect(page.getByText("It is silent each night")).toHaveCount(1);
  await expect(page.getByRole("article", { name: "laptop" })).toContainText("compass away");

  await form.getByLabel("Away until").fill("2020-01-01");
  await form.getByRole("button").click();
  await expect(form.getByRole("status")).toContainText("That day is over.");
  await form.getByLabel("Away until").fill("2099-01-01");
  await form.getByRole("button").click();
  await expect(finch).toHaveText("finch away");
  await desktop.getByRole("button", { name: "It is back" }).click();
  await expect(finch).toHaveText("finch stale");
});

test("the install line connects a machine once, and revoking refuses it", async ({
  page,
  startDashboard,
}) => {
  const dashboard = await startDashboard();
  await signIn(page, dashboard);
  await visit(page, "/machines");
  await expect(page.getByText("Only this machine can reach")).toContainText("MEMKEEP_HOST");
  await page.getByRole("button", { name: "Add a machine" }).click();
  const [url, token] = (await page.getByText("curl -").innerText()).split(" ").slice(-2);
  await new TestMachine().must(["connect", url!, token!, "--name", "shed", "--no-schedule"]);
  expect((await new TestMachine().run(["connect", url!, token!, "--no-schedule"])).status).toBe(1);

  const box = await enrollMachine(dashboard);
  await visit(page, "/machines");
  await expect(page.getByRole("article", { name: "shed" })).not.toContainText("Outdated");
  const card = page.getByRole("article", { name: "box" });
  await card.getByRole("button", { name: "Revoke" }).click();
  await expect(card).toContainText("Revoked");
  expect((await box.send()).status).toBe(401);
});

test("an outdated runner and a timer that never fires are pointed out", async ({
  page,
  startDashboard,
}) => {
  const dashboard = await startDashboard();
  const box = await enrollMachine(dashboard);
  await box.send({ trigger: "cycle", ...waited(5 * HOUR) });
  await box.send({ trigger: "cycle", ...waited(2 * HOUR) });
  await signIn(page, dashboard);
  await expect(page.getByRole("list", { name: "Warnings" }).getByRole("listitem")).toContainText([
    "1 timer does not fire",
    "1 runner is outdated",
  ]);

  await visit(page, "/machines");
  const card = page.getByRole("article", { name: "box" });
  await expect(card.locator("code")).toContainText(["memkeep doctor", "memkeep upgrade"]);
  await expectAccessible(page);

  await card.getByLabel("This machine sleeps").click();
  await dashboard.agent("atlas", "away");
  await expect(card.getByRole("link", { name: "atlas" })).toHaveText("atlas away");
  await expect(card.getByLabel("This machine sleeps")).toBeChecked();

  await card.getByLabel("This machine sleeps").click({ clickCount: 3 });
  await dashboard.agent("atlas", "stale");
  await expect(card.getByRole("link", { name: "atlas" })).toHaveText("atlas stale");
  await expect(card.getByLabel("This machine sleeps")).not.toBeChecked();
});

test("a machine with notes that no backup has is not offered for removal, until they are given up", async ({
  page,
  startDashboard,
}) => {
  const dashboard = await startDashboard();
  await (await enrollMachine(dashboard, "successor")).send();
  const { failure, ...failed } = failedWith("taken-over");
  const unsaved = { ...failed, failure: { ...failure!, path: "memory/offline.md" } };
  await (await enrollMachine(dashboard, "former")).send(unsaved);
  await signIn(page, dashboard);
  await expect(page.getByRole("table")).toContainText("former no longer backs it up");

  await visit(page, "/machines");
  const card = page.getByRole("article", { name: "former" });
  await expect(card).toContainText("It has notes of atlas that are in no backup");
  await expect(card).not.toContainText("it is gone, remove it");
  await expectAccessible(page);
  await card.getByRole("button", { name: "Give them up" }).click();
  await expect(card).toContainText("it is gone, remove it");
});

test("machines with one name are told apart, renamed and removed", async ({
  page,
  startDashboard,
}) => {
  const dashboard = await startDashboard();
  const lost = await enrollMachine(dashboard);
  await lost.send();
  const other = new TestMachine();
  await other.must([
    "connect",
    dashboard.url,
    dashboard.enrollToken,
    "--name",
    "box",
    "--no-schedule",
  ]);
  await signIn(page, dashboard);
  await visit(page, "/machines");
  await expect(page.getByText("Name clash")).toHaveCount(2);

  const card = page.locator(`[id="${lost.machineId}"]`);
  await card.getByText("Rename or remove").click();
  await card.getByLabel("Name", { exact: true }).fill("old box");
  await card.getByRole("button", { name: "Rename" }).click();
  await expect(card.getByRole("heading")).toHaveText("old box");
  await other.must(["connect", "--name", "shed"]);
  await card.getByRole("button", { name: "Remove" }).click();
  await expect(page.getByRole("article").getByRole("heading")).toHaveText(["shed"]);
  expect([(await lost.send()).status, await dashboard.agents()]).toEqual([401, []]);
});

test("one line turns a bare machine into a lost one's successor", async ({
  page,
  startDashboard,
}) => {
  const [old, backups] = [new TestMachine(), scratchDir()];
  const dashboard = await startDashboard({ MEMKEEP_GIT_REMOTES: `${backups}/` });
  old.write({ ".claude/CLAUDE.md": "Be brief.\n" });
  await old.must([
    "connect",
    dashboard.url,
    dashboard.enrollToken,
    "--no-schedule",
    "--name",
    "shed",
  ]);
  await signIn(page, dashboard);
  await expect(page.getByRole("region", { name: "no backup covers" })).toContainText(
    "memkeep add setup-shed --setup",
  );
  await settle(old, (agent) => ["--remote", new TestRemote({ dir: `${backups}/${agent}` }).dir]);
  const { machineId } = await dashboard.agent("setup", "verified");

  await visit(page, "/machines");
  await page.getByRole("link", { name: "Restore elsewhere" }).click();
  await page.getByRole("button", { name: "Make the line" }).click();
  const line = await page.getByText("curl -").innerText();
  const spare = new Box();
  spare.write({ ".claude": null, "trackers/birch/mine.md": "In the way.\n" });
  const paste = () => spare.shell(line, { env: spare.env });
  expect((await paste()).stdout).toContain("it is not empty");

  // Its token is spent by now.
  spare.write({ "trackers/birch": null });
  const pasted = await paste();
  expect(pasted.status, pasted.stdout + pasted.stderr).toBe(0);
  expect(readBack(spare)).toEqual(filesOn(spare));
  for (const name of AGENTS)
    await dashboard.agent(
      name,
      (agent) => agent.state === "verified" && agent.machineId !== machineId,
    );
});

test("the command for a dead machine names its backups, from which the runner plans", async ({
  demo,
  demoPage: page,
}) => {
  await visit(page, "/machines");
  await page
    .getByRole("article", { name: "desktop" })
    .getByRole("link", { name: "Restore elsewhere" })
    .click();
  const command = await page.getByText("memkeep restore --machine").innerText();
  expect(command).toMatch(/^memkeep restore --machine=desktop --take-over( --backup=\S+)+$/);
  const spare = new TestMachine();
  spare.write({ ".gitconfig": demo.github.gitConfig() });
  // Only the plan, since a take-over would change the demo for the other tests.
  const { stdout } = await spare.must([
    ...command.replaceAll("'", "").split(" ").slice(1),
    "--no-clone",
    "--dry-run",
  ]);
  expect(stdout).toContain(`tracker → ${spare.path("code/finch/tracker")}`);
});
