/**
 * Decides what to tell the owner, by comparing the fleet with a ledger of what was seen and said
 * before. An incident is one announcement of one cause, and lasts until its last agent has left it.
 */
import { DAY } from "memkeep/protocol/time";
import type { Alert, Fault, WatchedAgent } from "./alert.rules.ts";
import type { Downtime } from "./downtime.rules.ts";
import { problemAlert, recoveryAlert, reminderAlert, type Struck } from "./text.rules.ts";

/** An agent's place in an incident, with the state that its trouble gave it. */
export interface Seat {
  incidentId: string;
  state: string;
  /** Of a shared agent: the machine that has the trouble. */
  machineId?: string | undefined;
}

export interface Standing {
  agentId: string;
  state: string;
  /** Since when it has had trouble that the owner has not been told of. */
  waitingSince: number | null;
  seats: Seat[];
}

export interface Incident {
  id: string;
  cause: string;
  title: string;
  openedAt: number;
  remindedAt: number;
  recoveredIds: string[];
}

export interface Ledger {
  standings: Standing[];
  incidents: Incident[];
}

export interface StateChange {
  agentId: string;
  from: string | null;
  to: string;
  reason: string;
}

export interface AlertPlan {
  ledger: Ledger;
  changes: StateChange[];
  alerts: Alert[];
}

export function planAlerts(
  ledger: Ledger,
  fleet: WatchedAgent[],
  now: number,
  downtime: Downtime | null = null,
): AlertPlan {
  const before = new Map(ledger.standings.map((standing) => [standing.agentId, standing]));
  const incidents = new Incidents(ledger.incidents, now, downtime?.until ?? 0);
  const standings: Standing[] = [];
  const changes: StateChange[] = [];

  for (const agent of fleet) {
    const { id: agentId, state, reason } = agent;
    const old = before.get(agentId);
    if (old?.state !== state)
      changes.push({ agentId, from: old?.state ?? null, to: state, reason });
    standings.push({ agentId, state, ...incidents.place(agent, old) });
  }

  const alerts = incidents.announce(fleet);
  return { ledger: { standings, incidents: incidents.open() }, changes, alerts };
}

/** On a shared agent, a fault of one machine never continues or hides that of another. */
const isOnSameMachine = ({ machine }: Fault, { machineId }: Seat) =>
  !machine || !machineId || machine.id === machineId;

/** The code is compared too, because a fault's cause changes when other agents come to share it. */
const isAbout = ({ cause }: Incident, seat: Seat, fault: Fault) =>
  cause === fault.cause || (cause.endsWith(`:${fault.code}`) && isOnSameMachine(fault, seat));

/** A run reports only its first failure, and a check its first problem. So a new fault may be hiding the seat's old one. */
const mayHide = (fault: Fault, seat: Seat) =>
  fault.state === seat.state && seat.state !== "partial" && isOnSameMachine(fault, seat);

/** Faults that follow from an earlier one. No recovery is sent until they have ended too. */
const TURNS_INTO = [
  { from: /:source-(empty|missing)$/, into: ["loss", "source-waiting"] },
  {
    from: /:(commit-lost|unconfirmed|remote-(unrelated|plain)|re(mote|po)-not-found)$/,
    into: ["commit-lost", "history-lost"],
  },
];

const hasTurnedInto = ({ cause }: Incident, { code }: Fault) =>
  TURNS_INTO.some(({ from, into }) => from.test(cause) && into.includes(code));

/** The incidents during one pass over the fleet: place every agent, then announce. */
class Incidents {
  private readonly byId = new Map<string, Incident>();
  private readonly newestByCause = new Map<string, Incident>();
  /** Every open incident, with those of its agents that show its fault now. */
  private readonly struck = new Map<Incident, Struck[]>();
  private readonly opened = new Set<Incident>();
  private readonly now: number;
  /** Time during which the dashboard was down does not count as a fault's lasting. */
  private readonly upSince: number;

  constructor(known: Incident[], now: number, upSince: number) {
    this.now = now;
    this.upSince = upSince;
    for (const incident of known.toSorted((a, b) => a.openedAt - b.openedAt)) {
      this.add({ ...incident, recoveredIds: [...incident.recoveredIds] });
    }
  }

