import { messageOf } from "memkeep/protocol/failure";
import { redact } from "memkeep/protocol/redact";
import { printable } from "memkeep/protocol/text";

/** One line on stderr, without credentials or control codes. */
export function logError(doing: string, error: unknown): void {
  const message = printable(redact(`${doing}: ${messageOf(error).trim()}`));
  console.error(`${new Date().toISOString()} ${message}`);
}
