-- CreateTable
CREATE TABLE "Machine" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "name" TEXT NOT NULL,
    "system" TEXT NOT NULL,
    "runnerVersion" TEXT NOT NULL,
    "runnerBuild" TEXT NOT NULL,
    "enrolledAt" REAL NOT NULL,
    "lastSeenAt" REAL NOT NULL,
    "sleeps" BOOLEAN NOT NULL DEFAULT false,
    "awayUntil" REAL,
    "revokedAt" REAL,
    "foldersHash" TEXT,
    "foldersAt" REAL
);

-- CreateTable
CREATE TABLE "Token" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "kind" TEXT NOT NULL,
    "hash" TEXT NOT NULL,
    "label" TEXT NOT NULL,
    "machineId" TEXT,
    "createdAt" REAL NOT NULL,
    "expiresAt" REAL,
    "lastUsedAt" REAL,
    "revokedAt" REAL,
    CONSTRAINT "Token_machineId_fkey" FOREIGN KEY ("machineId") REFERENCES "Machine" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "Agent" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "name" TEXT NOT NULL,
    "kind" TEXT NOT NULL DEFAULT 'runner',
    "machineId" TEXT,
    "remote" TEXT,
    "createdAt" REAL NOT NULL,
    "pausedAt" REAL,
    "pausedUntil" REAL,
    "retiredAt" REAL,
    "retiredBy" TEXT,
    "maxHeadAgeMinutes" INTEGER,
    "sequence" REAL,
    "run" TEXT,
    "check" TEXT,
    "drill" TEXT,
    "strip" TEXT,
    "differsSince" REAL,
    "mirrorHead" TEXT,
    "githubCache" TEXT,
    "forgetAt" REAL,
    "urgent" BOOLEAN NOT NULL DEFAULT true,
    "nextCheckAt" REAL NOT NULL DEFAULT 0,
    "nextDrillAt" REAL,
    "lastReport" TEXT,
    CONSTRAINT "Agent_machineId_fkey" FOREIGN KEY ("machineId") REFERENCES "Machine" ("id") ON DELETE SET NULL ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "Run" (
    "agentId" TEXT NOT NULL,
    "runId" TEXT NOT NULL,
    "machineId" TEXT NOT NULL,
    "sequence" REAL NOT NULL,
    "at" REAL NOT NULL,
    "durationMs" REAL NOT NULL,
    "outcome" TEXT NOT NULL,
    "trigger" TEXT NOT NULL,
    "changed" BOOLEAN NOT NULL,
    "commit" TEXT,
    "detail" TEXT,

    PRIMARY KEY ("agentId", "runId"),
    CONSTRAINT "Run_agentId_fkey" FOREIGN KEY ("agentId") REFERENCES "Agent" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "RunDay" (
    "agentId" TEXT NOT NULL,
    "day" REAL NOT NULL,
    "hours" TEXT NOT NULL,

    PRIMARY KEY ("agentId", "day"),
    CONSTRAINT "RunDay_agentId_fkey" FOREIGN KEY ("agentId") REFERENCES "Agent" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "WaitingRun" (
    "agentId" TEXT NOT NULL,
    "runId" TEXT NOT NULL,
    "machineId" TEXT NOT NULL,
    "receivedAt" REAL NOT NULL,
    "report" TEXT NOT NULL,

    PRIMARY KEY ("agentId", "runId"),
    CONSTRAINT "WaitingRun_agentId_fkey" FOREIGN KEY ("agentId") REFERENCES "Agent" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "Drill" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "agentId" TEXT NOT NULL,
    "at" REAL NOT NULL,
    "passed" BOOLEAN NOT NULL,
    "commit" TEXT,
    "message" TEXT NOT NULL,
    CONSTRAINT "Drill_agentId_fkey" FOREIGN KEY ("agentId") REFERENCES "Agent" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "Folder" (
    "machineId" TEXT NOT NULL,
    "path" TEXT NOT NULL,
    "tool" TEXT NOT NULL,
    "project" TEXT,
    "agent" TEXT,
    "flags" TEXT NOT NULL,
    "firstSeenAt" REAL NOT NULL,
    "ignoredAt" REAL,

    PRIMARY KEY ("machineId", "path"),
    CONSTRAINT "Folder_machineId_fkey" FOREIGN KEY ("machineId") REFERENCES "Machine" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "GitHubToken" (
    "owner" TEXT NOT NULL PRIMARY KEY,
    "sealed" TEXT,
    "fingerprint" TEXT NOT NULL,
    "createdAt" REAL NOT NULL,
    "usedAt" REAL,
    "problem" TEXT,
    "problemMessage" TEXT,
    "blockedUntil" REAL,
    "quotaLimit" INTEGER,
    "quotaRemaining" INTEGER,
    "quotaResetAt" REAL,
    "expiresAt" REAL
);

-- CreateTable
CREATE TABLE "Setting" (
    "key" TEXT NOT NULL PRIMARY KEY,
    "value" TEXT NOT NULL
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
