/** Which model reviews: the one that the environment names, or else an endpoint saved in Settings. */
import { tryReviewer } from "memkeep/reviewer/review";
import { openReviewer, type Reviewer } from "memkeep/reviewer/reviewer";
import { type Endpoint, faultOf } from "memkeep/reviewer/settings";
import * as z from "zod";
import { readValue, writeValue } from "../../../_server/database/key-values.ts";
import { Refusal } from "../../../_server/refusal.ts";
import { seal, unseal } from "../../../_server/seal.ts";
import { settings } from "../../../_server/settings.ts";

const ENDPOINT_KEY = "review-endpoint";
const savedSchema = z.object({
  url: z.string(),
  model: z.string(),
  sealedKey: z.string().optional(),
});
const FIELD_NAMES = { url: "The address", model: "The model", key: "The key" };

export async function readSavedEndpoint(): Promise<Endpoint | null> {
  const saved = await readValue(ENDPOINT_KEY, savedSchema);
  return (
    saved && {
      url: saved.url,
      model: saved.model,
      key: (saved.sealedKey && unseal(saved.sealedKey)) || undefined,
    }
  );
}

/** Null while the review is off. To send notes, go through `reviewerFor`. */
export async function readReviewer(): Promise<Reviewer | null> {
  const { choice, timeoutMs } = settings().review;
  const chosen = choice ?? (await readSavedEndpoint());
  return chosen && openReviewer(chosen, timeoutMs);
}

/** Sends one made-up note, and throws a Refusal that says why the answer is of no use. */
export async function testReviewer(reviewer: Reviewer | null, otherwise = ""): Promise<void> {
  if (!reviewer) throw new Refusal("The review is off.");
  const problem = await tryReviewer(reviewer);
  if (problem) throw new Refusal(`The test failed: ${problem}.${otherwise}`);
}

/** Turns the review on, if the endpoint passes the test. An empty key keeps the saved one, for the same host only. */
export async function saveEndpoint({ url, model, key: typedKey }: Endpoint): Promise<Reviewer> {
  const { choice, timeoutMs } = settings().review;
  if (choice) throw new Refusal("The environment sets the reviewer. Unset that, and restart.");
  const fault = faultOf({ url, model, key: typedKey });
  if (fault) throw new Refusal(`${FIELD_NAMES[fault[0]]} ${fault[1]}.`);
  const saved = await readSavedEndpoint();
  const key =
    typedKey ||
    (saved && new URL(saved.url).origin === new URL(url).origin ? saved.key : undefined);
  const reviewer = openReviewer({ url, model, key }, timeoutMs);
  await testReviewer(reviewer, " Nothing was saved.");
  await writeValue(ENDPOINT_KEY, { url, model, sealedKey: key && seal(key) });
  return reviewer;
}

export function removeEndpoint(): Promise<void> {
  return writeValue(ENDPOINT_KEY, null);
}
