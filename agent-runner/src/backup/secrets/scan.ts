import { createHash } from "node:crypto";
import { lintSource } from "@secretlint/core";
import { rules as presetRules } from "@secretlint/secretlint-rule-preset-recommend";
import { decodeText } from "../../protocol/text.ts";
import { isExampleUrl, matchPatterns, type Match } from "./patterns.ts";

export interface Secret {
  kind: string;
  line: number;
  /** Stands for the value in `allowed`, without giving it away. */
  fingerprint: string;
}

/** Scanning by window bounds what any one pattern can cost. The overlap fits the longest credential. */
const WINDOW_CHARS = 64 * 1024;
const OVERLAP_CHARS = 8 * 1024;

const RULE_PREFIX = "@secretlint/secretlint-rule-";

// With filter-comments, a comment in a note would be a way past the guard.
const rules = presetRules
  .filter((rule) => rule.meta.id !== `${RULE_PREFIX}filter-comments`)
  .map((rule) => ({ id: rule.meta.id, rule }));

async function matchSecretlint(content: string): Promise<Match[]> {
  const { messages } = await lintSource({
    source: { content, filePath: "note.md", ext: ".md", contentType: "text" },
    options: { config: { rules }, noPhysicFilePath: true },
  });
  return messages
    .map(({ ruleId, range: [start, end] }) => ({
      kind: `${ruleId.replace(RULE_PREFIX, "")} credential`,
      start,
      end,
    }))
    .filter(({ start, end }) => !isExampleUrl(content.slice(start, end + 1)))
    .filter(
      ({ start, end }) => !/x{12}|EXAMPLE/i.test(content.slice(start, end).replace(/@.*/s, "")),
    );
}

async function findMatches(text: string): Promise<Match[]> {
  const matches: Match[] = [];
  for (let offset = 0; offset < text.length; offset += WINDOW_CHARS) {
    const window = text.slice(offset, offset + WINDOW_CHARS + OVERLAP_CHARS);
    for (const { kind, start, end } of [
      ...matchPatterns(window),
      ...(await matchSecretlint(window)),
    ]) {
      const isCutShort = end >= window.length && offset + window.length < text.length;
      if (!isCutShort) matches.push({ kind, start: offset + start, end: offset + end });
    }
  }
  return matches.sort((a, b) => a.start - b.start);
}

/** The credentials in a file, in order. */
export async function findSecrets(bytes: Uint8Array): Promise<Secret[]> {
  // A file that merely starts like UTF-16 is scanned as plain bytes too.
  const text = decodeText(bytes);
  const readings =
    text.length * 2 <= bytes.length + 1 ? [text, Buffer.from(bytes).toString("latin1")] : [text];
  const secrets = new Map<string, Secret>();
  for (const reading of readings) {
    let [line, counted] = [1, 0];
    for (const { kind, start, end } of await findMatches(reading)) {
      for (; counted < start; counted += 1) if (reading[counted] === "\n") line += 1;
      const fingerprint = createHash("sha256")
        .update(reading.slice(start, end))
        .digest("hex")
        .slice(0, 16);
      if (!secrets.has(fingerprint)) secrets.set(fingerprint, { kind, line, fingerprint });
    }
  }
  return [...secrets.values()];
}
