import { ERRORS, type ErrorCode, type ErrorDetails, type ErrorRow, ToolfoldError } from '../../core/errors.ts';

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

/** A tool failed, the request was wrong, or policy refused it. */
const STATUS_BY_EXIT_CODE: Record<number, number> = { 1: 502, 2: 400, 4: 403 };

export function statusFor(code: ErrorCode): number {
  const { exitCode, httpStatus }: ErrorRow = ERRORS[code];
  return httpStatus ?? STATUS_BY_EXIT_CODE[exitCode] ?? 500;
}
