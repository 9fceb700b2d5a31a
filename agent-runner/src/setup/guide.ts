/** The guided set-up: from what was discovered to each agent's first backup. No question is asked twice. */
import fs from "node:fs";
import { intro } from "@clack/prompts";
import { findConfig, listAgents, type AgentConfig } from "../config/config.ts";
import { findTrackers } from "../discovery/trackers.ts";
import type { Check } from "../machine/check.ts";
import { abbreviatePath, resolvePath, type Home } from "../machine/home.ts";
import type { ExitCode } from "../protocol/codes.ts";
import { AGENT_NAME_RULE, isAgentName } from "../protocol/names.ts";
import { listSome } from "../protocol/text.ts";
import { printChecks } from "../terminal/check-view.ts";
import { print } from "../terminal/output.ts";
import { askMany, askOne, askText } from "../terminal/prompts.ts";
import { takeRepo } from "./adoption.ts";
import { supplyByUrl, supplyFromGitHub, type Supply } from "./backup-repo.ts";
import { findCandidates, nameCandidates, planCandidate, type Named } from "./candidates.ts";
import { askForEncryption, planEncryption } from "./encryption.ts";
import { eachAgent, startAndSummarise } from "./first-run.ts";
import { saveAgent, type Triggers } from "./register.ts";
import { showPlan } from "./show-plan.ts";
import { askAboutUncovered } from "./uncovered.ts";
import { ENCRYPTED, requireConsent, UPLOAD_QUESTION } from "./whole-plan.ts";

const requiring = (hint: string) => (typed: string) => (typed === "" ? hint : null);

async function askForOther(home: Home, taken: string[]): Promise<Named> {
  const absolute = (typed: string) => resolvePath(typed, home.userDir);
  const folder = await askText("Where is the agent's memory folder?", (typed) =>
    typed !== "" && fs.existsSync(absolute(typed)) ? null : "There is no such file or folder.",
  );
  const name = await askText("A name for its agent", (typed) => {
    if (!isAgentName(typed)) return `Use ${AGENT_NAME_RULE}.`;
    return taken.includes(typed) ? "That name is taken." : null;
  });
  return { name, project: undefined, folders: [absolute(folder)] };
}

async function pickCandidates(home: Home, found: Named[]): Promise<Named[]> {
  const choices = found.map((value) => {
    const where = abbreviatePath(value.project ?? value.folders.join(), home.userDir);
    const about = value.policy === "setup" ? "the tools' instructions, skills and settings" : where;
    return { value, label: `${value.name} (${about})`, isTicked: true };
  });
  const question = "Which memory should be backed up? Space unticks, Enter goes on.";
  const other = { value: null, label: "Another folder" };
  const answers =
    found.length > 0 ? await askMany<Named | null>(question, [...choices, other]) : [null];
  const picked = answers.filter((each) => each !== null);
  const taken = [...listAgents(home), ...found.map(({ name }) => name)];
  return answers.includes(null) ? [...picked, await askForOther(home, taken)] : picked;
}

async function pickTrackers(home: Home, picked: Named[]) {
  const choices = picked
    .filter(({ name }) => !findConfig(home, name)?.sources.some(({ kind }) => kind === "tracker"))
    .flatMap(({ name, project }) => {
      const { usual, doubtful } = findTrackers(project);
      return [...usual, ...doubtful].map((path) => ({
        value: { name, path },
        label: abbreviatePath(path, home.userDir),
        isTicked: path === usual[0],
      }));
    });
  const question = "Which trackers (a board, a log, task briefs) should be backed up too?";
  return choices.length > 0 ? askMany(question, choices, { required: false }) : [];
}

async function showAgent(home: Home, planned: AgentConfig): Promise<AgentConfig> {
  const config = await askAboutUncovered(home, planned);
  print();
  print(["bold", config.name]);
  await showPlan(home, config);
  return config;
}

