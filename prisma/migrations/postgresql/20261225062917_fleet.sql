-- CreateEnum
CREATE TYPE "TokenKind" AS ENUM ('machine', 'enroll', 'api');

-- CreateEnum
CREATE TYPE "AgentKind" AS ENUM ('runner', 'watched');

-- CreateEnum
CREATE TYPE "RetiredBy" AS ENUM ('owner', 'runner');

-- CreateEnum
CREATE TYPE "Outcome" AS ENUM ('verified', 'partial', 'failed');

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

-- CreateIndex
CREATE UNIQUE INDEX "Token_hash_key" ON "Token"("hash");

-- CreateIndex
CREATE INDEX "Token_machineId_idx" ON "Token"("machineId");

-- CreateIndex
CREATE INDEX "Agent_name_idx" ON "Agent"("name");

-- CreateIndex
CREATE INDEX "Agent_machineId_idx" ON "Agent"("machineId");

-- CreateIndex
CREATE INDEX "Agent_nextCheckAt_idx" ON "Agent"("nextCheckAt");

-- CreateIndex
CREATE INDEX "Agent_nextDrillAt_idx" ON "Agent"("nextDrillAt");

-- CreateIndex
CREATE INDEX "Run_agentId_at_idx" ON "Run"("agentId", "at");

-- CreateIndex
CREATE INDEX "Run_at_idx" ON "Run"("at");

-- CreateIndex
CREATE INDEX "Drill_agentId_at_idx" ON "Drill"("agentId", "at");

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
