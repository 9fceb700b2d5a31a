import { printable } from "memkeep/protocol/text";
import { requireViewer } from "../_features/access/index.ts";
import {
  currentFleet,
  isTimerSilent,
  needsAttention,
  stateOn,
  unsavedOn,
} from "../_features/fleet/index.ts";
import { countUncoveredFolders, readRunnerCopy } from "../_features/machines/index.ts";
import { requestTime } from "../_server/request-time.ts";
import { Link } from "../_ui/link.tsx";
import { pageOf, Pager } from "../_ui/pager.tsx";
import { queryOf, type SearchParams } from "../_ui/query.ts";
import { PageHeader } from "../_ui/section.tsx";
import { withRemoved } from "./[machine]/restore/stranded.ts";
import { AddMachine } from "./add-machine.tsx";
import { type AgentHere, MachineCard, type MachineCardProps } from "./machine-card.tsx";

export const metadata = { title: "Machines" };

const PAGE_SIZE = 10;

/** Lower comes first. */
function urgency({ machine, agents, unsaved, currentBuild }: MachineCardProps): number {
  if (unsaved.length > 0 || agents.some(({ state }) => needsAttention(state))) return 0;
  if (machine.revokedAt !== null) return 4;
  if (agents.some(({ isUntimed }) => isUntimed)) return 1;
  return machine.isGuest || machine.runnerBuild === currentBuild ? 3 : 2;
}

export default async function MachinesPage({ searchParams }: { searchParams: SearchParams }) {
  await requireViewer();
  const now = requestTime();
  const [fleet, uncovered] = [await currentFleet(), await countUncoveredFolders()];
  const { release } = await readRunnerCopy();
  const { removed } = await withRemoved(fleet, now);
  const names = fleet.machines.map(({ name }) => name);
  const agentsOf = new Map(fleet.machines.map(({ id }): [string, AgentHere[]] => [id, []]));
  for (const agent of fleet.agents) {
    for (const row of agent.evidence.rows) {
      const state = stateOn(agent, row.machineId);
      const here = { timerAt: row.run?.timerAt ?? 0, isUntimed: isTimerSilent(row) };
      if (state) agentsOf.get(row.machineId)?.push({ ...agent, ...here, state });
    }
  }
  const withUnsaved = fleet.agents.filter(({ evidence }) => evidence.unsaved);
  const cards = fleet.machines.map((machine) => ({
    machine,
    agents: agentsOf.get(machine.id) ?? [],
    unsaved: withUnsaved.filter(({ evidence }) =>
      unsavedOn(evidence).some(({ machineId }) => machineId === machine.id),
    ),
    currentBuild: release.build,
    uncovered: uncovered.get(machine.id) ?? 0,
    hasNamesake: names.indexOf(machine.name) !== names.lastIndexOf(machine.name),
    now,
  }));
  cards.sort((a, b) => urgency(a) - urgency(b));
  const page = pageOf(cards, (await queryOf(searchParams)).page, PAGE_SIZE);
  return (
    <div className="space-y-4">
      <PageHeader
        title="Machines"
        description={
          <>
            The dashboard&apos;s copy of the runner is {release.version}{" "}
            <code>{release.build.slice(0, 7)}</code>. A machine that sleeps may be silent for 3 days
            before its agents are stale.
          </>
        }
      />
      <AddMachine />
      {page.items.map((card) => (
        <MachineCard key={card.machine.id} {...card} />
      ))}
      <Pager
        label="Pages of machines"
        page={page}
        hrefOf={(number) => `/machines?page=${number}`}
      />
      {removed.map(({ id, name }) => (
        <p key={id} className="text-muted">
          {printable(name)} was removed, with agents that have not been restored.{" "}
          <Link href={`/machines/${id}/restore`} className="link text-ink">
            Restore it elsewhere
          </Link>
        </p>
      ))}
    </div>
  );
}
