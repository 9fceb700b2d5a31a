export { findGap } from "./gap.rules.ts";
export { listAgents, readQuery, search } from "./search.ts";
