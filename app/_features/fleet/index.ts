import { cache } from "react";
import { requestTime } from "../../_server/request-time.ts";
import { readFleet } from "./store.ts";
export { agentsReplySchema, describeAgent } from "./agents-api.ts";
export { evidenceChain } from "./chain.rules.ts";
export {
  giveUpUnsaved,
  pauseAgent,
  reinstateAgent,
  removeMachine,
  requestCheck,
  resumeAgent,
  retireAgent,
  setHeadAgeLimit,
} from "./controls.store.ts";
export type { FleetMachine, Trouble } from "./evidence.rules.ts";
export { hasLeft, isShared, nameOf, namesOf, unsavedOn } from "./machines.rules.ts";
export { isFleetWideCause, noticesOf, remedyOf } from "./remedy.rules.ts";
export { postReport } from "./reports-api.ts";
export { readRunHours, seemsToSleep } from "./runs.store.ts";
export { isTimerSilent } from "./silence.rules.ts";
export { type Headline, needsAttention, stateOn, STATES, type Verdict } from "./state.rules.ts";
export {
  agentsCalled,
  findAgents,
  type Fleet,
  type FleetAgent,
  readFleet,
  readLastReports,
  readRetiredAgents,
} from "./store.ts";
export { hourCells, stripCells } from "./strip.rules.ts";
export { fleetWideTroubles, summariseFleet } from "./summary.rules.ts";
export {
  isRemoteGone,
  lacksLastBackup,
  unlockCommand,
  whyLocked,
  whyUnread,
} from "./unread.rules.ts";

/** Read once for a request, although the tab's title needs it as well as the page. */
export const currentFleet = cache(() => readFleet(requestTime()));
