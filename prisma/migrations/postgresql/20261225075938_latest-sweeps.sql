-- DropIndex
DROP INDEX "AgentSweep_isLatest_idx";

-- CreateIndex
CREATE INDEX "AgentSweep_isLatest_agentId_idx" ON "AgentSweep"("isLatest", "agentId");
