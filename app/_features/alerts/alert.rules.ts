/** What the dashboard tells its owner, and over what. */

export type AlertKind =
  "problem" | "reminder" | "recovery" | "token-expiry" | "morning" | "sweep" | "test";

export interface ChannelField {
  name: string;
  label: string;
  hint?: string;
  type?: "url" | "email" | "password" | "number";
  placeholder?: string;
  required?: true;
  /**
   * Marks a secret, which no page shows. An edit that leaves it empty keeps it, unless one of these
   * fields then names another server or user: it is asked for again.
   */
  keptWith?: string[];
  /** Values with their labels, for a choice. */
  options?: Record<string, string>;
}

/** What the settings page asks for one kind of channel. */
export interface ChannelForm {
  kind: string;
  name: string;
  fields: ChannelField[];
}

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

/** One of an agent's troubles, as the alert policy sees it. */
export interface Fault extends Pick<AlertAgent, "state" | "reason"> {
  code: string;
  /** Of a shared agent: the machine whose fault it is. */
  machine?: { id: string; name: string } | undefined;
  /** The same for all agents that one fault explains. */
  cause: string;
  /** The alert's headline. */
  title: string;
  remedy: string | null;
  /** How long it may last before it deserves an alert. */
  patienceMs: number;
  /** The evidence for it may be out of date, so it raises nothing yet, and ends nothing. */
  isDoubtful: boolean;
  /** When it began, where the evidence is sure of that. */
  since?: number | undefined;
  /** The earliest that the fault can have struck this agent, given when that was first seen. */
  onset(seenAt: number): number;
}

export interface WatchedAgent extends AlertAgent {
  /** The worst first. */
  faults: Fault[];
  /** The agent is new, or old reports are still arriving, so no recovery may be announced yet. */
  isUndecided: boolean;
  excuse: "paused" | "away" | null;
  /** The ids of its machines that are away. */
  away: string[];
}
