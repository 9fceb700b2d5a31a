import { startGitHub } from "../support/github/index.ts";
import { enrollMachine, failedWith, waited } from "../support/reports.ts";
import { expectAccessible, glance, refreshUntil, signIn, visit } from "./support/browser.ts";
import { rowsOf } from "./support/demo-pages.ts";
import { expect, test } from "./support/test.ts";

test("the first line says what is wrong, and problems come first with their remedy", async ({
  demo,
  demoPage: page,
}) => {
  await expect(page.locator("h1")).toHaveText("4 of 9 agents need attention");
  await expect(page).toHaveTitle("(4) Fleet · memkeep");
  await expect(page.locator("link[rel=icon]")).toHaveAttribute("href", "/icons/red.svg");
  await expect(page.getByRole("rowheader").getByRole("link")).toHaveText([
    ...["quarry", "harbor", "finch", "scribe"],
    ...["compass", "atlas", "lantern", "ledger", "tinker"],
  ]);
  await expect(rowsOf(page, "quarry")).toContainText("The repo is public");
  await expect(page.getByRole("link", { name: "Open the repo’s settings" })).toHaveAttribute(
    "href",
    `${demo.github.origin}/acme/quarry-memory/settings`,
  );
  await refreshUntil(page, () =>
    glance(rowsOf(page, "atlas")).toContainText("1 new note, 3 changed"),
  );
  // Its pushes fail, so the backup cannot say that nothing has changed.
  await expect(rowsOf(page, "harbor")).toContainText("not known");
  await expect(rowsOf(page, "harbor").getByRole("img")).toHaveAccessibleName(/\d failed/);
  await expect(rowsOf(page, "finch").getByRole("img")).toHaveAccessibleName(/\d missed/);
  await expect(rowsOf(page, "atlas").getByRole("row")).toHaveCount(1);

  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await rowsOf(page, "scribe").getByRole("button", { name: "Copy" }).click();
  await expect
    .poll(() => page.evaluate(() => navigator.clipboard.readText()))
    .toBe("memkeep backup scribe");
  const bypass = page.getByText("memkeep allow scribe -- memory/deploying.md");
  await expect(bypass).toBeHidden();
  await page.getByText("If it is no credential").click();
  await expect(bypass).toBeVisible();
  await expect(rowsOf(page, "scribe")).toContainText("would stay in the repo's history");
});

test("filters live in the URL, and survive a refresh with the focus", async ({
  demoPage: page,
}) => {
  const names = page.getByRole("rowheader").getByRole("link");
  await visit(page, "/");
  await page.getByLabel("Machine", { exact: true }).selectOption({ label: "build-box" });
  await page.getByLabel("State").selectOption("Needs attention");
  await expect(names).toHaveText(["quarry", "harbor"]);
  await page.getByRole("searchbox").fill("HARB");
  await expect(page).toHaveURL(/\?q=HARB&state=attention&machine=/);

  const lastChecked = page.getByText("GitHub was last checked").locator("time");
  const before = (await lastChecked.getAttribute("datetime"))!;
  await refreshUntil(page, () => glance(lastChecked).not.toHaveAttribute("datetime", before));
  await expect(page.getByRole("searchbox")).toBeFocused();
  await expect(page.getByRole("searchbox")).toHaveValue("HARB");

  await visit(page, page.url());
  await expect(names).toHaveText(["harbor"]);
  await page.getByRole("link", { name: "1 stale" }).click();
  await expect(names).toHaveText(["finch"]);
  await expect(page.getByLabel("State")).toHaveValue("stale");
  await expect(page.getByRole("searchbox")).toHaveValue("");
});

test("Back puts a filter's control back, though it has the focus", async ({ demoPage: page }) => {
  await page.getByRole("link", { name: "1 stale" }).click();
  await expect(page.getByLabel("State")).toHaveValue("stale");
  await page.getByLabel("State").focus();
  await page.goBack();
  await expect(page.getByLabel("State")).toHaveValue("");
});

