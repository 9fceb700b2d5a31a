/** Checks each MEMORY.md against the files around it. */
import { posix } from "node:path";
import { plural } from "../protocol/text.ts";
import { describeMemory, describeTool } from "../tools/all.ts";
import type { IndexLimits } from "../tools/description.ts";
import type { DraftFinding } from "./draft.ts";
import { fieldOf, type ParsedNote, stemOf } from "./markdown/note.ts";

/** For a folder that no known tool keeps. Most of those are a copy of Claude Code's memory, or linked from it. */
const USUAL_LIMITS = describeTool("claude-code")?.memory[0]?.index;

interface Entry {
  target: string;
  line: number;
  isWiki: boolean;
  isIgnored: boolean;
}

interface Index {
  entries: Entry[];
  /** The keys of every file or folder name that it has anywhere, as a link or not. */
  mentions: Set<string>;
  ignoresOmissions: boolean;
}

/** What the check needs of a note. It is plain data, so that another thread can make it. */
interface NoteOutline {
  path: string;
  name: string;
  index: Index | null;
  shouldBeListed: boolean;
}

/** How much the tool that keeps a note in this place loads of its index. */
export function indexLimitsAt(place: string): IndexLimits | undefined {
  const described = describeMemory(posix.dirname(place));
  return described ? described.memory.index : USUAL_LIMITS;
}

const hasName = ({ path }: ParsedNote, name = "") =>
  posix.basename(path).toLowerCase() === name.toLowerCase();

export function outlineOf(note: ParsedNote, limits: IndexLimits | undefined): NoteOutline {
  const isNamed = (name?: string) => hasName(note, name);
  const needsNoEntry = ["MEMORY.md", limits?.file, ...(limits?.alsoLoads ?? [])].some(isNamed);
  return {
    path: note.path,
    name: keyOf(fieldOf(note.fields, "name") ?? note.stem),
    index: isNamed("MEMORY.md") ? readIndex(note) : null,
    shouldBeListed: !needsNoEntry && !/^readme$/i.test(note.stem) && !note.ignores(1, 1),
  };
}

/** For each index, its path and what is wrong with it. `files` are all that a link may lead to. */
export function checkIndexes(files: Set<string>, notes: NoteOutline[]): [string, DraftFinding[]][] {
  const folders = new Set([...files].map(posix.dirname));
  const keys = new Set([...[...files].map(stemOf).map(keyOf), ...notes.map(({ name }) => name)]);

  function isMissing(folder: string, { target, isWiki }: Entry): boolean {
    if (isWiki) return !keys.has(keyOf(stemOf(target))) && !keys.has(keyOf(target));
    const path = posix.join(folder, target);
    // A link into a folder that the sweep was not given, such as the code repo's, may be sound.
    return !target.startsWith("../") && folders.has(posix.dirname(path)) && !files.has(path);
  }

  const indexes = new Map<string, Index & { path: string; drafts: DraftFinding[] }>();
  for (const { path, index } of notes) {
    if (!index) continue;
    const drafts = index.entries
      .filter((entry) => !entry.isIgnored && isMissing(posix.dirname(path), entry))
      .map(({ target, line }) => draftOn(target, "index-missing-note", line));
    indexes.set(posix.dirname(path), { ...index, path, drafts });
  }
  for (const { path, name, shouldBeListed } of notes) {
    let folder = posix.dirname(path);
    while (!indexes.has(folder) && folder !== posix.dirname(folder)) folder = posix.dirname(folder);
    const index = indexes.get(folder);
    // A MEMORY.md with no links holds the memory itself.
    if (!shouldBeListed || !index?.entries.length || index.ignoresOmissions) continue;
    const relative = posix.relative(folder, path);
    const names = [name, keyOf(stemOf(path)), `${keyOf(posix.dirname(relative))}/`];
    if (!names.some((key) => index.mentions.has(key)))
      index.drafts.push(draftOn(relative, "index-omits-note", 1));
  }
  return [...indexes.values()].map(({ path, drafts }) => [path, drafts]);
}

/** Links mix `-`, `_` and letter case freely. */
function keyOf(name: string): string {
  return name.trim().toLowerCase().replace(/[\s_]/g, "-");
}

function readIndex(note: ParsedNote): Index {
  const entries = note.passages.flatMap(({ text, spoken, links, line }) => {
    const targets = [
      ...links.map(({ href, start }) => ({ target: notePathOf(href), at: start, isWiki: false })),
      ...[...spoken.matchAll(/\[\[([^[\]|#]{1,200})[^[\]]{0,200}\]\]/g)].map((found) => ({
        target: found[1],
        at: found.index,
        isWiki: true,
      })),
    ].sort((a, b) => a.at - b.at);
    let [counted, current] = [0, line];
    return targets.flatMap(({ target, at, isWiki }) => {
      for (; counted < at; counted += 1) if (text[counted] === "\n") current += 1;
      return target === undefined
        ? []
        : [{ target, isWiki, line: current, isIgnored: note.ignores(current, current) }];
    });
  });
  const named = (note.body.match(/[\p{L}\p{N}_./-]+/gu) ?? []).map((word) =>
    word.replace(/\.$/, ""),
  );
  const files = named
    .filter((word) => /\.\w+$/.test(word))
    .concat(entries.map(({ target }) => target));
  const mentions = new Set(
    [...files.map(stemOf), ...named.filter((word) => word.endsWith("/"))].map(keyOf),
  );
  return { entries, mentions, ignoresOmissions: note.ignores(1, 1) };
}

/** Undefined for a link to anything but a note by a relative path. */
function notePathOf(href: string): string | undefined {
  const [path = ""] = href.split(/[#?]/, 1);
  if (/^(?:[a-z][\w+.-]*:|[/~])/i.test(path) || !/\.md$/i.test(path)) return undefined;
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

const FAULTS = { "index-missing-note": "does not exist", "index-omits-note": "is not listed" };

function draftOn(path: string, rule: keyof typeof FAULTS, line: number): DraftFinding {
  const phrase = { start: 0, end: path.length };
  return { line, endLine: line, rule, text: `${path} ${FAULTS[rule]}`, phrase };
}

/** The line at which its tool stops loading it. */
export function overflowDrafts(note: ParsedNote, limits: IndexLimits | undefined): DraftFinding[] {
  if (!limits || !hasName(note, limits.file)) return [];
  const lines = (limits.skipsComments ? note.body : note.lines.join("\n")).trimEnd().split("\n");
  const left = { lines: Infinity, characters: Infinity, bytes: Infinity, ...limits };
  for (const [index, text] of lines.entries()) {
    // The body has an empty line for each of the front matter or of a comment.
    const isComment = text.trim() === "" && note.lines[index]?.trim() !== "";
    if (isComment || (limits.skipsComments && index < note.bodyStart)) continue;
    left.lines -= 1;
    left.characters -= text.length + 1;
    left.bytes -= Buffer.byteLength(text) + 1;
    if (left.lines >= 0 && Math.min(left.characters, left.bytes) >= -1) continue;
    const lost = `The agent does not load the last ${plural(lines.length - index, "line")}`;
    const line = index + 1;
    return [{ line, endLine: line, rule: "index-too-long", text: lost, identity: "" }];
  }
  return [];
}
