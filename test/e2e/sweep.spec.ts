import { text } from "node:stream/consumers";
import type { Page } from "@playwright/test";
import { DAY } from "../../agent-runner/src/protocol/time.ts";
import { clockOffBy } from "../support/clock.ts";
import { until } from "../support/dashboard.ts";
import { startGitHub } from "../support/github/index.ts";
import { TestMachine } from "../support/machine.ts";
import { expectAccessible, glance, refreshUntil, signIn, visit } from "./support/browser.ts";
import { expect, test } from "./support/test.ts";

const headline = (page: Page) => page.getByRole("heading", { level: 1 });
const sectionOf = (page: Page, agent: string) =>
  page.getByRole("region", { name: new RegExp(`^${agent} `) });

test("a claim that GitHub disproves comes first, and leads to its line", async ({
  demoPage: page,
}) => {
  await visit(page, "/sweep");
  await expect(headline(page)).toHaveText(/^\d+ status claims in \d+ of \d+ notes$/);
  await expect(sectionOf(page, "tinker")).toContainText("The rules found nothing");
  const atlas = sectionOf(page, "atlas");
  await expect(atlas.locator("mark").first().locator("..")).toContainText("PR 31 is open");
  await expect(atlas).toContainText("No longer true: pull request 31 was merged on");
  await expect(atlas).toContainText("True when swept: issue 58 is open");
  await atlas
    .getByRole("link", { name: /^Line / })
    .first()
    .click();
  await expect(page).toHaveURL(/file\?path=memory%2Ftile-cache\.md#L11$/);
  await expect(page.locator("#L11:target")).toContainText("PR 31 is open");
  await expect(page.locator("#L11")).not.toHaveCSS("background-color", "rgba(0, 0, 0, 0)");
});

test("a claim is dismissed and brought back from the keyboard", async ({ demoPage: page }) => {
  await visit(page, "/sweep?agent=finch");
  await page
    .getByRole("button", { name: /^Dismiss: memory\/offline-sync/ })
    .first()
    .press("Enter");
  await expect(headline(page)).toHaveText("The rules found nothing in 6 notes");
  await expect(page.getByRole("button", { name: /^Undo/ })).toBeFocused();
  await expectAccessible(page);
  await page.keyboard.press("Enter");
  await expect(headline(page)).toHaveText("1 status claim in 1 of 6 notes");
});

test("a claim is marked for the board, beside the command that moves it", async ({
  demoPage: page,
}) => {
  await visit(page, "/sweep?agent=finch");
  const finch = sectionOf(page, "finch");
  await expect(finch.getByText("memkeep tidy finch")).toBeVisible();
  await finch.getByRole("button", { name: /^Move to board: memory\/offline-sync/ }).press("Enter");
  await expect(finch).toContainText("Moves at the next tidy");
  await expect(page.getByRole("button", { name: /^Unmark/ })).toBeFocused();
  await expectAccessible(page);
  await page.keyboard.press("Enter");
  await expect(finch).not.toContainText("Moves at the next tidy");
});

test("the sweep leaves as a clean-up prompt and as Markdown", async ({ demoPage: page }) => {
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await visit(page, "/sweep");
  await sectionOf(page, "atlas").getByRole("button", { name: "Copy clean-up prompt" }).click();
  const clipboard = () => page.evaluate(() => navigator.clipboard.readText());
  await expect.poll(clipboard).toContain("no longer true: pull request 31 was merged");
  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "Export as Markdown" }).click();
  const markdown = await text(await (await download).createReadStream());
  expect(markdown).toMatch(/^# Memory sweep, \d{4}-W\d\d\n/);
  expect(markdown).toContain("### memory/tile-cache.md");
});