test("the demo's healthy agents have an unbroken fortnight, in an ordinary home", async ({
  demoPage: page,
}) => {
  await visit(page, "/agents/ledger");
  const days = page.getByRole("region", { name: "Runs by the hour" }).getByRole("img");
  await expect(days).toHaveCount(0);
  await page.getByText(/^Every run verified, and none missed/).click();
  expect(await days.count()).toBeGreaterThanOrEqual(14);
  for (const day of await days.all()) await expect(day).not.toHaveAccessibleName(/missed|failed/);
  await expect(page.getByRole("region", { name: "Timeline" })).not.toContainText("Alert");
  await expect(page.getByRole("region", { name: "Sources" })).toContainText(
    "/home/dev/code/ledger",
  );
});

test("on a phone, a tooltip stays on the screen", async ({ demoPage: page }) => {
  await page.setViewportSize({ width: 375, height: 700 });
  await rowsOf(page, "atlas").locator("time").focus();
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
});

test("a folder that nothing covers shows its command, and can be ignored", async ({
  demoPage: page,
}) => {
  await visit(page, "/machines");
  await page
    .getByRole("article", { name: "workshop" })
    .getByRole("link", { name: "1 folder that no backup covers" })
    .click();
  const uncovered = page.getByRole("region", { name: "1 memory folder that no backup covers" });
  await expect(uncovered).toContainText(/memkeep add sketchbook --memory=\S+sketchbook\/memory/);
  await uncovered.getByRole("button", { name: /^Ignore/ }).click();
  await expect(uncovered).toBeHidden();
  await page.getByText("1 ignored folder").click();
  await page.getByRole("button", { name: /^Stop ignoring/ }).click();
  await expect(uncovered).toBeVisible();
});

test("an empty fleet is not green, and a page says when it cannot refresh", async ({
  page,
  startDashboard,
}) => {
  const dashboard = await startDashboard();
  await signIn(page, dashboard);
  await expect(page.locator("h1")).toHaveText("Nothing is backed up yet");
  await expect(page.locator("main [data-tone=emerald]")).toHaveCount(0);
  await page.getByRole("button", { name: "Add a machine" }).click();
  await expect(page.getByRole("main").getByRole("status")).toContainText(dashboard.url);
  await expectAccessible(page);

  const notice = page.getByText("The dashboard cannot be reached.");
  await visit(page, "/");
  await dashboard.stop();
  await refreshUntil(page, () => glance(notice).toBeVisible());
  await dashboard.start();
  await refreshUntil(page, () => glance(notice).toBeHidden());
});

test("when GitHub is down there is one banner, not one an agent", async ({
  page,
  startDashboard,
}) => {
  const github = await startGitHub();
  github.outage(503);
  const dashboard = await startDashboard({
    MEMKEEP_GITHUB_API_URL: github.apiUrl,
    MEMKEEP_GITHUB_TOKEN: github.token,
  });
  await signIn(page, dashboard);
  await visit(page, "/settings");
  for (const name of ["one", "two", "three"]) {
    await page.getByLabel("Repo URL").fill(github.addRepo(`acme/${name}`).url);
    await page.getByRole("button", { name: "Watch" }).click();
    await dashboard.agent(name, "unverified");
    await expect(page.getByLabel("Repo URL")).toHaveValue("");
  }
  await visit(page, "/");
  await expect(page.getByText("3 agents cannot be checked")).toBeVisible();
  await expect(page.getByText("Checks resume by themselves.")).toHaveCount(1);
  await github.close();
});

