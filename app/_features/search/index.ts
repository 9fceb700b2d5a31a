export { findGap } from "./gap.rules.ts";
export { type FleetMatches, listAgents, readQuery, search } from "./search.ts";
