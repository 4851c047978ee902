import * as z from 'zod';
import type { Services } from '../../services/index.js';
import type { JobAnswer, RecentJobs } from '../../services/operations/jobs/runner.js';
import { integer, name } from '../parameters.js';
import { readTool, writeTool } from '../tool.js';
import { JOB_ADVICE, offset, PAGE_ADVICE, waitSeconds } from './parameters.js';

const hasJobs = ({ snapshots, procedures }: Services): boolean =>
  snapshots.isConfigured || procedures.isConfigured;

export const listProcedures = readTool({
  name: 'list_procedures',
  title: 'List procedures',
  description:
    "The site's reviewed procedures, such as ramping or recovering a magnet, with their parameters.",
  toolset: 'operations',
  input: { offset },
  whenCut: PAGE_ADVICE,
  run: (args, { procedures }) => procedures.library.list(args.offset),
});

export const executeProcedure = writeTool({
  name: 'execute_procedure',
  title: 'Run a procedure',
  description:
    'Run a procedure from list_procedures. If it outlasts wait_s, follow its job_id with job_status.',
  toolset: 'operations',
  input: { name, params: z.record(z.string(), z.unknown()).optional(), wait_s: waitSeconds(20) },
  whenCut: JOB_ADVICE,
  plan: (args, { procedures }, call) => procedures.plan(args, call),
});

export const jobStatus = readTool({
  name: 'job_status',
  title: 'Follow a job',
  description:
    'The progress or result of a restore, magnet set or procedure. Without job_id, the recent jobs.',
  toolset: 'operations',
  input: {
    job_id: name.optional(),
    wait_s: waitSeconds(0).describe('Wait this long for its end'),
    full: z.boolean().default(false).describe('Do not cut the result'),
    limit: integer(1, 100).default(10),
  },
  listed: hasJobs,
  wantsVolume: ({ full }) => full,
  whenCut: 'full=true gives all of it.',
  run: ({ job_id, wait_s, limit }, { jobs }, call): Promise<JobAnswer | RecentJobs> =>
    job_id ? jobs.status(job_id, call, wait_s) : jobs.recent(limit),
});

export const cancelJob = writeTool({
  name: 'cancel_job',
  title: 'Cancel a job',
  description: "Stop a running job before its next write. A procedure's abort steps then run.",
  toolset: 'operations',
  confirm: 'never',
  input: { job_id: name },
  listed: hasJobs,
  whenCut: JOB_ADVICE,
  plan: ({ job_id }, { jobs }, call) => jobs.planCancel(job_id, call),
});
