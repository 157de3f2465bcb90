import type { ErrorReport } from '../../../core/errors.ts';

const TYPES: Record<number, string> = { 401: 'authentication_error', 403: 'permission_error', 429: 'rate_limit_error' };

/** A failure in OpenAI's shape. Its clients show only the message, so the fix goes there too. */
export function openaiError({ code, message, hint }: ErrorReport, status: number): object {
  const type = TYPES[status] ?? (status < 500 ? 'invalid_request_error' : 'server_error');
  return { error: { message: `${message} ${hint}`.trim(), type, param: null, code } };
}
