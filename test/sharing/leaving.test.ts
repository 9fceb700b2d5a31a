/** A machine or guest that leaves a shared agent, and may come back. */
import fs from "node:fs";
import { expect, it } from "vitest";
import { formatInvitation, parseInvitation } from "../../agent-runner/src/sharing/invitation.ts";
import { TestRemote } from "../support/git.ts";
import { Laptop } from "../support/laptop.ts";
import { founded, Peer, shared } from "./support.ts";

it("gives a guest that is invited again the new invitation's token", async () => {
  const [{ desk }, guest] = [await founded(), new Peer()];
  for (const token of ["revoked", "current"]) {
    const invitation = parseInvitation(await desk.invite("ci", "--guest"));
    await guest.join(
      formatInvitation({ ...invitation, dashboard: { url: "http://127.0.0.1:9", token } }),
    );
    expect(fs.readFileSync(guest.statePath("dashboard.json"), "utf8")).toContain(token);
    await desk.must(["members", "scout", "--remove", "ci"]);
  }
});

it("says at a removal that the machine is still listed, or that a guest is left alone", async () => {
  const { desk, laptop } = await shared();
  await desk.invite("ci", "--guest");
  const [command] = /members scout --remove \w+/.exec(
    (await laptop.must(["remove", "scout"])).stdout,
  )!;
  await desk.must(command.split(" "));
  expect((await desk.must(["remove", "scout"])).stdout).toContain("ci can still push");
});

it("in a common repo, names a waiting agent that a removal misses, and offers none that reaches too far", async () => {
  const [laptop, desk] = [new Laptop(["api", "web"], "laptop"), new Laptop(["api"], "desk")];
  const quietly = ["--yes", "--no-schedule", "--no-hook"];
  await laptop.must(["init", "--remote", new TestRemote().dir, ...quietly]);
  const env = { MEMKEEP_INVITE: (await laptop.must(["invite", "--all", "--name", "desk"])).stdout };
  await desk.run(["join", "api", "--project", "work/api", ...quietly], { env });
  await desk.run(["join", ...quietly], { env });
  expect((await laptop.must(["remove", "api"])).stdout).toMatch(/only together with every other/);
  expect(await desk.run(["members", "api", "--remove", "laptop"])).toMatchObject({
    status: 3,
    stdout: expect.stringContaining("web still waits for its project here, so laptop stays"),
  });
});