test("the morning page has what was learned, idle items and new log lines", async ({
  demoPage: page,
}) => {
  await visit(page, "/morning");
  await expect(page.getByRole("link", { name: "4 of 9 backups need attention" })).toHaveAttribute(
    "href",
    "/?state=attention",
  );
  await refreshUntil(page, () =>
    glance(sectionOf(page, "atlas")).toContainText("Give a river's name a second try"),
  );
  await expect(sectionOf(page, "atlas")).not.toContainText("Place labels for the whole block");
  const finch = sectionOf(page, "finch");
  await refreshUntil(page, () => glance(finch).toContainText("Conflicts in shared lists"));
  await expect(finch).not.toContainText("Retry queue");
  await refreshUntil(page, () =>
    glance(sectionOf(page, "ledger")).toContainText("Tightened the import's date parser"),
  );
  await expect(sectionOf(page, "ledger")).not.toContainText("Traced a one-cent gap");
});

test("weeks follow one another, and the page follows a clean-up", async ({
  page,
  startDashboard,
}) => {
  const github = await startGitHub();
  const env = { MEMKEEP_GITHUB_API_URL: github.apiUrl, MEMKEEP_GITHUB_TOKEN: github.token };
  const dashboard = await startDashboard({ ...env, ...clockOffBy(-8 * DAY) });
  const machine = new TestMachine();
  const hostile = "TODO: drop the `<img src=x onerror=alert(1)>` tag.";
  machine.write({ ".gitconfig": github.gitConfig(), "memory/MEMORY.md": hostile });
  await machine.must(["connect", dashboard.url, dashboard.enrollToken, "--no-schedule"]);
  await machine.add("atlas", "--memory", "memory", "--remote", github.addRepo("acme/atlas").url);
  await machine.add("lost", "--memory", "memory", "--remote", `${github.origin}/acme/lost.git`);
  await machine.run(["backup", "--all"]);
  const swept = async () =>
    (await (await dashboard.call("/api/v1/sweeps/latest", dashboard.apiToken)).json()).week;
  const lastWeek = await until(swept);
  await dashboard.stop();
  dashboard.env.NODE_OPTIONS = undefined;
  await dashboard.start();
  await until(async () => (await swept()) !== lastWeek);

  machine.write({ "memory/MEMORY.md": "Tiles are keyed by style.\n\n- [Zoom](zoom.md)" });
  const { commit } = await machine.backup("atlas");
  await dashboard.agent("atlas", ({ remoteHead }) => remoteHead === commit);
  await signIn(page, dashboard);
  await visit(page, "/sweep");
  await expect(sectionOf(page, "lost")).toContainText("Could not be read");
  await refreshUntil(page, () =>
    glance(headline(page)).toHaveText("1 index or path fault in 1 note"),
  );
  await expect(
    page.getByText("0 new and 1 fixed since last week. 1 agent could not be read."),
  ).toBeVisible();
  await expect(sectionOf(page, "atlas")).toHaveAccessibleName("atlas 1 fault");
  await expect(sectionOf(page, "atlas")).toContainText("zoom.md does not exist");
  await expect(sectionOf(page, "atlas")).not.toContainText("found nothing");

  await page.getByRole("button", { name: "Sweep now" }).click();
  await page.getByLabel("Week", { exact: true }).selectOption(lastWeek);
  await expect(headline(page)).toHaveText("1 status claim in 1 of 1 note");
  await expect(sectionOf(page, "atlas")).toContainText("<img src=x onerror=alert(1)>");
  await expect(page.getByRole("button", { name: /^Dismiss/ })).toHaveCount(0);

  await visit(page, "/settings");
  await page.getByLabel("Sweep day").selectOption("Friday");
  await page.getByLabel("Sweep time zone").selectOption("Europe/Kyiv");
  await page.getByLabel("Sweep time zone").selectOption("Asia/Kolkata");
  await page.getByRole("button", { name: "Save sweep time" }).click();
  await expect(page.getByRole("region", { name: "Weekly sweep" })).toContainText("Saved.");
  await expect(page.getByLabel("Sweep day")).toHaveValue("Friday");
  await visit(page, "/settings");
  await expect(page.getByLabel("Sweep time zone")).toHaveValue("Asia/Kolkata");
  await github.close();
});
