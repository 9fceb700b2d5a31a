import { createHash } from "node:crypto";

/** Random-looking letters and digits, the same for the same seed. No credential here is real. */
export function noise(length: number, seed = ""): string {
  let text = "";
  for (let round = 0; text.length < length; round += 1) {
    text += createHash("sha512").update(`${seed}${round}`).digest("base64").replace(/\W/g, "");
  }
  return text.slice(0, length);
}

export function madeUpToken(seed = ""): string {
  return ["ghp", noise(36, seed)].join("_");
}
