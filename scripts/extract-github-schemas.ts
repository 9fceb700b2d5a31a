/**
 * Copies the reply schemas of the routes that the GitHub stand-in serves out of GitHub's published
 * OpenAPI description, which is too large to depend on.
 *
 *     npm pack @octokit/openapi@24.0.0 && tar xzf octokit-openapi-24.0.0.tgz    (outside the repo)
 *     npx tsx scripts/extract-github-schemas.ts PATH/TO/package
 */
import fs from "node:fs";
import path from "node:path";

const REPO = "/repos/{owner}/{repo}";
const ROUTES = [
  ...["/meta", "/rate_limit", "/user", "/users/{username}"].map((route) => `GET ${route}`),
  ...["GET /user/repos", "GET /users/{username}/repos", "GET /orgs/{org}/repos"],
  ...["POST /user/repos", "POST /orgs/{org}/repos", `POST ${REPO}/keys`],
  ...["", "/keys", "/git/ref/{ref}", "/commits/{ref}", "/contents/{path}"].map(
    (route) => `GET ${REPO}${route}`,
  ),
  ...[`GET ${REPO}/issues/{issue_number}`, `GET ${REPO}/pulls/{pull_number}`],
];
const PROSE = new Set(["description", "title", "example", "examples", "discriminator"]);
const TARGET = path.join(import.meta.dirname, "../test/fixtures/github-openapi");

interface Response {
  $ref?: string;
  content?: Record<string, { schema?: unknown }>;
}

interface Description {
  paths: Record<string, Record<string, { responses: Record<string, Response> }>>;
  components: { schemas: Record<string, unknown>; responses: Record<string, Response> };
}

const source = process.argv[2];
if (!source) throw new Error("Give the folder of the unpacked @octokit/openapi package.");
const description = JSON.parse(
  fs.readFileSync(path.join(source, "generated/api.github.com.json"), "utf8"),
) as Description;
const schemas: Record<string, unknown> = {};

/** A schema without its prose. What it refers to goes into `schemas`. */
function trim(node: unknown, keysAreNames = false): unknown {
  if (Array.isArray(node)) return node.map((item) => trim(item));
  if (typeof node !== "object" || node === null) return node;
  if ("$ref" in node) {
    const name = path.basename(String(node.$ref));
    schemas[name] ??= trim(description.components.schemas[name]);
  }
  // OpenAPI lets `nullable` stand without a type, and JSON Schema does not.
  if (!keysAreNames && "nullable" in node && !("type" in node)) {
    const { nullable, ...rest } = node;
    return nullable ? { anyOf: [{ type: "null" }, trim(rest)] } : trim(rest);
  }
  const kept = Object.entries(node).filter(([key]) => keysAreNames || !PROSE.has(key));
  return Object.fromEntries(
    kept.map(([key, value]) => [key, trim(value, !keysAreNames && key === "properties")]),
  );
}

function repliesOf(route: string): [string, unknown][] {
  const [method = "", template = ""] = route.split(" ");
  const responses = description.paths[template]?.[method.toLowerCase()]?.responses;
  if (!responses) throw new Error(`The description has no ${route}.`);
  return Object.entries(responses).flatMap(([status, { $ref, content }]) => {
    const shared = $ref ? description.components.responses[path.basename($ref)] : undefined;
    const schema = (shared?.content ?? content)?.["application/json"]?.schema;
    return schema ? [[`${route} ${status}`, trim(schema)] as [string, unknown]] : [];
  });
}

const replies = Object.fromEntries(ROUTES.flatMap(repliesOf));
fs.mkdirSync(TARGET, { recursive: true });
fs.writeFileSync(
  path.join(TARGET, "schemas.json"),
  `${JSON.stringify({ replies, components: { schemas } })}\n`,
);
fs.copyFileSync(path.join(source, "LICENSE"), path.join(TARGET, "LICENSE"));
