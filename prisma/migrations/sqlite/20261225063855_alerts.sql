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
