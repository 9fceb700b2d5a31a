import { Download, RefreshCw } from "lucide-react";
import { printable } from "memkeep/protocol/text";
import { CLAIM_LISTS, isListName, type SweepReport } from "../_features/sweep/index.ts";
import { ActionButton } from "../_ui/action-form.tsx";
import { buttonClass } from "../_ui/button.tsx";
import { SelectField } from "../_ui/field.tsx";
import { FilterForm } from "../_ui/filter-form.tsx";
import { type Query, withQuery } from "../_ui/query.ts";
import { sweepNow } from "./actions.ts";
import { LIST_TITLES } from "./fleet-claims.tsx";

/** In a larger fleet, the menu has the agents with the most to show. Each agent's page links to its own sweep. */
const AGENTS_TO_CHOOSE = 100;

export function Toolbar({ report, query }: { report: SweepReport; query: Query }) {
  const { weeks, week, isLatest, everyAgent, total } = report;
  const shown = {
    show: isListName(query.show) ? query.show : "",
    agent: query.agent,
    week: isLatest ? "" : (week ?? ""),
  };
  const agents = everyAgent
    .map(({ agent }) => ({
      value: agent.nameClash || query.agent === agent.id ? agent.id : agent.name,
      label: agent.nameClash ? `${agent.name} (${agent.machine?.name ?? "watched"})` : agent.name,
    }))
    .filter(({ value }, rank) => rank < AGENTS_TO_CHOOSE || value === query.agent)
    .sort((a, b) => a.label.localeCompare(b.label));
  return (
    <div className="flex flex-wrap items-center gap-2">
      <FilterForm label="Filter the sweep" path="/sweep" query={shown}>
        <SelectField label="Show" hideLabel name="show" defaultValue={shown.show}>
          <option value="">By agent</option>
          {Object.keys(CLAIM_LISTS)
            .filter(isListName)
            .map((name) => (
              <option key={name} value={name}>
                {`${LIST_TITLES[name]} (${total[CLAIM_LISTS[name].count].toLocaleString("en-US")})`}
              </option>
            ))}
        </SelectField>
        <SelectField
          label="Agent"
          hideLabel
          name="agent"
          defaultValue={shown.agent}
          className="max-w-48"
        >
          <option value="">All agents</option>
          {agents.map(({ value, label }) => (
            <option key={value} value={value}>
              {printable(label)}
            </option>
          ))}
        </SelectField>
        <SelectField label="Week" hideLabel name="week" defaultValue={shown.week}>
          <option value="">Latest week</option>
          {weeks
            .slice(0, -1)
            .toReversed()
            .map((past) => (
              <option key={past.week}>{past.week}</option>
            ))}
        </SelectField>
      </FilterForm>
      <div className="flex flex-wrap gap-2 sm:ml-auto">
        <a
          href={withQuery("/sweep/export", { ...shown, show: "" })}
          download
          className={buttonClass()}
        >
          <Download />
          Export as Markdown
        </a>
        <ActionButton action={sweepNow}>
          <RefreshCw />
          Sweep now
        </ActionButton>
      </div>
    </div>
  );
}
