import { ALERT_JOBS } from "../alerts/jobs.ts";
import { checksJob } from "./checks.ts";
import { drillsJob } from "./drills.ts";
import { foldingJob } from "./folding.ts";
import type { Job } from "./job.ts";
import { sweepJob } from "./sweep.ts";
import { trackersJob } from "./trackers.ts";

export const JOBS: Job[] = [checksJob, drillsJob, foldingJob, sweepJob, trackersJob, ...ALERT_JOBS];
