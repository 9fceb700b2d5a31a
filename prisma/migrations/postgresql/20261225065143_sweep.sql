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
CREATE INDEX "AgentSweep_week_idx" ON "AgentSweep"("week");

-- CreateIndex
CREATE INDEX "AgentSweep_isLatest_idx" ON "AgentSweep"("isLatest");
