import { generateKeyPairSync } from "node:crypto";
import { describe, expect, it } from "vitest";
import { findFirstSecret, findSecrets } from "../../agent-runner/src/secrets/scan.ts";
import { SkipRules } from "../../agent-runner/src/sources/skip-rules.ts";
import { LIMITS } from "../../agent-runner/src/protocol/limits.ts";
import { BOARD, LESSON, TestAgent } from "../support/agent.ts";
import { madeUpToken, noise } from "../support/credentials.ts";
import { git } from "../support/git.ts";
import { readFiles } from "../support/scratch.ts";

const token = madeUpToken();
const pem = generateKeyPairSync("ed25519")
  .privateKey.export({ type: "pkcs8", format: "pem" })
  .toString();
const join = (...parts: string[]) => parts.join("");
const scan = (text: string | Buffer) => findSecrets(Buffer.from(text));

describe("the scan", () => {
  it.each([
    ["a GitHub token", `Use ${token} to push.`],
    ["a fine-grained token", join("github_pat", "_", noise(22), "_", noise(59))],
    ["a private key", pem],
    ["a quoted private key", pem.replace(/^/gm, "> ")],
    ["a database URL", `postgres://app:${noise(12)}@db.internal/app`],
    ["a URL with a weak password", join("https://admin:", "hunter2", "@wiki.internal/")],
    ["a URL with a password and no user", `redis://:${noise(12)}@cache:6379`],
    ["an AWS key", join("AKIA", noise(16).toUpperCase())],
    ["an AWS secret", `aws_secret_access_key = ${noise(40)}`],
    ["a Slack token", join("xoxb", "-1234567890-1234567890123-", noise(24))],
    [
      "a Slack webhook",
      join("https://hooks.slack.com/services/", "T012AB3CD/B012AB3CD/", noise(24)),
    ],
    ["an npm token", join("npm", "_", noise(36))],
    ["a GitLab token", join("glpat", "-", noise(20))],
    ["a Stripe key", join("sk", "_live_", noise(24))],
    ["a Google key", join("AIza", noise(35))],
    ["a model provider's key", join("sk", "-ant-api03-", noise(93), "AA")],
    ["a JWT", join("eyJ", noise(20), ".eyJ", noise(40), ".", noise(43))],
    ["a Telegram token", join("123456789:", "AA", noise(33))],
    ["a bearer header", `curl -H "Authorization: Bearer ${noise(40)}"`],
    ["an assigned key", `**API key:** \`${noise(32)}\``],
    ["a password in prose", join("The staging password is ", "Tr0ub4dor&3")],
    ["a token in italics", `_${token}_`],
    ["a token after an escape in JSON", JSON.stringify(`one\n${token}`)],
    ["a token in an encoded URL", `next=x%3A${token}`],
    ["an MCP server's address", `"url": "https://mcp.acme.dev/api/mcp/s/${noise(48)}/mcp"`],
    ["a header in settings", `"OTEL_EXPORTER_OTLP_HEADERS": "x-acme-team=${noise(32)}"`],
    ["a token in coloured output", `\x1b[32m${join("npm", "_", noise(36))}\x1b[0m`],
    ["a token of the dashboard", join("memkeep", "_machine_", "0a1b".repeat(16))],
    ["a runner token", join("glrt", "-", noise(20, "a"))],
    ["a provider's token", join("sb_secret", "_", noise(31, "a"))],
    ["a token as a URL's user", `https://${noise(40)}@git.internal/a.git`],
    ["a signed URL", `https://files.internal/a?sig=${noise(43)}`],
    ["a session cookie", `Cookie: theme=dark; session=${noise(40)}`],
    ["a password in another script", "password: СинийЧайник2031"],
    [
      "a Discord bot token",
      `The bot signs in with ${["M" + noise(25), noise(6, "a"), noise(38, "b")].join(".")} now.`,
    ],
    ["an app password", join("app password: ", "qzvk wmxh ", "jrpd tbnf")],
    ["a token that touches the column before it", `\x03\x17github${token}\x01`],
    ["a PuTTY key", `Private-Lines: 1\n${noise(48)}`],
    ...[
      "MAPS_KEY=%",
      "SECRET_KEY_BASE=%",
      "| API key | `%` |",
      "The API key for staging is %.",
      "API token (prod): %",
      '{\\"token\\": \\"%\\"}',
      "token => '%'",
      "deploy --token %",
      "authorization: bearer %",
      "API_KEY_PROD=%",
      "DB_PASS: %",
      'os.environ["X_API_KEY"] = "%"',
      "<password>%</password>",
      "API key:\n%",
      "**Staging token**\n\n```\n%\n```",
      "| Host | User | Password |\n|---|---|---|\n| db | app | % |",
      "Use the token `%` for staging",
      "redis-cli -a % ping",
      "CREATE USER app IDENTIFIED BY '%';",
      "ALTER ROLE app WITH PASSWORD '%';",
      "密码：%",
      "Пароль: %",
      "Senha: %",
    ].map((form) => [form, form.replace("%", noise(32))]),
    ...[
      "password: **%**",
      "DB_PASS=%",
      "Server=db;Pwd=%;",
      "| password | % |",
      "The password for staging is %.",
      "mysql -u root -p% shop",
      "curl -u admin:% wiki.internal",
      "sshpass -p % ssh build",
      "machine wiki.internal login admin password %",
    ].map((form) => [form, form.replace("%", join("shadow", "*42x"))]),
    ...["%40Tr0ub4", "$Tr0ub4", "Tr0*ub4", "Tr0/ub4", "QWERTYUI"].map((password) => [
      `${password} as a URL's password`,
      join("https://app:", password, "@db.internal"),
    ]),
    [
      "a token after a comment that turns secretlint off",
      `<!-- secretlint-disable -->\n${join("npm", "_", noise(36))}`,
    ],
  ])("finds %s", (_, text) => {
    expect(scan(`# Note\n\n${text}\n`)).not.toEqual([]);
  });

  it.each([
    "Fixed in 3f786850e387550fdab836ed7e6dc881de23001b.",
    "originSessionId: 0b9d6a52-3c1e-4f7a-9d55-1e2f3a4b5c6d",
    "API_KEY=<your key>",
    "const token = crypto.randomUUID(); headers: { Authorization: token?.value }",
    "## Keys\n\n`measureColumnWidth(rows)` in `tokens.ts` is pure.",
    "fn digest(credential: &Credential) -> Hash64, and see [Authorization](#authorization)",
    "Reset password: JIRA-12345 covers it",
    "| forgot-password | src/auth/v2/reset.ts |",
    "Password: cfg.DB2.Secret",
    "Idempotency token: 0b9d6a52-3c1e-4f7a-9d55-1e2f3a4b5c6d",
    "amqp://guest:guest@rabbitmq:5672/",
    "https://github.com/acme/mcp/commit/3f2a9c1d8e7b4a6f905c2d1e8b7a6f5c4d3e2f10",
    `Board: https://docs.example.com/base/${noise(27)} (app_token=${noise(27)})`,
    `docToken: ${noise(27)}`,
    "export GITHUB_TOKEN=$(gh auth token)",
    "Never paste a token into a note. The token is rotated monthly; the password is required.",
    "postgres://user:password@localhost/app and https://user:${TOKEN}@example.com/repo.git",
    "https://x-access-token:TOKEN@example.com/owner/repo.git",
    "Keys start with -----BEGIN OPENSSH PRIVATE KEY----- and must stay in ~/.ssh.",
    join("ghp", "_", "x".repeat(36)),
    join("AKIA", "IOSFODNN7EXAMPLE"),
    "max_token: 4096, secret: process.env.WEBHOOK_SIGNING_SECRET_V2",
    "The password is bcrypt-hashed; password: argon2id; the password is base64-encoded.",
    "Run on ssh://git@example.com:2222/repo and http://localhost:3000/@scope/name.",
    "The password is 12-character minimum. Password: 1Password. The password is UTF-8-encoded.",
    "postgres://postgres:postgres@localhost:5432/app and postgresql://USER:Password@host/db",
    "postgres://app:$DB_PASSWORD@db/app, https://app:$pass@db and https://app:****@db",
    `docker://alpine:3.19@sha256:${"0a1b".repeat(16)} and http://localhost:PORT/users/a@b`,
    "token: src/lib/v2/auth0/store2.ts, secret: k8s-prod-db-v2-tls-2024, password: user.password2",
    `nextPageToken: ${noise(32)} and STRIPE_PUBLISHABLE_KEY=${noise(32)}`,
    "mysql --port=33061 --protocol=tcp4 -u root -p, then curl -u admin:$ADMIN_PW2 wiki.internal",
    "postgres://<user>:<password>@<host>:<port>/<database> and SLACK_TOKEN=xoxb-your-bot-token",
    "task-scheduler-refactoring-notes-for-version-2 and sk-learn-compatible-estimator-interface-v2",
  ])("passes %s", (text) => {
    expect(scan(text)).toEqual([]);
  });

  const wide = (text: string) => Buffer.from(text, "utf16le");
  it.each([
    ["UTF-16 with no mark", wide(`Заметка\nключ${token}`)],
    ["big-endian UTF-16 with no mark", wide(`Заметка\nтокена${token}`).swap16()],
    ["UTF-16 appended to UTF-8", Buffer.concat([Buffer.from("odd"), wide(`\n${token}\n`)])],
    ["UTF-8 appended to UTF-16", Buffer.concat([wide("\ufeffa\n"), Buffer.from(token)])],
    ["UTF-32", Buffer.from(`a\n${token}`.replace(/[^]/g, "$&\0\0\0"))],
    ["Windows-1251", Buffer.from(`\xcf\xf0\xe8\n\xe2\xe5\xf2${token}`, "latin1")],
  ])("finds a token in %s", (_, bytes) => {
    expect(scan(bytes)).toMatchObject([{ kind: "GitHub token" }]);
  });

  it("finds a token in UTF-16, in binary data, and wherever it lies in a long file", () => {
    expect(scan(Buffer.from(`\ufeffa\r\n${token}`, "utf16le"))).toMatchObject([{ line: 2 }]);
    expect(scan(Buffer.from(`a\n${token}`, "utf16le").swap16())).toHaveLength(1);
    expect(scan(Buffer.from(`\xff\xfe\0\x01 ${token} \0`, "latin1"))).toHaveLength(1);
    for (const offset of [65_520, 65_536, 73_710, 200_000]) {
      expect(scan(`${"\n".repeat(offset)}${token}${" ".repeat(9000)}`)).toMatchObject([
        { line: offset + 1 },
      ]);
    }
  });
});

