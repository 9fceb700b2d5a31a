/** An invitation: one line of text with all that another machine needs. It is a secret. */
import { deflateSync, inflateSync } from "node:zlib";
import * as z from "zod/mini";
import { attempt } from "../discovery/look.ts";
import { Failure } from "../protocol/failure.ts";
import { keyPairSchema } from "../protocol/members.ts";
import { agentNameSchema, idSchema } from "../protocol/names.ts";
import { parseRemote } from "../protocol/remote-url.ts";
import { parseJson } from "../protocol/text.ts";
import { connectionSchema } from "../reporting/dashboard.ts";
import { askSecret, canPrompt } from "../terminal/prompts.ts";

const PREFIX = "memkeep-invite-1.";
const MOST_BYTES = 4 * 1024 * 1024;

const ticketSchema = z.extend(keyPairSchema, {
  agentId: idSchema,
  name: agentNameSchema,
  remote: z.string().check(z.refine((url) => !!parseRemote(url))),
  /** The signature of the change that put this key on the list, and so of the whole list until then. */
  pin: z.string(),
  serial: z.int(),
  ageIdentity: z.optional(z.string()),
  deployKey: z.optional(z.object({ key: z.string(), knownHosts: z.string() })),
});

const invitationSchema = z.object({
  /** Of the machine or guest that is invited. */
  name: z.string(),
  /** Set for a guest. All who use its invitation are one machine to the dashboard. */
  guestId: z.optional(idSchema),
  /** Set for a member. */
  expiresAtMs: z.optional(z.number()),
  dashboard: z.optional(connectionSchema),
  /** One for each agent. */
  tickets: z.array(ticketSchema),
});

export type Ticket = z.infer<typeof ticketSchema>;
export type Invitation = z.infer<typeof invitationSchema>;

export const formatInvitation = (invitation: Invitation) =>
  PREFIX + deflateSync(JSON.stringify(invitation)).toString("base64url");

const NEW_ONE = "On a machine that has the agent, make a new one with memkeep invite.";

/** `problem` must not quote the invitation, which is a secret. */
export const refuseInvitation = (problem: string, remedy = NEW_ONE) =>
  new Failure("invite-refused", { message: `${problem} Nothing was changed.`, remedy });

/** It may have been wrapped or put in quotes on its way. The checksum of its compression finds any damage. */
export function parseInvitation(typed: string): Invitation {
  const [, version, body = ""] =
    /memkeep-invite-(\d+)\.([\w-]*)/.exec(typed.replace(/\s/g, "")) ?? [];
  const copyAgain = `Copy the whole line that memkeep invite printed. It starts with ${PREFIX}`;
  if (version === undefined) throw refuseInvitation("That is no invitation.", copyAgain);
  if (version !== "1")
    throw refuseInvitation("The invitation is from a newer memkeep.", "Upgrade memkeep here.");
  const packed = Buffer.from(body, "base64url");
  const text = attempt(() => inflateSync(packed, { maxOutputLength: MOST_BYTES }).toString("utf8"));
  const invitation = invitationSchema.safeParse(parseJson(text ?? "")).data;
  if (invitation) return invitation;
  throw refuseInvitation("The invitation is cut short, or has a typo.", copyAgain);
}

export const VARIABLE = "MEMKEEP_INVITE";

/** Takes it out of the environment, so that no program that is started from here sees it. */
export function takeInvitation(): string | undefined {
  const typed = process.env[VARIABLE]?.trim();
  Reflect.deleteProperty(process.env, VARIABLE);
  return typed || undefined;
}

export async function askForInvitation(): Promise<string> {
  if (canPrompt())
    return askSecret("Paste the invitation that memkeep invite printed. It is not shown", {
      isLong: true,
    });
  throw new Failure("usage", {
    message: `This needs an invitation, and ${VARIABLE} is not set.`,
    remedy: `Make one with memkeep invite on a machine that has the agent, and put it in ${VARIABLE}.`,
  });
}
