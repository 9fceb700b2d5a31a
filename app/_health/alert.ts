/** What the dashboard tells its owner, and over what. */

export const ALERT_KINDS = [
  "problem",
  "reminder",
  "recovery",
  "token-expiry",
  "morning",
  "sweep",
  "test",
] as const;
export type AlertKind = (typeof ALERT_KINDS)[number];

export const CHANNEL_NAMES = {
  webhook: "Webhook",
  slack: "Slack",
  discord: "Discord",
  ntfy: "ntfy",
  telegram: "Telegram",
  email: "E-mail",
} as const;
export type ChannelKind = keyof typeof CHANNEL_NAMES;

export interface AlertAgent {
  id: string;
  name: string;
  machine: string | null;
  state: string;
  reason: string;
}

/** Holds names, states, causes and counts. Never the text of a note. */
export interface Alert {
  kind: AlertKind;
  title: string;
  lines: string[];
  /** The page of the dashboard that says more. */
  path: string;
  agents: AlertAgent[];
}