test("a first backup that cannot be checked says so at once", async ({ page, startDashboard }) => {
  const github = await startGitHub();
  const dashboard = await startDashboard({ MEMKEEP_GITHUB_API_URL: github.apiUrl });
  const { send } = await enrollMachine(dashboard);
  await send({ remote: github.addRepo("acme/atlas").url });
  await send({ agent: "local", remote: "/srv/git/local.git" });
  await signIn(page, dashboard);
  await refreshUntil(page, async () => {
    await glance(page.getByText("no GitHub token for acme")).toBeVisible();
    await glance(rowsOf(page, "local")).toContainText("Add the remote's prefix");
  });
  await expect(page.getByText("Add a GitHub token for the repo's owner")).toBeVisible();
  await expect(page.getByRole("link", { name: "2 new" })).toBeVisible();
  await github.close();
});

test("being behind and conflicts show on both pages and in the API, each with its command", async ({
  page,
  startDashboard,
}) => {
  const github = await startGitHub();
  const dashboard = await startDashboard({
    MEMKEEP_GITHUB_API_URL: github.apiUrl,
    MEMKEEP_GITHUB_TOKEN: github.token,
  });
  const { send } = await enrollMachine(dashboard);
  const backupOf = (agent: string) => {
    const { url, remote } = github.addRepo(`acme/${agent}`);
    return { agent, remote: url, commit: remote.commit({ "memory/a.md": "A note.\n" }) };
  };
  const [atlas, finch] = [backupOf("atlas"), backupOf("finch")];
  const path = "memory/a.conflict-laptop.md";
  const conflict = { code: "conflict", message: `${path} has the other version.`, path };
  for (let run = 0; run < 3; run++) await send({ ...atlas, notices: [conflict] });
  const message = "The backup has changes that this machine lacks: memory/a.md.";
  await send({ ...finch, outcome: "partial", notices: [{ code: "behind", message }] });

  const reason = `1 conflict waits for a decision: ${path}.`;
  expect(await dashboard.agent("atlas", "verified")).toMatchObject({
    troubles: [],
    notices: [{ cause: "conflict", reason, remedy: { command: "memkeep conflicts atlas" } }],
  });
  expect(await dashboard.agent("finch", "partial")).toMatchObject({
    troubles: [{ cause: "behind", reason: message, remedy: { command: "memkeep pull finch" } }],
    notices: [],
  });

  await signIn(page, dashboard);
  for (const [agent, told, command] of [
    ["atlas", reason, "memkeep conflicts atlas"],
    ["finch", message, "memkeep pull finch"],
  ] as const) {
    await visit(page, "/");
    await expect(rowsOf(page, agent)).toContainText(told);
    await expect(rowsOf(page, agent).getByText(command, { exact: true })).toBeVisible();
    await expectAccessible(page);
    await visit(page, `/agents/${agent}`);
    await expect(page.getByText(told).first()).toBeVisible();
    await expect(page.getByText(command, { exact: true }).first()).toBeVisible();
  }
  await github.close();
});

test("a long fleet is paged, and namesakes both show", async ({ page, startDashboard }) => {
  const dashboard = await startDashboard({ MEMKEEP_CHECK_SECONDS: "300" });
  const [box, other] = [await enrollMachine(dashboard), await enrollMachine(dashboard, "other")];
  await Promise.all(Array.from({ length: 55 }, (_, n) => box.send({ agent: `agent-${n + 1}` })));
  await box.send({ agent: "twin", ...failedWith("push-rejected") });
  await other.send({ agent: "twin", agentId: "the-other-twin", ...waited(3_600_000) });
  await signIn(page, dashboard);

  await expect(page.getByRole("rowheader")).toHaveCount(30);
  await expect(page.getByRole("rowheader").first()).toHaveText(/twin Name clash/);
  await page.getByRole("link", { name: "Next" }).click();
  await expect(page.getByText("31–57 of 57")).toBeVisible();

  await visit(page, "/agents/twin");
  await expect(page.getByRole("rowheader")).toHaveText([/twin.*box/, /twin.*other/]);
  await page.getByRole("link", { name: "twin" }).last().click();
  await expect(page).toHaveURL(/agents\/the-other-twin$/);
  await expect(page.getByText("Another agent has this name")).toBeVisible();
});
