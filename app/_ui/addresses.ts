import { withQuery } from "./query.ts";

interface Addressed {
  id: string;
  name: string;
  nameClash: boolean;
  retiredAt: number | null;
}

/** By name, which reads better, unless the name could lead to another agent. */
export function agentPath({ id, name, nameClash, retiredAt }: Addressed): string {
  const isOwnName = /^\w[\w.-]*$/.test(name) && !nameClash && retiredAt === null;
  return `/agents/${isOwnName ? name : id}`;
}

export const morningPath = (agent: Addressed) => agentPath(agent).replace("/agents/", "/morning/");

export const snapshotPath = (agent: Addressed, commit: string) =>
  `${agentPath(agent)}/history/${commit}`;

export const machinePath = ({ id }: { id: string }) => `/machines#${id}`;

export const LINES_A_PAGE = 400;

/** A file as it was in a snapshot. */
export function filePath(agent: Addressed, commit: string, path: string, line?: number): string {
  const anchor = line === undefined ? "" : `#L${line}`;
  const page = line && line > LINES_A_PAGE ? `&page=${Math.ceil(line / LINES_A_PAGE)}` : "";
  return `${snapshotPath(agent, commit)}/file?path=${encodeURIComponent(path)}${page}${anchor}`;
}

export const filesPath = (agent: Addressed) => `${agentPath(agent)}/files`;

/** Of the agent, or with `path` of one file. It starts at the newest snapshot, or at `from`. */
export const historyPath = (agent: Addressed, query: { path?: string; from?: string } = {}) =>
  withQuery(`${agentPath(agent)}/history`, query);

export const bundlePath = (agent: Addressed, commit?: string) =>
  withQuery(`${agentPath(agent)}/bundle`, { commit });
