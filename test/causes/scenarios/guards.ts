/** What holds a file back. */
import fs from "node:fs";
import { expect } from "vitest";
import { remedyFor } from "../../../agent-runner/src/protocol/remedies.ts";
import { deleted } from "../../support/agent.ts";
import { madeUpToken } from "../../support/credentials.ts";
import { lessons } from "../../support/prose.ts";
import { withoutRoot } from "../../support/user.ts";
import { NEW_NOTE, NOTES, offeredByDashboard, SAID_YES, type Scenario } from "../walker.ts";

const token = madeUpToken();

export const guards: Scenario[] = [
  {
    cause: "loss",
    async bringAbout(agent) {
      agent.write(deleted(lessons(8)));
      await agent.backupEdit();
      return { keeps: Object.values({ ...NOTES, ...NEW_NOTE }) };
    },
  },
  {
    cause: "loss",
    when: "on purpose",
    isBypass: true,
    async bringAbout(agent) {
      agent.write(deleted(lessons(8)));
      expect((await agent.backup()).notices).toMatchObject([{ code: "loss" }]);
      return {
        offered: remedyFor("loss", { agent: agent.name }).bypass!.command,
        keeps: [NOTES["tracker/board.md"]],
        alsoCheck: () => expect(Object.keys(agent.repo.remote.files())).toHaveLength(3),
      };
    },
  },
  {
    cause: "secret",
    async bringAbout(agent) {
      agent.write({ "memory/deploy.md": `Deploy with ${token}\n` });
      await agent.backup();
      return {
        followAdvice: () => agent.write({ "memory/deploy.md": "Deploy with the token.\n" }),
        alsoCheck: () => expect(agent.repo.remote.holds(token)).toBe(false),
      };
    },
  },
  {
    cause: "secret",
    when: "as a false alarm",
    isBypass: true,
    async bringAbout(agent) {
      agent.write({ "memory/it's an example.md": `Tokens look like ${token}\n` });
      const [{ path }] = (await agent.backup()).held;
      return {
        offered: remedyFor("secret", { agent: agent.name, path }).bypass!.command,
        alsoCheck: () => expect(agent.repo.remote.holds(token)).toBe(true),
      };
    },
  },
  {
    cause: "unreadable",
    async bringAbout(agent) {
      const note = agent.machine.path("memory/new.md");
      agent.write(NEW_NOTE);
      fs.chmodSync(note, 0);
      const user = withoutRoot(agent.machine);
      await agent.backup([], user);
      return {
        followAdvice: () => fs.chmodSync(note, 0o600),
        pasteWith: user,
        keeps: Object.values({ ...NOTES, ...NEW_NOTE }),
      };
    },
  },
  {
    cause: "purged",
    async bringAbout(agent) {
      const note = (text: string) => agent.write({ "memory/door.md": `Say ${text}.\n` });
      note("marmalade");
      await agent.backup();
      note("the word");
      await agent.machine.must(["purge", agent.name, "--yes"], { input: "marmalade" });
      note("marmalade");
      await agent.backup();
      return { followAdvice: () => note("nothing") };
    },
  },
  {
    cause: "purge-undone",
    async bringAbout(agent) {
      const note = (text: string) => agent.write({ "memory/door.md": `Say ${text}.\n` });
      note("marmalade");
      await agent.backup();
      note("the word");
      await agent.machine.must(["purge", agent.name, "--yes"], { input: "marmalade" });
      agent.repo.remote.commit({ "memory/web.md": "Say marmalade.\n" });
      agent.repo.remote.commit({ "memory/web.md": null });
      await agent.backup();
      const offered = await offeredByDashboard(agent, "purge-undone");
      return { offered: `echo marmalade | ${offered}${SAID_YES}` };
    },
  },
  {
    cause: "too-large",
    async bringAbout(agent) {
      agent.write({ "memory/dump.md": "" });
      fs.truncateSync(agent.machine.path("memory/dump.md"), 50 * 2 ** 20 + 1);
      await agent.backup();
      return { followAdvice: () => agent.setKey("exclude", ["dump.md"]) };
    },
  },
  {
    cause: "outside-link",
    async bringAbout(agent) {
      agent.write({ "outside/shared.md": "Shared.\n" });
      fs.symlinkSync("../outside", agent.machine.path("memory/out"));
      await agent.backup();
      return {
        followAdvice: () => agent.setKey("follow", ["out"]),
        keeps: [...Object.values(NOTES), "Shared.\n"],
      };
    },
  },
];
