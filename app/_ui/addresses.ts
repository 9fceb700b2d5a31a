/** By name, which reads better, unless the name could lead to another agent. */
export function agentPath(agent: {
  id: string;
  name: string;
  nameClash: boolean;
  retiredAt: number | null;
}): string {
  const isPlain = /^\w[\w.-]*$/.test(agent.name);
  return `/agents/${isPlain && !agent.nameClash && agent.retiredAt === null ? agent.name : agent.id}`;
}
