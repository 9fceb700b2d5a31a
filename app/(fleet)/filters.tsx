import { printable } from "memkeep/protocol/text";
import {
  type FleetAgent,
  type FleetMachine,
  nameOf,
  namesOf,
  needsAttention,
  STATES,
} from "../_features/fleet/index.ts";
import { Field, SelectField } from "../_ui/field.tsx";
import { FilterForm } from "../_ui/filter-form.tsx";
import { STATE_LOOKS } from "../_ui/state-badge.tsx";

type FleetFilter = Partial<Record<"q" | "state" | "machine", string>>;

/** Values of `state` beside the states themselves. */
const NEEDS_ATTENTION = "attention";
export const RETIRED = "retired";

function hasState({ verdict, retiredAt }: FleetAgent, state: string): boolean {
  if (state === RETIRED) return retiredAt !== null;
  return state === NEEDS_ATTENTION ? needsAttention(verdict.state) : verdict.state === state;
}

function mentions({ name, evidence, remote, verdict }: FleetAgent, words: string[]): boolean {
  const causes = [verdict, ...verdict.troubles].map(({ cause }) => cause);
  const text = [name, ...namesOf(evidence), remote, ...causes].join(" ").toLowerCase();
  return words.every((word) => text.includes(word));
}

export function filterAgents(agents: FleetAgent[], { q, state, machine }: FleetFilter) {
  const words = q?.toLowerCase().match(/\S+/g);
  return agents.filter(
    (agent) =>
      (!state || hasState(agent, state)) &&
      (!machine ||
        agent.evidence.rows.some((row) => row.machineId === machine || nameOf(row) === machine)) &&
      (!words || mentions(agent, words)),
  );
}

// The text field finds the machines that a longer list would hold.
const LISTED_MACHINES = 100;

export function Filters({ filter, machines }: { filter: FleetFilter; machines: FleetMachine[] }) {
  const chosen = machines.find(({ id, name }) => filter.machine === id || filter.machine === name);
  const listed = machines.filter((machine, index) => index < LISTED_MACHINES || machine === chosen);
  return (
    <FilterForm label="Filter the agents" path="/" query={{ ...filter, machine: chosen?.id }}>
      <Field
        label="Filter by text"
        hideLabel
        type="search"
        name="q"
        placeholder="Filter by name, machine or repo"
        defaultValue={filter.q}
        className="w-full sm:w-72"
      />
      <SelectField
        label="State"
        hideLabel
        name="state"
        defaultValue={filter.state ?? ""}
        className="max-sm:flex-1"
      >
        <option value="">Any state</option>
        <option value={NEEDS_ATTENTION}>Needs attention</option>
        {([...STATES, RETIRED] as const).map((state) => (
          <option key={state} value={state}>
            {STATE_LOOKS[state].label}
          </option>
        ))}
      </SelectField>
      <SelectField
        label="Machine"
        hideLabel
        name="machine"
        defaultValue={chosen?.id ?? ""}
        className="max-sm:flex-1 sm:max-w-56"
      >
        <option value="">Any machine</option>
        {listed.map(({ id, name }) => (
          <option key={id} value={id}>
            {printable(name)}
          </option>
        ))}
      </SelectField>
    </FilterForm>
  );
}
