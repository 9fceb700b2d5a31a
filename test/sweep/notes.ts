import { isStatusClaim } from "memkeep/sweep/findings";
import { sweepNotes } from "memkeep/sweep/sweep";

/** Sweeps notes given as text or bytes by their path within `memory/`. */
export function sweepFiles(files: Record<string, string | Uint8Array>, options = {}) {
  const notes = Object.entries(files).map(([name, content]) => ({
    path: `memory/${name}`,
    bytes: Buffer.from(content),
  }));
  return sweepNotes(notes, options);
}

export function claimsIn(content: string | Uint8Array, name = "note.md") {
  return sweepFiles({ [name]: content }).findings.filter(isStatusClaim);
}

export function claimedLines(content: string | Uint8Array, name?: string): number[] {
  return claimsIn(content, name).map(({ line }) => line);
}
