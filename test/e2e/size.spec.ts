import { DAY } from "../../agent-runner/src/protocol/time.ts";
import { git, PLAIN_GIT_ENV, TestRemote } from "../support/git.ts";
import { enrollMachine, manifestOf } from "../support/reports.ts";
import { glance, refreshUntil, signIn, visit } from "./support/browser.ts";
import { expect, test } from "./support/test.ts";

const count = (length: number) => Array.from({ length }, (_, index) => index);

/** Long lines, of what takes the most bytes in a page. */
const lines = (start: string, length: number) =>
  count(length)
    .map((index) => `${start} ${index} ${"<b>記憶</b> & words ".repeat(25)}\n`)
    .join("");

const NOTES = count(120).map((index) => `memory/a-note-with-a-long-name-${index}.md`);
const copyOf = (path: string) => path.replace(".md", ".conflict-laptop.md");
const filled = (paths: string[], start: string) =>
  Object.fromEntries(
    paths.map((path, index) => [path, lines(`${start} ${index}`, index < 6 ? 60 : 4)]),
  );

test("no page is over 300 KB, however much a memory holds", async ({ page, startDashboard }) => {
  const remotes = count(8).map(() => new TestRemote());
  const dashboard = await startDashboard({
    MEMKEEP_GIT_REMOTES: remotes.map(({ dir }) => dir).join(","),
  });
  const box = await enrollMachine(dashboard);
  let commit = "";
  for (const [index, remote] of remotes.entries()) {
    const agent = `agent-${index}`;
    const notes = NOTES.slice(0, index === 7 ? undefined : 6);
    PLAIN_GIT_ENV.GIT_COMMITTER_DATE = new Date(Date.now() - 3 * DAY).toISOString();
    const first = remote.commit({
      ...manifestOf(`agent-id-${agent}`, box.machineId),
      ...filled(notes, "Old"),
      "board.md": lines("- [ ] Item", 60),
      "log.md": "- Began.\n",
    });
    delete PLAIN_GIT_ENV.GIT_COMMITTER_DATE;
    commit = remote.commit({
      ...filled(notes, "New"),
      ...filled(notes.slice(0, 6).map(copyOf), "Other"),
      "log.md": lines("- Step", index === 7 ? 600 : 20),
    });
    const files = notes
      .slice(0, 6)
      .map((path) => ({ path, onDisk: git(remote.dir, "rev-parse", `${first}:${path}`).trim() }));
    const gone = notes.map((path) => ({
      path,
      level: "dropped",
      commit: first,
      at: new Date().toISOString(),
    }));
    await box.send({
      ...{ agent, remote: remote.dir, commit, outcome: "partial", gone: { files: gone, more: 0 } },
      skipped: count(600).map((number) => ({ path: `memory/shot-${number}.png`, reason: "image" })),
      notices: [
        { code: "conflict", message: "A conflict.", path: copyOf(notes[0]!) },
        { code: "behind", message: "Behind.", files },
      ],
    });
  }
  await signIn(page, dashboard);
  await visit(page, "/morning");
  await refreshUntil(page, () =>
    glance(page.getByText("See all 60 untouched items")).toHaveCount(8),
  );

  const snapshot = `/agents/agent-7/history/${commit}`;
  const sizes: Record<string, number> = {};
  for (const path of [
    ...["/", "/morning", "/morning/agent-7", "/agents/agent-7"],
    ...[
      "/agents/agent-7/files",
      "/agents/agent-7/history",
      snapshot,
      `${snapshot}/file?path=log.md`,
    ],
  ]) {
    const reply = await page.request.get(dashboard.url + path);
    expect(reply.status(), path).toBe(200);
    sizes[path] = (await reply.body()).length;
  }
  expect(Object.entries(sizes).filter(([, bytes]) => bytes > 300_000)).toEqual([]);

  // What does not fit is on the next page.
  await visit(page, "/agents/agent-7");
  for (const name of ["Waiting for pull", "Conflicts"]) {
    const section = page.getByRole("region", { name });
    await expect(section.getByRole("heading", { level: 3 })).toHaveCount(5);
    await section.getByRole("link", { name: "Next" }).click();
    await expect(section.getByRole("heading", { level: 3 })).toHaveText([/long-name-5\./]);
  }
});