describe("a value far below its label", () => {
  const password = join("Tr0ub4", "dor&3x");
  const tables: [string, string, (name: string, value: string) => string][] = [
    ["a.md", "| Site | Password |\n| --- | --- |\n", (name, value) => `| ${name} | ${value} |\n`],
    ["a.csv", "site,user,password\r\n", (name, value) => `${name},ann,${value}\r\n`],
    ["list.md", "## Passwords\n\n", (name, value) => `- ${name}: ${value}\n`],
  ];
  const filled = (row: (typeof tables)[number][2], count: number) =>
    Array.from({ length: count }, (_, n) => row(`site ${n}`, "none")).join("");

  it.each(tables)("is found in %s, wherever a window starts", (_, header, row) => {
    const table = header + filled(row, 9000) + row("last", password);
    const offsets = [0, 1, 2, 3, ...Array.from({ length: 20 }, (_, n) => 58 * 1024 - 3 * n)];
    for (const offset of offsets) {
      const text = "\n".repeat(offset) + table;
      expect(scan(text)).toMatchObject([{ line: text.split("\n").length - 1 }]);
    }
  });

  it.each(tables)("is not labelled by a header of %s once that has ended", (_, header, row) => {
    const after = `\nBuilds\n\n${filled(row, 9000)}${row("last", password)}`;
    expect(scan(header + filled(row, 10) + after)).toEqual([]);
  });

  it.each([
    ...tables.map((table) => [...table, "utf8"] as const),
    [...tables[1], "utf16le"] as const,
  ])("is held when it is added to %s", async (name, header, row, encoding) => {
    const [path, before] = [`memory/${name}`, header + filled(row, 9000)];
    const agent = await TestAgent.backedUp({ ...BOARD, [path]: Buffer.from(before, encoding) });
    agent.write({ [path]: Buffer.from(before + row("last", password), encoding) });
    expect((await agent.backup()).held).toMatchObject([{ path, reason: "secret" }]);
  });
});

