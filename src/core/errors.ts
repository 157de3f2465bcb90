import type { ToolOutput } from './output.ts';

/** Every error code, with the exit code that it gives. Scripts rely on both: add codes, never change one. */
export const EXIT_CODES = {
  tool_error: 1,
  http_error: 1,
  auth_failed: 1,
  unreachable: 1,
  timeout: 1,
  outcome_unknown: 1,
  circuit_open: 1,
  source_failed: 1,
  not_callable: 1,
  too_large: 1,
  model_failed: 1,
  state_unavailable: 1,
  internal: 1,
  usage: 2,
  invalid_arguments: 2,
  invalid_file: 2,
  invalid_config: 2,
  file_not_found: 2,
  no_workspace: 2,
  unknown_tool: 2,
  unknown_source: 2,
  not_found: 2,
  name_collision: 2,
  secret_unset: 2,
  check_failed: 3,
  needs_confirmation: 4,
  read_only: 4,
  rate_limited: 4,
  forbidden: 4,
  cancelled: 130,
} as const;

export type ErrorCode = keyof typeof EXIT_CODES;

/** How far a failed request got, which decides whether it is safe to send again. */
export type Delivery = 'not-sent' | 'unknown' | 'answered';

export interface ErrorDetails {
  /** The fix, as a sentence that a person or a model can act on. */
  hint?: string;
  delivery?: Delivery;
  /** The upstream HTTP status. */
  status?: number;
  retryAfterMs?: number;
  /** What the tool sent back with its failure. */
  output?: ToolOutput;
  cause?: unknown;
}

/** An error as `--json` and the HTTP API give it. */
export interface ErrorReport {
  code: ErrorCode;
  message: string;
  hint: string;
  status?: number;
  retryAfterMs?: number;
}

export class ToolfoldError extends Error {
  override readonly name = 'ToolfoldError';

  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly details: ErrorDetails = {},
  ) {
    super(message, { cause: details.cause });
  }

  toJSON(): ErrorReport {
    const { hint = '', status, retryAfterMs } = this.details;
    return { code: this.code, message: this.message, hint, status, retryAfterMs };
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** Node's code for a failed system call, such as `ENOENT`. */
export const systemCodeOf = (error: unknown): string | undefined =>
  error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;

/** Gives anything thrown the one error shape. */
export function asToolfoldError(error: unknown): ToolfoldError {
  if (error instanceof ToolfoldError) return error;
  if (error instanceof Error && error.name === 'AbortError') return new ToolfoldError('cancelled', 'Interrupted.');
  const hint = 'Run it again with TOOLFOLD_DEBUG=1 to see where this happened.';
  return new ToolfoldError('internal', messageOf(error), { hint, cause: error });
}
