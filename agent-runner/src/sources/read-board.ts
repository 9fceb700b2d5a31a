/** Reads a board from this machine's disk. */
import fs from "node:fs";
import path from "node:path";
import type { AgentConfig } from "../config/config.ts";
import { toTextPath } from "../git/repo-path.ts";
import type { Home } from "../machine/home.ts";
import {
  type Board,
  type BoardInput,
  LARGEST_BOARD_MIB,
  readBoard,
} from "../sweep/boards/board.ts";
import { type BoardFiles, boardInFolder, findBoard } from "../sweep/boards/tracker-files.ts";
import {
  type Hold,
  listAlone,
  listSources,
  type SourceFile,
  type SourceListing,
} from "./listing.ts";
import {
  describeHold,
  type Guards,
  guardsOf,
  PATH_GUARDS,
  pathRules,
  readUnlessHeld,
} from "./quotable.ts";
import { SkipRules } from "./skip-rules.ts";

/** Its paths are those of the backup or, for a folder that was named, those within it. */
export type FoundBoard = Board & { path: string };

function filesOf(listings: SourceListing[]): Map<string, SourceFile | Hold> {
  const all = listings.flatMap(({ files, holds }) => [
    ...files.filter(({ isLink }) => !isLink),
    ...holds,
  ]);
  return new Map(all.map((file) => [toTextPath(file.path), file]));
}

async function read(
  found: BoardFiles,
  listed: Map<string, SourceFile | Hold>,
  guards: Guards,
): Promise<FoundBoard> {
  const notRead = (cause: string) => ({
    path: found.path,
    format: null,
    items: [],
    unread: [{ file: found.path, cause }],
  });
  const files = found.files.flatMap((name) => listed.get(name) ?? []);
  if (files.length === 0) return notRead("no board is there, among the files that a backup takes");
  const bytes = files.reduce((sum, file) => sum + ("size" in file ? file.size : 0), 0);
  if (bytes > LARGEST_BOARD_MIB * 2 ** 20)
    return notRead(`it is over the limit of ${LARGEST_BOARD_MIB} MiB`);
  const [location] = files.flatMap((file) => ("location" in file ? toTextPath(file.location) : []));
  const input: BoardInput = { isFolder: found.isFolder, files: [], location };
  const held: Board["unread"] = [];
  for (const file of files) {
    const content = "reason" in file ? file : await readUnlessHeld(file, guards);
    const name = toTextPath(file.path);
    if (content && "bytes" in content) input.files.push({ path: name, bytes: content.bytes });
    else held.push({ file: name, cause: content ? describeHold(content) : "it does not exist" });
  }
  const board = readBoard(input);
  return { ...board, path: found.path, unread: [...held, ...board.unread] };
}

/** The board that the dashboard would find in the agent's next backup. */
export async function readAgentBoard(home: Home, config: AgentConfig): Promise<FoundBoard | null> {
  const listed = filesOf(listSources(home, config, new SkipRules(config.rules)));
  const found = findBoard([...listed.keys()].sort(), config);
  return found && read(found, listed, guardsOf(home, config));
}

/** A file that is named is read whatever its name. In a folder, the board is looked for. */
export function readBoardAt(absolute: string): Promise<FoundBoard> {
  const isFolder = fs.statSync(absolute).isDirectory();
  const rules = pathRules(isFolder ? [] : ["*"]);
  const listed = filesOf([listAlone({ kind: "tracker", path: absolute }, rules)]);
  const paths = [...listed.keys()].sort();
  const found = isFolder
    ? boardInFolder("", paths)
    : { path: path.basename(absolute), isFolder, files: paths };
  return read(found, listed, PATH_GUARDS);
}
