import { checksJob } from "./checks.ts";
import { drillsJob } from "./drills.ts";
import { foldingJob } from "./folding.ts";
import type { Job } from "./job.ts";

export const JOBS: Job[] = [checksJob, drillsJob, foldingJob];