  place(agent: WatchedAgent, old?: Standing): Pick<Standing, "waitingSince" | "seats"> {
    const former = (old?.seats ?? []).flatMap((seat) => {
      const incident = this.byId.get(seat.incidentId);
      return incident ? { seat, incident } : [];
    });
    const seats = new Map<Incident, Seat>();
    // The wait goes on through a change of cause, or two passing faults in turn would never alert.
    let waitedFrom = old?.waitingSince ?? null;
    let waitingSince: number | null = null;

    for (const fault of agent.faults) {
      let incident = former.find(({ incident, seat }) => isAbout(incident, seat, fault))?.incident;
      if (!incident && fault.isDoubtful) continue;
      // `fault.since` is the start of the whole series of failures, of which an earlier one may have been announced.
      const began = former.some(({ seat }) => mayHide(fault, seat)) ? undefined : fault.since;
      const since = Math.max(waitedFrom ?? began ?? this.now, this.upSince);
      incident ??= this.joinOrBegin(fault, since);
      if (!incident) waitingSince = Math.min(waitingSince ?? since, since);
      if (!incident || seats.has(incident)) continue;
      if (fault.patienceMs > 0 && this.opened.has(incident)) waitedFrom = this.now;
      seats.set(incident, {
        incidentId: incident.id,
        state: fault.state,
        machineId: fault.machine?.id,
      });
      this.keepOpen(incident).push({ agent, fault });
      // It may have left this incident, or an earlier one of the same cause, and is back.
      if (!former.some((old) => old.incident === incident)) this.forgetRecovery(agent, fault);
    }

    for (const { seat, incident } of former) {
      // Half way through the reports that waited, a machine that is back looks as if it were away.
      const isAway =
        !agent.isUndecided && (seat.machineId ? agent.away.includes(seat.machineId) : agent.excuse);
      const isExcused =
        agent.excuse === "paused" ? seat.state !== "exposed" : isAway && seat.state === "stale";
      if (seats.has(incident) || isExcused) continue;
      const isUnsure = agent.isUndecided || waitingSince !== null;
      const goesOn = (fault: Fault) => mayHide(fault, seat) || hasTurnedInto(incident, fault);
      if (isUnsure || agent.faults.some(goesOn)) {
        seats.set(incident, seat);
        this.keepOpen(incident);
      } else incident.recoveredIds.push(agent.id);
    }
    return { waitingSince, seats: [...seats.values()] };
  }

  /** At most one alert of each kind, however much happened at once. */
  announce(fleet: WatchedAgent[]): Alert[] {
    const groups = (incidents: Incident[]) =>
      incidents.map((incident) => ({ ...incident, struck: this.struck.get(incident) ?? [] }));
    const [opened, due, over] = [[...this.opened], this.takeReminders(), this.recoveries(fleet)];
    return [
      ...(opened.length > 0 ? [problemAlert(groups(opened))] : []),
      ...(due.length > 0 ? [reminderAlert(groups(due), this.now)] : []),
      ...(over.length > 0 ? [recoveryAlert(over, this.now)] : []),
    ];
  }

  open(): Incident[] {
    return [...this.struck.keys()];
  }

  private add(incident: Incident): Incident {
    this.byId.set(incident.id, incident);
    this.newestByCause.set(incident.cause, incident);
    return incident;
  }

  /** Undefined while the fault has not yet lasted long enough for an alert. */
  private joinOrBegin(fault: Fault, since: number): Incident | undefined {
    const { now } = this;
    const { cause, title } = fault;
    const announced = this.newestByCause.get(cause);
    // A fault that struck after the announcement is news, though the cause has the same name.
    if (announced && fault.onset(since) <= announced.openedAt) return announced;
    if (now - since < fault.patienceMs) return undefined;
    const id = `${now}:${cause}`;
    const incident =
      this.byId.get(id) ??
      this.add({ id, cause, title, openedAt: now, remindedAt: now, recoveredIds: [] });
    this.opened.add(incident);
    return incident;
  }

  private forgetRecovery({ id }: WatchedAgent, { cause }: Fault): void {
    if (cause.startsWith("agent:")) return;
    for (const incident of this.byId.values()) {
      if (incident.cause === cause)
        incident.recoveredIds = incident.recoveredIds.filter((other) => other !== id);
    }
  }

  private keepOpen(incident: Incident): Struck[] {
    const struck = this.struck.get(incident) ?? [];
    this.struck.set(incident, struck);
    return struck;
  }

  /** When one incident is due for a reminder, all are included, so the owner gets one reminder a day. */
  private takeReminders(): Incident[] {
    const older = this.open().filter(
      (incident) => !this.opened.has(incident) && this.struck.get(incident)?.length,
    );
    if (!older.some(({ remindedAt }) => this.now - remindedAt >= DAY)) return [];
    for (const incident of older) incident.remindedAt = this.now;
    return older;
  }

  private recoveries(fleet: WatchedAgent[]) {
    const ended = [...this.byId.values()].filter((incident) => !this.struck.has(incident));
    if (ended.length === 0) return [];
    const agents = new Map(fleet.map((one) => [one.id, one]));
    return ended
      .map((incident) => ({
        ...incident,
        agents: [...new Set(incident.recoveredIds)].flatMap((id) => agents.get(id) ?? []),
      }))
      .filter(({ agents }) => agents.length > 0);
  }
}
