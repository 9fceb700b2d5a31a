/** Each remedy that names `restore` is pasted into a shell as it was printed. */
import { expect, it } from "vitest";
import { remedyFor } from "../../agent-runner/src/protocol/remedies.ts";
import { BOARD, deleted, LESSON, TestAgent } from "../support/agent.ts";
import { NO_TRIGGERS, paste } from "./support.ts";

it.each([
  ["source-missing", { memory: null }],
  ["source-empty", deleted(LESSON)],
])("%s: the source comes back, and the other keeps its edits", async (code, damage) => {
  const agent = await TestAgent.backedUp();
  agent.write({ ...damage, "tracker/board.md": "- [x] Write the importer\n" });
  const { failure } = await agent.backup();
  expect(failure?.code).toBe(code);

  paste(agent.machine, failure!.remedy);
  expect((await agent.backup()).outcome).toBe("verified");
  expect(agent.remote.files()).toEqual({ ...LESSON, "board.md": "- [x] Write the importer\n" });
});

it("other-writer: a second machine with one note becomes the writer, by the second choice", async () => {
  const first = await TestAgent.backedUp();
  const before = first.remote.files();
  const second = new TestAgent({ ...BOARD, "memory/new.md": "new\n" }, first.remote);
  const { failure } = await second.backup();
  expect(failure?.code).toBe("other-writer");

  // As a terminal prints it, where the run does not name its remote.
  const { bypass } = remedyFor("other-writer", { agent: "scout" });
  paste(second.machine, bypass!.command, NO_TRIGGERS);
  expect((await second.backup()).outcome).toBe("verified");
  expect(first.remote.files()).toEqual({ ...before, "memory/new.md": "new\n" });
});
