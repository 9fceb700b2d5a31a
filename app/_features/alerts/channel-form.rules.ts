import type { ChannelField } from "./alert.rules.ts";

export type FormValues = Record<string, string>;

/** A password is taken as typed. Elsewhere, spaces at the ends come from pasting. */
export function filledIn(form: FormValues): FormValues {
  const fields = Object.entries(form).map(
    ([name, value]) => [name, name === "password" ? value : value.trim()] as const,
  );
  return Object.fromEntries(fields.filter(([, value]) => value !== ""));
}

const pick = (fields: ChannelField[], values: FormValues): FormValues =>
  Object.fromEntries(
    Object.entries(values).filter(([key]) => fields.some(({ name }) => name === key)),
  );

export function withoutSecrets(fields: ChannelField[], stored: FormValues): FormValues {
  return pick(
    fields.filter(({ keptWith }) => !keptWith),
    stored,
  );
}

/** The server or user that a secret is sent to. Another topic or path is still the same server. */
const holderOf = (value = "") =>
  /^https?:/i.test(value) && URL.canParse(value) ? new URL(value).origin : value.toLowerCase();

/** An edit's values, with the secrets that it left empty. Or the request to type one again, if it would go to another server. */
export function withKeptSecrets(
  fields: ChannelField[],
  stored: FormValues,
  typed: FormValues,
): FormValues | string {
  const secrets = fields.filter(({ keptWith }) => keptWith);
  const values = { ...pick(secrets, stored), ...typed };
  const dropped: string[] = [];
  for (const { name, label, keptWith = [] } of secrets) {
    if (typed[name] || !stored[name]) continue;
    const changed = fields.filter(
      (field) =>
        keptWith.includes(field.name) &&
        holderOf(values[field.name]) !== holderOf(stored[field.name]),
    );
    // Clearing the user name drops the password too.
    if (changed.some((field) => field.name === "user" && !typed.user)) dropped.push(name);
    else if (changed[0])
      return `${changed[0].label} has changed, so type the ${label.toLowerCase()} again: the stored one is not sent to anyone else. To go without one, add a new channel.`;
  }
  return Object.fromEntries(Object.entries(values).filter(([name]) => !dropped.includes(name)));
}
