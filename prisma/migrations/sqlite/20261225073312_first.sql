-- CreateTable
CREATE TABLE "Password" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "hash" TEXT NOT NULL
);

-- CreateTable
CREATE TABLE "Session" (
    "tokenHash" TEXT NOT NULL PRIMARY KEY,
    "expiresAt" REAL NOT NULL
);

-- CreateTable
CREATE TABLE "SignInAttempt" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "source" TEXT NOT NULL,
    "at" REAL NOT NULL
);

-- CreateTable
CREATE TABLE "Standing" (
    "agentId" TEXT NOT NULL PRIMARY KEY,
    "state" TEXT NOT NULL,
    "waitingSince" REAL,
    "incidentId" TEXT
);

-- CreateTable
CREATE TABLE "Incident" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "cause" TEXT NOT NULL,
    "title" TEXT NOT NULL,
    "openedAt" REAL NOT NULL,
    "remindedAt" REAL NOT NULL,
    "recoveredIds" TEXT NOT NULL
);

-- CreateTable
CREATE TABLE "AgentEvent" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "agentId" TEXT NOT NULL,
    "at" REAL NOT NULL,
    "fromState" TEXT,
    "state" TEXT NOT NULL,
    "text" TEXT NOT NULL,
    "alertId" TEXT
);

-- CreateTable
CREATE TABLE "Alert" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "key" TEXT,
    "createdAt" REAL NOT NULL,
    "message" TEXT NOT NULL
);

-- CreateTable
CREATE TABLE "Delivery" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "alertId" TEXT NOT NULL,
    "channelId" TEXT NOT NULL,
    "attempts" INTEGER NOT NULL DEFAULT 0,
    "nextAttemptAt" REAL,
    "sentAt" REAL,
    CONSTRAINT "Delivery_alertId_fkey" FOREIGN KEY ("alertId") REFERENCES "Alert" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "AlertChannel" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "kind" TEXT NOT NULL,
    "destination" TEXT NOT NULL,
    "sealed" TEXT NOT NULL,
    "createdAt" REAL NOT NULL
);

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

-- CreateTable
CREATE TABLE "AgentSweep" (
    "agentId" TEXT NOT NULL,
    "week" TEXT NOT NULL,
    "isLatest" BOOLEAN NOT NULL,
    "sweptAt" REAL NOT NULL,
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

    PRIMARY KEY ("agentId", "week")
);

-- CreateTable
CREATE TABLE "Dismissal" (
    "agentId" TEXT NOT NULL,
    "findingId" TEXT NOT NULL,

    PRIMARY KEY ("agentId", "findingId")
);

-- CreateTable
CREATE TABLE "TrackerReading" (
    "agentId" TEXT NOT NULL PRIMARY KEY,
    "commit" TEXT NOT NULL,
    "readAt" REAL NOT NULL,
    "problem" TEXT,
    "detail" TEXT NOT NULL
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