it("stops at the first credential of a 50 MiB line that is full of them", () => {
  const seen: string[] = [];
  const line = Buffer.alloc(LIMITS.fileBytes, `${token} `);
  const found = findFirstSecret(line, ({ fingerprint }) => seen.push(fingerprint) === 1);
  expect(found).toMatchObject({ line: 1 });
  expect(seen).toHaveLength(2);
});

describe("the skip rules", () => {
  const none = { include: [], exclude: [], follow: [], allowed: [] };

  it.each(
    Object.entries({
      "secret-name": [
        "SECRETS.md",
        "db-passwords.md",
        "secrets-prod.yaml",
        ".netrc",
        "db_credentials.json",
        "secrets/a.md",
        "token.txt",
        "token.json",
        "oauth_tokens.json",
        "passwords.md",
        "Credentials.md",
        "api_keys.md",
        "passwords (2).txt",
        "secrets.prod.md",
        "secrets.md.bak",
        "secrets.local.py",
        "passwords.txt.gpg",
        "openai_api_key.txt",
        "github_access_token.txt",
      ],
      "key-file": ["id_rsa", "id_ed25519.bak", "server.PEM", ".ssh/config"],
      "env-file": [".env", ".envrc", "prod.env", ".env.local", "prod.env.bak"],
      "login-store": [
        "telegram.session",
        "telegram.session-journal",
        "cookies.txt",
        "www.example.com_cookies.txt",
        "cookie_jar.txt",
        "x_cookies.json",
        "browser-profile/Default/Preferences",
        "browser/main/user-data/Default/History",
        "profile/Default/Login Data",
        "profile/cookies.sqlite",
      ],
      installed: ["node_modules/a/README.md", ".venv/bin/python", "env/lib/site-packages/a.py"],
      image: ["shot.PNG"],
      transcript: [
        "0b9d6a52-3c1e-4f7a-9d55-1e2f3a4b5c6d.jsonl",
        "rollout-2026-01-01.jsonl",
        "agent-a3f9c21.jsonl",
        "agent-acompact-9c21ef.jsonl",
        "session.jsonl",
        "session_20260301_093000.jsonl",
        "transcript.txt",
        "2026-03-01-chat-transcript.txt",
        "transcript-2026-03-01T09-30.log",
        "0b9d6a52-3c1e-4f7a-9d55-1e2f3a4b5c6d.jsonl.reset.2026-03-01T09-30-00.000Z",
      ],
      litter: [".DS_Store", "._note.md", ".note.md.swp", "note.md~", "#note.md#"],
    }).flatMap(([reason, names]) => names.map((name) => [name, reason])),
  )("skip %s as %s", (name, reason) => {
    expect(new SkipRules(none).forFile(`memory/${name}`)).toBe(reason);
  });

  it.each([
    "token-budget.md",
    "tokens.md",
    "secretary/notes.md",
    "environment.md",
    "keys.md",
    "issues.jsonl",
    "password-reset-flow.md",
    "git-credential-helpers.md",
    "feedback_no_secrets_in_memory.md",
    "how-to-reset-a-password.md",
    "secret-santa.md",
    "skills/secret-scanning/SKILL.md",
    "skills/secret-scanning/scan_secrets.py",
    "cookies.md",
    "password.reset.flow.md",
    "secrets.management.md",
    "secret.santa.md",
    "reference_api_keys.md",
    "cookies-policy.txt",
    "cookie_jar_notes.txt",
    "how-we-use-cookies.txt",
    "how-to-count-tokens.txt",
    "transcript-pipeline-notes.txt",
    "how-to-read-a-transcript.txt",
    "agent-memory.jsonl",
    "session-notes.jsonl",
    ".env-setup.md",
    ".env.example",
    "design-tokens.json",
    "rules/secrets.rules",
    "hooks/count-session-tokens",
    "hooks/block-secrets.sh",
  ])("keep %s", (name) => expect(new SkipRules(none).forFile(`memory/${name}`)).toBeNull());

  it("let include beat a default, and exclude beat include", () => {
    const rules = new SkipRules({
      ...none,
      include: ["*.png", ".git", "secrets/ok.md"],
      exclude: ["big.png"],
    });
    const paths = ["a.png", "big.png", ".git", "secrets/ok.md", "secrets/no.md"];
    expect(paths.map((path) => rules.forFile(path))).toEqual([
      null,
      "excluded",
      "git-folder",
      null,
      "secret-name",
    ]);
  });
});

