-- DropIndex
DROP INDEX "Agent_nextCheckAt_idx";

-- CreateIndex
CREATE INDEX "Agent_urgent_nextCheckAt_idx" ON "Agent"("urgent", "nextCheckAt");