/** Returns only what the owner has said yes to. */
async function review(home: Home, configs: AgentConfig[]): Promise<AgentConfig[]> {
  if (configs.every(({ encryption }) => encryption)) return configs;
  // An agent that has its repo needs a new one to be encrypted: `add --encrypt` moves it.
  const mayEncrypt = configs.every(({ remote }) => remote === "");
  const narrower = { value: "exclude", label: "Yes, but leave some files out" };
  const answer = await requireConsent(UPLOAD_QUESTION, "Yes, back them up", {
    others: mayEncrypt ? [narrower, ENCRYPTED] : [narrower],
    refusal: `Nothing was changed. Left out: ${listSome(configs.map(({ name }) => name))}.`,
  });
  if (answer === "yes") return configs;
  if (answer === ENCRYPTED.value) {
    const encryption = await askForEncryption(home);
    return configs.map((config) => ({ ...config, encryption }));
  }
  const question = "Which? A path as listed above, or a .gitignore pattern";
  const pattern = await askText(question, requiring("For example: memory/customers/"));
  const narrowed = configs.map(({ rules, ...config }) => {
    return { ...config, rules: { ...rules, exclude: [...rules.exclude, pattern] } };
  });
  for (const config of narrowed) await showAgent(home, config);
  return review(home, narrowed);
}

async function askForSupply(home: Home, names: string[]): Promise<Supply> {
  const isSeveral = names.length > 1;
  const isOnGitHub = await askOne(`Where should ${listSome(names)} be backed up?`, [
    { value: true, label: "In a new private GitHub repo for each", hint: "needs a token" },
    { value: false, label: "In a private repo that I have made for each" },
  ]);
  const ofUrl = isSeveral ? "Their URL, with {agent} for each name" : "Its URL";
  const whose = isSeveral ? "them?" : "it? OWNER/REPO names it too.";
  const question = isOnGitHub ? `Which GitHub user or organisation owns ${whose}` : ofUrl;
  const typed = await askText(question, requiring("Type it, or press Ctrl-C."));
  return (isOnGitHub ? supplyFromGitHub : supplyByUrl)(home, typed, isSeveral);
}

/** A slip in a URL or a token fails every agent, and must not cost the answers that came before it. */
async function placeAgents(home: Home, configs: AgentConfig[]) {
  const names = configs.map(({ name }) => name);
  for (;;) {
    let asking: Promise<Supply> | undefined;
    const placed = await eachAgent(configs, async (config) => {
      const supply = await (asking ??= askForSupply(home, names));
      return takeRepo(home, config, await supply(config.name));
    });
    if (placed.done.length > 0 || configs.length === 0) return placed;
    printChecks(placed.problems.slice(0, 1));
  }
}

async function setUp(home: Home, planned: AgentConfig[], problems: Check[], triggers: Triggers) {
  const approved = await review(home, planned);
  const homeless = approved.filter(({ remote }) => remote === "");
  const placed = await placeAgents(home, homeless);
  const ready = [...approved.filter(({ remote }) => remote !== ""), ...placed.done];
  const saved = await eachAgent(ready, (config) => saveAgent(home, config));
  return startAndSummarise(home, saved.done, triggers, {
    problems: [...problems, ...placed.problems, ...saved.problems],
  });
}

export async function guideSetUp(home: Home, triggers: Triggers): Promise<ExitCode> {
  intro("memkeep");
  const found = nameCandidates(home, await findCandidates(home, [process.cwd()]));
  const picked = await pickCandidates(home, found);
  const trackers = await pickTrackers(home, picked);
  const isNew = ({ name }: Named) => !listAgents(home).includes(name);
  const ofNew = picked.some(isNew) ? await planEncryption(home, { name: "new" }, {}) : undefined;
  const { done, problems } = await eachAgent(picked, async (agent) => {
    const paths = trackers.filter(({ name }) => name === agent.name).map(({ path }) => path);
    const tracker = paths.length > 0 ? paths : undefined;
    const config = await planCandidate(home, agent, { tracker });
    return showAgent(home, isNew(agent) ? { ...config, encryption: ofNew } : config);
  });
  const status = await setUp(home, done, problems, triggers);
  const unticked = found.filter((each) => !picked.includes(each)).map(({ name }) => name);
  if (unticked.length > 0) print(["yellow", "Left out, and in no backup: "], unticked.join(", "));
  return status;
}

/** For an agent whose flags gave everything but a repo. */
export async function guideToRepo(home: Home, planned: AgentConfig, triggers: Triggers) {
  intro("memkeep");
  return setUp(home, [await showAgent(home, planned)], [], triggers);
}
