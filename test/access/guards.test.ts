import { describe, expect, it } from "vitest";
import { isFromOwnPage, isOverHttps, safeReturnPath } from "../../app/_features/access/origin.ts";
import { hashPassword, matchesHash } from "../../app/_features/access/password.ts";

const PUBLIC_URL = "https://keep.example";

describe("where a form came from", () => {
  it.each([
    [{ "sec-fetch-site": "same-origin", origin: "https://other-name.example" }, true],
    [{ "sec-fetch-site": "same-site", origin: "https://blog.keep.example" }, false],
    [{ "sec-fetch-site": "cross-site", origin: PUBLIC_URL }, false],
    [{ origin: PUBLIC_URL, host: "127.0.0.1:3000" }, true],
    [{ origin: "http://box:3000", host: "box:3000" }, true],
    [{ origin: "http://box:8080", host: "box:3000" }, false],
    [{ origin: "http://box", host: "127.0.0.1:3000", "x-forwarded-host": "box, inner" }, true],
    [{ origin: "https://keep.example.other.example", host: "keep.example" }, false],
    [{ origin: "null", host: "keep.example" }, false],
    [{ origin: "null" }, false],
  ])("%j is the dashboard's own: %s", (headers, expected) => {
    expect(isFromOwnPage(new Headers(headers), PUBLIC_URL)).toBe(expected);
  });

  it.each([
    [{ origin: PUBLIC_URL, "x-forwarded-proto": "http" }, true],
    [{ "x-forwarded-proto": "https" }, true],
    [{ host: "keep.example" }, true],
    [{ origin: "http://127.0.0.1:3000", host: "127.0.0.1:3000" }, false],
    [{ host: "127.0.0.1:3000" }, false],
  ])("%j is over HTTPS: %s", (headers, expected) => {
    expect(isOverHttps(new Headers(headers), PUBLIC_URL)).toBe(expected);
  });
});

describe("the page to return to after signing in", () => {
  it("keeps a path and its query", () => {
    expect(safeReturnPath("/agents/atlas?page=2")).toBe("/agents/atlas?page=2");
  });

  it.each([
    "https://other.example/x",
    "//other.example",
    "/\\other.example",
    "/.//other.example",
    "/\t/other.example",
    "javascript:void 0",
    "/sign-in",
    undefined,
  ])("is the fleet for %j", (asked) => {
    expect(safeReturnPath(asked)).toBe("/");
  });
});

describe("a password's hash", () => {
  it("is salted, and matches that password alone, however its accents are encoded", async () => {
    const hash = await hashPassword("caf\u00e9 au lait");
    expect(await hashPassword("caf\u00e9 au lait")).not.toBe(hash);
    expect(await matchesHash("cafe\u0301 au lait", hash)).toBe(true);
    expect(await matchesHash("cafe au lait", hash)).toBe(false);
  });

  it("matches nothing once it is cut short", async () => {
    expect(await matchesHash("", "scrypt$32768$8$3$00$")).toBe(false);
  });
});
