-- CreateEnum
CREATE TYPE "TokenKind" AS ENUM ('machine', 'enroll', 'api');

-- CreateEnum
CREATE TYPE "AgentKind" AS ENUM ('runner', 'watched');

-- CreateEnum
CREATE TYPE "RetiredBy" AS ENUM ('owner', 'runner');

-- CreateEnum
CREATE TYPE "Outcome" AS ENUM ('verified', 'partial', 'failed');

-- CreateTable
CREATE TABLE "Password" (
    "id" TEXT NOT NULL,
    "hash" TEXT NOT NULL,

    CONSTRAINT "Password_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Session" (
    "tokenHash" TEXT NOT NULL,
    "expiresAt" DOUBLE PRECISION NOT NULL,

    CONSTRAINT "Session_pkey" PRIMARY KEY ("tokenHash")
);

-- CreateTable
CREATE TABLE "SignInAttempt" (
    "id" TEXT NOT NULL,
    "source" TEXT NOT NULL,
    "at" DOUBLE PRECISION NOT NULL,

    CONSTRAINT "SignInAttempt_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Standing" (
    "agentId" TEXT NOT NULL,
    "state" TEXT NOT NULL,
    "waitingSince" DOUBLE PRECISION,
    "incidentId" TEXT,

    CONSTRAINT "Standing_pkey" PRIMARY KEY ("agentId")
);

-- CreateTable
CREATE TABLE "Incident" (
    "id" TEXT NOT NULL,
    "cause" TEXT NOT NULL,
    "title" TEXT NOT NULL,
    "openedAt" DOUBLE PRECISION NOT NULL,
    "remindedAt" DOUBLE PRECISION NOT NULL,
    "recoveredIds" TEXT NOT NULL,

    CONSTRAINT "Incident_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "AgentEvent" (
    "id" SERIAL NOT NULL,
    "agentId" TEXT NOT NULL,
    "at" DOUBLE PRECISION NOT NULL,
    "fromState" TEXT,
    "state" TEXT NOT NULL,
    "text" TEXT NOT NULL,
    "alertId" TEXT,

    CONSTRAINT "AgentEvent_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Alert" (
    "id" TEXT NOT NULL,
    "key" TEXT,
    "createdAt" DOUBLE PRECISION NOT NULL,
    "message" TEXT NOT NULL,

    CONSTRAINT "Alert_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Delivery" (
    "id" SERIAL NOT NULL,
    "alertId" TEXT NOT NULL,
    "channelId" TEXT NOT NULL,
    "attempts" INTEGER NOT NULL DEFAULT 0,
    "nextAttemptAt" DOUBLE PRECISION,
    "sentAt" DOUBLE PRECISION,

    CONSTRAINT "Delivery_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "AlertChannel" (
    "id" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "destination" TEXT NOT NULL,
    "sealed" TEXT NOT NULL,
    "createdAt" DOUBLE PRECISION NOT NULL,

    CONSTRAINT "AlertChannel_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Machine" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "system" TEXT NOT NULL,
    "runnerVersion" TEXT NOT NULL,
    "runnerBuild" TEXT NOT NULL,
    "enrolledAt" DOUBLE PRECISION NOT NULL,
    "lastSeenAt" DOUBLE PRECISION NOT NULL,
    "sleeps" BOOLEAN NOT NULL DEFAULT false,
    "awayUntil" DOUBLE PRECISION,
    "revokedAt" DOUBLE PRECISION,
    "foldersHash" TEXT,
    "foldersAt" DOUBLE PRECISION,

    CONSTRAINT "Machine_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Token" (
    "id" TEXT NOT NULL,
    "kind" "TokenKind" NOT NULL,
    "hash" TEXT NOT NULL,
    "label" TEXT NOT NULL,
    "machineId" TEXT,
    "createdAt" DOUBLE PRECISION NOT NULL,
    "expiresAt" DOUBLE PRECISION,
    "lastUsedAt" DOUBLE PRECISION,
    "revokedAt" DOUBLE PRECISION,

    CONSTRAINT "Token_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Agent" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "kind" "AgentKind" NOT NULL DEFAULT 'runner',
    "machineId" TEXT,
    "remote" TEXT,
    "createdAt" DOUBLE PRECISION NOT NULL,
    "pausedAt" DOUBLE PRECISION,
    "pausedUntil" DOUBLE PRECISION,
    "retiredAt" DOUBLE PRECISION,
    "retiredBy" "RetiredBy",
    "maxHeadAgeMinutes" INTEGER,
    "sequence" DOUBLE PRECISION,
    "run" TEXT,
    "check" TEXT,
    "drill" TEXT,
    "strip" TEXT,
    "differsSince" DOUBLE PRECISION,
    "mirrorHead" TEXT,
    "githubCache" TEXT,
    "forgetAt" DOUBLE PRECISION,
    "urgent" BOOLEAN NOT NULL DEFAULT true,
    "nextCheckAt" DOUBLE PRECISION NOT NULL DEFAULT 0,
    "nextDrillAt" DOUBLE PRECISION,
    "lastReport" TEXT,

    CONSTRAINT "Agent_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Run" (
    "agentId" TEXT NOT NULL,
    "runId" TEXT NOT NULL,
    "machineId" TEXT NOT NULL,
    "sequence" DOUBLE PRECISION NOT NULL,
    "at" DOUBLE PRECISION NOT NULL,
    "durationMs" DOUBLE PRECISION NOT NULL,
    "outcome" "Outcome" NOT NULL,
    "trigger" TEXT NOT NULL,
    "changed" BOOLEAN NOT NULL,
    "commit" TEXT,
    "detail" TEXT,

    CONSTRAINT "Run_pkey" PRIMARY KEY ("agentId","runId")
);

-- CreateTable
CREATE TABLE "RunDay" (
    "agentId" TEXT NOT NULL,
    "day" DOUBLE PRECISION NOT NULL,
    "hours" TEXT NOT NULL,

    CONSTRAINT "RunDay_pkey" PRIMARY KEY ("agentId","day")
);

-- CreateTable
CREATE TABLE "WaitingRun" (
    "agentId" TEXT NOT NULL,
    "runId" TEXT NOT NULL,
    "machineId" TEXT NOT NULL,
    "receivedAt" DOUBLE PRECISION NOT NULL,
    "report" TEXT NOT NULL,

    CONSTRAINT "WaitingRun_pkey" PRIMARY KEY ("agentId","runId")
);

-- CreateTable
CREATE TABLE "Drill" (
    "id" TEXT NOT NULL,
    "agentId" TEXT NOT NULL,
    "at" DOUBLE PRECISION NOT NULL,
    "passed" BOOLEAN NOT NULL,
    "commit" TEXT,
    "message" TEXT NOT NULL,

    CONSTRAINT "Drill_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Folder" (
    "machineId" TEXT NOT NULL,
    "path" TEXT NOT NULL,
    "tool" TEXT NOT NULL,
    "project" TEXT,
    "agent" TEXT,
    "flags" TEXT NOT NULL,
    "firstSeenAt" DOUBLE PRECISION NOT NULL,
    "ignoredAt" DOUBLE PRECISION,

    CONSTRAINT "Folder_pkey" PRIMARY KEY ("machineId","path")
);

-- CreateTable
CREATE TABLE "GitHubToken" (
    "owner" TEXT NOT NULL,
    "sealed" TEXT,
    "fingerprint" TEXT NOT NULL,
    "createdAt" DOUBLE PRECISION NOT NULL,
    "usedAt" DOUBLE PRECISION,
    "problem" TEXT,
    "problemMessage" TEXT,
    "blockedUntil" DOUBLE PRECISION,
    "quotaLimit" INTEGER,
    "quotaRemaining" INTEGER,
    "quotaResetAt" DOUBLE PRECISION,
    "expiresAt" DOUBLE PRECISION,

    CONSTRAINT "GitHubToken_pkey" PRIMARY KEY ("owner")
);

-- CreateTable
CREATE TABLE "Setting" (
    "key" TEXT NOT NULL,
    "value" TEXT NOT NULL,

    CONSTRAINT "Setting_pkey" PRIMARY KEY ("key")
);

-- CreateTable
CREATE TABLE "AgentSweep" (
    "agentId" TEXT NOT NULL,
    "week" TEXT NOT NULL,
    "isLatest" BOOLEAN NOT NULL,
    "sweptAt" DOUBLE PRECISION NOT NULL,
    "commit" TEXT NOT NULL,
    "problem" TEXT,
    "notes" INTEGER NOT NULL,
    "claims" INTEGER NOT NULL,
    "claimNotes" INTEGER NOT NULL,
    "disproved" INTEGER NOT NULL,
    "added" INTEGER NOT NULL,
    "fixed" INTEGER NOT NULL,
    "unreadable" INTEGER NOT NULL,
    "detail" TEXT NOT NULL,

    CONSTRAINT "AgentSweep_pkey" PRIMARY KEY ("agentId","week")
);

-- CreateTable
CREATE TABLE "Dismissal" (
    "agentId" TEXT NOT NULL,
    "findingId" TEXT NOT NULL,

    CONSTRAINT "Dismissal_pkey" PRIMARY KEY ("agentId","findingId")
);

-- CreateTable
CREATE TABLE "TrackerReading" (
    "agentId" TEXT NOT NULL,
    "commit" TEXT NOT NULL,
    "readAt" DOUBLE PRECISION NOT NULL,
    "problem" TEXT,
    "detail" TEXT NOT NULL,

    CONSTRAINT "TrackerReading_pkey" PRIMARY KEY ("agentId")
);

-- CreateIndex
CREATE INDEX "AgentEvent_agentId_at_idx" ON "AgentEvent"("agentId", "at");

-- CreateIndex
CREATE INDEX "AgentEvent_at_idx" ON "AgentEvent"("at");

-- CreateIndex
CREATE UNIQUE INDEX "Alert_key_key" ON "Alert"("key");

-- CreateIndex
CREATE INDEX "Alert_createdAt_idx" ON "Alert"("createdAt");

-- CreateIndex
CREATE INDEX "Delivery_alertId_idx" ON "Delivery"("alertId");

-- CreateIndex
CREATE INDEX "Delivery_channelId_nextAttemptAt_idx" ON "Delivery"("channelId", "nextAttemptAt");

-- CreateIndex
CREATE UNIQUE INDEX "Token_hash_key" ON "Token"("hash");

-- CreateIndex
CREATE INDEX "Token_machineId_idx" ON "Token"("machineId");

-- CreateIndex
CREATE INDEX "Agent_name_idx" ON "Agent"("name");

-- CreateIndex
CREATE INDEX "Agent_machineId_idx" ON "Agent"("machineId");

-- CreateIndex
CREATE INDEX "Agent_urgent_nextCheckAt_idx" ON "Agent"("urgent", "nextCheckAt");

-- CreateIndex
CREATE INDEX "Agent_nextDrillAt_idx" ON "Agent"("nextDrillAt");

-- CreateIndex
CREATE INDEX "Run_agentId_at_idx" ON "Run"("agentId", "at");

-- CreateIndex
CREATE INDEX "Run_at_idx" ON "Run"("at");

-- CreateIndex
CREATE INDEX "Drill_agentId_at_idx" ON "Drill"("agentId", "at");

-- CreateIndex
CREATE INDEX "AgentSweep_week_idx" ON "AgentSweep"("week");

-- CreateIndex
CREATE INDEX "AgentSweep_isLatest_idx" ON "AgentSweep"("isLatest");

-- AddForeignKey
ALTER TABLE "Delivery" ADD CONSTRAINT "Delivery_alertId_fkey" FOREIGN KEY ("alertId") REFERENCES "Alert"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Token" ADD CONSTRAINT "Token_machineId_fkey" FOREIGN KEY ("machineId") REFERENCES "Machine"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Agent" ADD CONSTRAINT "Agent_machineId_fkey" FOREIGN KEY ("machineId") REFERENCES "Machine"("id") ON DELETE SET NULL ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Run" ADD CONSTRAINT "Run_agentId_fkey" FOREIGN KEY ("agentId") REFERENCES "Agent"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "RunDay" ADD CONSTRAINT "RunDay_agentId_fkey" FOREIGN KEY ("agentId") REFERENCES "Agent"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "WaitingRun" ADD CONSTRAINT "WaitingRun_agentId_fkey" FOREIGN KEY ("agentId") REFERENCES "Agent"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Drill" ADD CONSTRAINT "Drill_agentId_fkey" FOREIGN KEY ("agentId") REFERENCES "Agent"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Folder" ADD CONSTRAINT "Folder_machineId_fkey" FOREIGN KEY ("machineId") REFERENCES "Machine"("id") ON DELETE CASCADE ON UPDATE CASCADE;
