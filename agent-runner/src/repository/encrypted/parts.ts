/** The encrypted files at the tip of the outer history: their names, and when they are rolled up. Pure. */
import type { OuterManifest } from "../../protocol/encryption.ts";
import { plural } from "../../protocol/text.ts";

export interface Part {
  name: string;
  /** The blob's. */
  id: string;
  size: number;
}

export interface OpenedPart extends Part {
  /** The inner history's tip, once this part and all before it are read. */
  tip: string;
}

const PART_NAME = /^\d{10}(-\d{3})?\.age$/;

const numberOf = ({ name }: Part) => Number(name.slice(0, 10));

export const nextNumber = (parts: Part[]) => Math.max(0, ...parts.map(numberOf)) + 1;

/** Pieces sort before the part that completes them, in every locale. */
export function partName(number: number, piece: number | null): string {
  const suffix = piece === null ? "" : `-${String(piece).padStart(3, "0")}`;
  return `${String(number).padStart(10, "0")}${suffix}.age`;
}

const ROLL_UP = 32;

/** Rolling up a part uploads it again, which is not worth it for one this large. */
const LARGE_BYTES = 8 * 1024 * 1024;

/** The parts that stay beside the next. The 32nd replaces 32 numbers, the 1,024th 1,024, and so on. */
export function partsToKeep<Kept extends Part>(parts: Kept[]): Kept[] {
  const number = nextNumber(parts);
  let span = 1;
  while (number % (span * ROLL_UP) === 0) span *= ROLL_UP;
  const large = parts.filter(({ size }) => size > LARGE_BYTES).map(numberOf);
  const lastKept = Math.max(number - span, ...large);
  return parts.filter((part) => numberOf(part) <= lastKept);
}

/** What is wrong with the parts that a reader can tell without a key. */
export function findGap(parts: Part[], manifest: OuterManifest): string | null {
  const stray = parts.find(({ name }) => !PART_NAME.test(name));
  if (stray) return `${stray.name} is no part of it`;
  if (!parts.some(({ name }) => name === manifest.lastPart)) return "its last part is missing";
  if (parts.length === manifest.parts) return null;
  return `it has ${plural(parts.length, "part")}, and should have ${manifest.parts}`;
}
