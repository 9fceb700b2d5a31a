/** `add --all`: every agent that `discover` finds, and the set-up, after one review. */
import { listAgents, type AgentConfig } from "../config/config.ts";
import type { Check } from "../machine/check.ts";
import type { Home } from "../machine/home.ts";
import { EXIT, type ExitCode } from "../protocol/codes.ts";
import { asFailure, usage } from "../protocol/failure.ts";
import { withoutCredentials } from "../protocol/remote-url.ts";
import { plural } from "../protocol/text.ts";
import { print } from "../terminal/output.ts";
import { claimRepo, printAdoption } from "./adoption.ts";
import type { Wishes } from "./agent-plan.ts";
import type { Destination, Supply } from "./backup-repo.ts";
import {
  findCandidates,
  nameApart,
  nameCandidates,
  planCandidate,
  type Named,
} from "./candidates.ts";
import { type EncryptionWishes, planEncryption } from "./encryption.ts";
import { eachAgent, endDryRun, printLeftOut, startAndSummarise } from "./first-run.ts";
import { moveCommand } from "./move.ts";
import { saveAgent, type Triggers } from "./register.ts";
import { inRepo } from "./removal.ts";
import { showPlan } from "./show-plan.ts";
import { requireConsent, UPLOAD_QUESTION } from "./whole-plan.ts";

type Options = Triggers & EncryptionWishes & Wishes & { yes?: boolean };

interface Addition {
  name: string;
  config: AgentConfig;
  /** Absent for an agent that has its repo, and only gains folders. */
  repo?: Destination;
}

async function planGain(home: Home, named: Named, { encrypt }: Options): Promise<Addition> {
  const [{ name }, config] = [named, await planCandidate(home, named)];
  // With --yes nobody reads the plan, so it must not put in the clear what was meant to be encrypted.
  if (encrypt && !config.encryption) {
    const remedy = `Encrypt that first. Run: ${moveCommand(name)}`;
    throw usage("Its new folders would go into its plain backup.", remedy);
  }
  print(["bold", name], ` → ${withoutCredentials(config.remote)} `, ["dim", "(its repo already)"]);
  await showPlan(home, config);
  print();
  return { name, config };
}

async function planRepo(home: Home, planned: AgentConfig, supply: Supply): Promise<Addition> {
  const [{ name }, repo] = [planned, await supply(planned.name)];
  const { found, label } = repo;
  const config = found ? inRepo(home, planned, found.url) : planned;
  const adoption = found && (await claimRepo(home, config, found.reader, { mayAdopt: true }));
  const fate = adoption ? "a script's backup, to be adopted" : "which exists";
  print(["bold", name], ` → ${label} `, ["dim", `(${found ? fate : "a new private repo"})`]);
  if (adoption) printAdoption(adoption);
  else await showPlan(home, config);
  print();
  return { name, config: adoption?.config ?? config, repo };
}

async function planAdditions(home: Home, supply: Supply, options: Options) {
  const { include, exclude, interval } = options;
  const encryption = await planEncryption(home, { name: "new" }, options);
  const planNew = async (named: Named) => {
    const planned = await planCandidate(home, named, { include, exclude, interval });
    return planRepo(home, { ...planned, encryption }, supply);
  };
  const own = listAgents(home);
  const wanted = (await findCandidates(home, [process.cwd()])).filter(({ leftOut }) => !leftOut);
  const all = nameCandidates(home, wanted);
  return eachAgent(all, (named) =>
    own.includes(named.name)
      ? planGain(home, named, options)
      : planNew(named).catch((error: unknown) => {
          if (asFailure(error).code !== "other-writer") throw error;
          const name = nameApart(home, named.name, [...own, ...all.map((each) => each.name)]);
          // Where the repos are the owner's to make, there may be none of that name.
          return planNew({ ...named, name }).catch(() => Promise.reject(asFailure(error)));
        }),
  );
}

export async function addAll(home: Home, supply: Supply, options: Options): Promise<ExitCode> {
  const { done: additions, problems } = await planAdditions(home, supply, options);
  if (additions.length + problems.length === 0) {
    print("All that `memkeep discover` finds is covered already, or was left out by you.");
    return EXIT.ok;
  }
  if (options.dryRun) return endDryRun(problems);
  if (!options.yes && additions.length > 0) {
    printLeftOut(problems);
    await requireConsent(
      additions.some(({ config, repo }) => repo && config.encryption)
        ? "Upload these files? Those of new agents are encrypted first."
        : UPLOAD_QUESTION,
      `Yes, back up ${plural(additions.length, "agent")}`,
    );
  }
  const remarks: Check[] = [];
  const saved = await eachAgent(additions, async ({ config: planned, repo }) => {
    const made = await repo?.make();
    const config = made ? inRepo(home, planned, made.url) : planned;
    remarks.push(...(made?.checks ?? []));
    return saveAgent(home, config);
  });
  return startAndSummarise(home, saved.done, options, {
    problems: [...saved.problems, ...problems],
    remarks,
  });
}