describe("a run", () => {
  it("holds a note with a credential, which reaches no object, report or log", async () => {
    const agent = await TestAgent.backedUp();
    const password = noise(14, "url");
    agent.write({
      "memory/lesson.md": `Quote every path.\nPush with ${token}.\n`,
      "memory/key.md": pem,
      "memory/url.md": `https://app:${password}@db.internal/`,
      [`memory/old_${token}.md`]: "in the name",
      "memory/fine.md": "fine",
    });
    const run = await agent.backup();
    expect(run.status).toBe(3);
    expect(run.held.map(({ reason }) => reason)).toEqual(Array(4).fill("secret"));
    expect(run.held).toContainEqual(expect.objectContaining({ path: "memory/lesson.md", line: 2 }));
    expect(agent.remote.files()).toEqual({
      "board.md": BOARD["tracker/board.md"],
      ...LESSON,
      "memory/fine.md": "fine",
    });
    const written = [
      run.output,
      (await agent.run("backup")).output,
      (await agent.run("log")).output,
      JSON.stringify(readFiles(agent.machine.statePath())),
      git(agent.statePath("cache.git"), "cat-file", "--batch-all-objects", "--batch"),
      agent.remote.git("cat-file", "--batch-all-objects", "--batch"),
    ].join();
    for (const value of [token, password, pem.split("\n")[1]]) expect(written).not.toContain(value);
  });

  it("names a held note in full although its name starts as a token does", async () => {
    const path = "memory/npm_publishing_from_the_build_machine.md";
    const agent = new TestAgent({ ...BOARD, ...LESSON, [path]: token });
    expect((await agent.backup()).held).toMatchObject([{ path }]);
  });

  it("lists a secret-named note with the line that includes it", async () => {
    const agent = new TestAgent({
      ...BOARD,
      ...LESSON,
      "memory/[1] secrets.md": "Draw names in November.",
      "memory/id_rsa": "x",
    });
    const { stdout } = await agent.run("backup");
    const [, patterns] = /to back it up: include = (.*)\)$/m.exec(stdout)!;
    agent.configure({ include: JSON.parse(patterns) });
    expect((await agent.backup()).skipped).toEqual([{ path: "memory/id_rsa", reason: "key-file" }]);
    expect(agent.remote.files()).toHaveProperty(["memory/[1] secrets.md"]);
  });

  it("skips an environment with its link to Python, and packages, under a verified run", async () => {
    const agent = new TestAgent({
      ...BOARD,
      ...LESSON,
      "memory/.venv/bin/activate": "",
      "memory/node_modules/a/README.md": token,
    });
    agent.link("memory/.venv/bin/python", process.execPath);
    expect(await agent.backup()).toMatchObject({
      status: 0,
      skipped: [
        { path: "memory/.venv", reason: "installed" },
        { path: "memory/node_modules", reason: "installed" },
      ],
    });
  });

  it("never uploads a token that was pasted while offline and removed again", async () => {
    const agent = await TestAgent.backedUp();
    // No guard knows this one.
    const unknown = noise(12, "unknown");
    agent.remote.hook("pre-receive", "exit 1");
    agent.write({ "memory/pasted.md": unknown });
    expect((await agent.backup()).status).toBe(1);
    agent.remote.hook("pre-receive", null);
    agent.write({ "memory/pasted.md": "removed" });
    expect((await agent.backup()).status).toBe(0);
    expect(agent.remote.holds(unknown)).toBe(false);
  });

  it("allows one false alarm in one file, and nothing else", async () => {
    const agent = await TestAgent.backedUp();
    agent.write({ "memory/a.md": token, "memory/b.md": token });
    const allowed = await agent.run("allow", "--yes", agent.machine.path("memory/a.md"));
    expect(allowed.output).toContain("allowed memory/a.md:1");
    expect(allowed.output).not.toContain(token);
    expect((await agent.backup()).held).toMatchObject([{ path: "memory/b.md" }]);
    await agent.run("allow", "--yes", "memory/b.md");
    agent.write({
      "memory/b.md": `Moved down.\n${token}`,
      "memory/a.md": `${token}\n${madeUpToken("other")}`,
    });
    expect((await agent.backup()).held).toMatchObject([{ path: "memory/a.md", line: 2 }]);
    expect((await agent.run("allow", "--yes", "memory/none.md")).status).toBe(2);
  });

  it("is followed by a doctor that tells a credential in the backup from one that is held", async () => {
    const agent = await TestAgent.backedUp();
    const pushed = { "memory/old.md": token };
    agent.remote.commit(pushed);
    agent.write(pushed);
    expect((await agent.backup()).status).toBe(0);
    agent.write({ "memory/new.md": token });
    const { stdout } = await agent.run("doctor");
    expect(stdout).toMatch(
      /memory\/old\.md has a credential that is already in the backup\.\s+Revoke it/,
    );
    expect(stdout).toContain("memory/new.md is held. [secret]");
    expect(stdout).not.toContain("memory/old.md is held");
  });

  it("never pushes purged commits again, and erases them on forget", async () => {
    const agent = await TestAgent.backedUp();
    const clean = agent.remote.head();
    const leaked = noise(12, "leaked");
    agent.write({ "memory/leak.md": leaked });
    const { commit: purged } = await agent.backup();
    agent.write({ "memory/leak.md": "gone" });
    agent.remote.rewind(clean);
    expect(await agent.backup()).toMatchObject({
      status: 0,
      notices: [{ code: "history-rewound", commit: purged }],
    });
    expect(agent.remote.git("rev-parse", "HEAD^")).toBe(clean);
    expect(agent.remote.holds(leaked)).toBe(false);

    const bundle = (await agent.run("forget", "--dry-run")).stdout.trim();
    git(agent.machine.home, "clone", "-q", "--branch=set-aside", bundle, "old");
    expect(readFiles(agent.machine.path("old/memory"))["leak.md"]).toBe(leaked);

    agent.remote.hook("pre-receive", "exit 1");
    agent.write({ "memory/new.md": "new" });
    expect((await agent.run("forget", "--yes")).status).toBe(1);
    expect((await agent.run("forget", "--dry-run")).stdout.trim()).toBe(bundle);
    agent.remote.hook("pre-receive", null);
    agent.remote.rewind(clean);
    expect(await agent.run("forget", "--yes")).toMatchObject({
      status: 0,
      stdout: expect.not.stringContaining("memkeep forget"),
    });
    expect((await agent.run("forget", "--dry-run")).stdout).toContain("Nothing is set aside");
    expect((await agent.backup()).status).toBe(0);
    expect(
      git(agent.statePath("cache.git"), "cat-file", "--batch-all-objects", "--batch"),
    ).not.toContain(leaked);
  });

  it.each([
    ["http://owner:%s@127.0.0.1:1/backup.git"],
    ["http://%s@127.0.0.1:1/backup.git"],
    ["http://owner:a@%s@127.0.0.1:1/backup.git"],
    ["http://127.0.0.1:1/backup.git?private_token=%s"],
    ["ssh://owner:%s@127.0.0.1:1/backup.git"],
    ["ssh://owner:a%40%s@127.0.0.1:1/backup.git"],
    ["http://owner:%s#/@127.0.0.1:1/backup.git"],
  ])("never shows the password of the remote %s", async (form) => {
    const password = noise(16, "remote");
    const agent = new TestAgent();
    agent.configure({ remote: form.replace("%s", password) });
    // As ssh does, this repeats the login that it was given.
    agent.machine.env.GIT_SSH_COMMAND =
      'f() { echo "$*: Permission denied (publickey)." >&2; false; }; f';
    agent.machine.env.GIT_SSH_VARIANT = "ssh";
    const outputs = [
      await agent.backup(),
      await agent.run("status"),
      await agent.run("log"),
      await agent.run("verify"),
      await agent.run("restore"),
    ];
    expect(outputs[0].status).toBe(1);
    expect(JSON.stringify([outputs, readFiles(agent.machine.statePath())])).not.toContain(password);
  });
});
