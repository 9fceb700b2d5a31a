import { ALERT_JOBS } from "../alerts/jobs.ts";
import { checksJob } from "./checks.ts";
import { drillsJob } from "./drills.ts";
import { foldingJob } from "./folding.ts";
import type { Job } from "./job.ts";

export const JOBS: Job[] = [checksJob, drillsJob, foldingJob, ...ALERT_JOBS];
