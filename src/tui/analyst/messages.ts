import type { ErrorReport } from '../../core/errors.ts';
import type { Environment } from '../../core/secrets.ts';
import type { Job } from './jobs.ts';

export interface Setup {
  dir: string;
  env: Environment;
}

export interface Request {
  id: number;
  job: Job;
  input: unknown;
  /** The saved config and the what-if's, as JSON. */
  saved: string;
  draft: string;
}

export interface Response {
  id: number;
  result?: unknown;
  error?: ErrorReport;
}
