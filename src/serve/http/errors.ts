import { type ErrorCode, type ErrorDetails, EXIT_CODES, ToolfoldError } from '../../core/errors.ts';

/** A request that the server itself turns away, with the status that says so. */
export class Refusal extends ToolfoldError {
  constructor(
    readonly httpStatus: number,
    code: ErrorCode,
    message: string,
    details?: ErrorDetails,
  ) {
    super(code, message, details);
  }
}

const STATUS_BY_CODE: Partial<Record<ErrorCode, number>> = {
  unknown_tool: 404,
  unknown_source: 404,
  not_found: 404,
  name_collision: 409,
  rate_limited: 429,
  internal: 500,
  invalid_config: 500,
  secret_unset: 500,
  not_callable: 501,
  circuit_open: 503,
  state_unavailable: 503,
  timeout: 504,
};

/** The rest follow their exit code: a tool failed, the request was wrong, or policy refused it. */
const STATUS_BY_EXIT_CODE: Record<number, number> = { 1: 502, 2: 400, 4: 403 };

export const statusFor = (code: ErrorCode): number =>
  STATUS_BY_CODE[code] ?? STATUS_BY_EXIT_CODE[EXIT_CODES[code]] ?? 500;
