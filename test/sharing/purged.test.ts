/** Purged text that returns to a shared agent's remote. */
import fs from "node:fs";
import { expect, it } from "vitest";
import { TestRemote } from "../support/git.ts";
import { codesOf, NO_TRIGGERS, NOTE, Peer, RULES, shared } from "./support.ts";

const OLD = "memory/old.md";
const purge = (peer: Peer) => peer.run(["purge", "scout", "--yes"], { input: "tangerine" });
const moveTo = (peer: Peer, { dir }: TestRemote) =>
  peer.run(["add", "scout", "--remote", dir, ...NO_TRIGGERS]);

/** A machine that joined after the purge has pushed the text. */
async function undone() {
  const { desk, laptop, remote } = await shared();
  desk.write({ [NOTE]: `${RULES}The code word is tangerine.\n` });
  for (const machine of [desk, laptop]) await machine.sync();
  desk.write({ [NOTE]: RULES });
  for (const machine of [desk, laptop]) await machine.sync();
  await purge(desk);
  await laptop.sync();
  const late = new Peer();
  await late.join(await desk.invite("late"));
  late.write({ [OLD]: "We once said tangerine at the door.\n", "memory/new.md": "New.\n" });
  await late.sync();
  return { desk, laptop, late, remote };
}

it("reaches no member that knows it, and no new repo, and one purge ends it", async () => {
  const [{ desk, laptop, late, remote }, next] = [await undone(), new TestRemote()];
  for (const machine of [desk, laptop]) {
    expect(codesOf(await machine.sync())).toContain("purge-undone");
    expect(machine.sources()).toMatchObject({ "memory/new.md": "New.\n" });
    expect(machine.sources()).not.toHaveProperty([OLD]);
  }
  expect((await moveTo(desk, next)).stderr).toContain("Run: memkeep purge scout");
  expect(next.holds("Pin the compiler")).toBe(false);

  remote.commit({ "memory/web.md": "Unsigned, with tangerine in it.\n" });
  expect((await purge(desk)).stdout).toContain("is gone");
  expect((await late.sync()).held).toMatchObject([{ path: OLD, reason: "purged" }]);
  for (const machine of [laptop, desk]) {
    expect(codesOf(await machine.sync()).join()).not.toMatch(/purge-|history-/);
    expect(machine.sources()[OLD]).toBe("We once said [purged] at the door.\n");
    expect(machine.sources()).not.toHaveProperty(["memory/web.md"]);
  }
  expect(remote.git("log", "-p")).not.toContain("tangerine");
  expect((await moveTo(desk, next)).stdout).toContain("is now in");
});

it("is set aside, to be purged and put back, if the agent moves after its repo has gone", async () => {
  const [{ desk, remote }, next] = [await undone(), new TestRemote()];
  await desk.sync();
  fs.rmSync(remote.dir, { recursive: true });
  expect((await moveTo(desk, next)).stdout).toContain("has purged text, so it is set aside");
  expect((await purge(desk)).stdout).toContain("is gone");
  await desk.must(["put-back", "scout", "--yes"]);
  expect(next.git("log", "-p")).toContain("We once said [purged]");
  expect(next.git("log", "-p")).not.toContain("tangerine");
});
