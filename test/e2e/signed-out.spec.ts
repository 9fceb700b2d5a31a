import { demoAddresses } from "./support/demo-pages.ts";
import { PAGES, readActions, ROUTES } from "./support/surface.ts";
import { expect, test } from "./support/test.ts";

const OPEN = { pages: ["/sign-in"], routes: ["/healthz"], actions: ["signIn"] };
const SECRETS = /workshop|build-box|harbor|acme\//;

test("every page sends a stranger to sign in, and tells nothing", async ({ demo, request }) => {
  const addressOf = await demoAddresses(demo);
  const strangers = [
    {},
    { cookie: "memkeep-session=made-up" },
    { authorization: `Bearer ${demo.dashboard.apiToken}` },
  ];
  expect(PAGES).toEqual(expect.arrayContaining(["/", "/agents/[agent]", "/settings"]));
  for (const pattern of PAGES.filter((one) => !OPEN.pages.includes(one))) {
    for (const headers of strangers) {
      const reply = await request.get(addressOf(pattern), { headers, maxRedirects: 0 });
      expect(reply.status(), pattern).toBe(307);
      expect(reply.headers().location, pattern).toMatch(/^\/sign-in/);
      expect(await reply.text(), pattern).not.toMatch(SECRETS);
    }
    // What a browser asks for when it moves between pages.
    const payload = await (await request.get(addressOf(pattern), { headers: { rsc: "1" } })).text();
    expect(payload, pattern).toContain("NEXT_REDIRECT");
    expect(payload, pattern).not.toMatch(SECRETS);
  }
});

test("the open pages tell a stranger nothing of the fleet", async ({ demo, request }) => {
  for (const path of [...OPEN.pages, ...OPEN.routes, "/no-such-page"]) {
    const text = await (await request.get(demo.url + path)).text();
    expect(text, path).not.toMatch(SECRETS);
    expect(text, path).not.toMatch(/<title>\(\d|icons\/red/);
  }
});

test("every route refuses a stranger, whatever the method", async ({ demo, request }) => {
  const addressOf = await demoAddresses(demo);
  expect(ROUTES).toEqual(expect.arrayContaining(["/api/v1/reports", "/metrics"]));
  for (const pattern of ROUTES.filter((one) => !OPEN.routes.includes(one))) {
    const answers = new Set<string>();
    for (const method of ["GET", "POST", "PUT", "PATCH", "DELETE"]) {
      const reply = await request.fetch(addressOf(pattern), { method, maxRedirects: 0 });
      const isRefused = reply.status() === 401 || reply.headers().location?.startsWith("/sign-in");
      if (reply.status() !== 405)
        answers.add(isRefused ? "refused" : `${method} ${reply.status()}`);
    }
    expect([...answers], pattern).toEqual(["refused"]);
  }
});

test("every action refuses a stranger", async ({ demo, request }) => {
  const addressOf = await demoAddresses(demo);
  const actions = readActions().filter(({ name }) => !OPEN.actions.includes(name));
  expect(actions.map(({ name }) => name)).toContain("retireAction");
  for (const { id, name, page } of actions) {
    const reply = await request.post(addressOf(page), {
      headers: { "next-action": id },
      multipart: { 0: '[null,"$K1"]' },
      maxRedirects: 0,
    });
    // Only the action itself can set this header: a page that redirects afterwards does not.
    expect(reply.headers()["x-action-redirect"], name).toMatch(/^\/sign-in/);
  }
});

test("a session opens no route of the API", async ({ demo, demoPage }) => {
  expect((await demoPage.request.get(`${demo.url}/api/v1/agents`)).status()).toBe(401);
});
