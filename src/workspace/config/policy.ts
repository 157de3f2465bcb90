import * as z from 'zod/mini';
import type { Policy } from '../../core/tool.ts';
import { count, described, positive, positiveCount, share } from './fields.ts';

export const policySchema = z.strictObject({
  timeoutMs: described(positiveCount, 'How long one try may take. Default 30000.'),
  maxTimeoutMs: described(positiveCount, 'The longest that progress reports can extend the timeout to.'),
  retryTimes: described(count, 'Tries after the first, where a retry is safe. Default 2.'),
  retryDelayMs: described(count, 'The wait before the first retry. Default 1000.'),
  idempotent: described(z.boolean(), 'Whether a call that may have run can be sent again.'),
  rateLimit: described(positive, 'Calls a second.'),
  concurrency: described(positiveCount, 'Calls at once.'),
  circuitBreak: described(
    z.strictObject({
      errorThreshold: described(share, 'The share of failed calls that opens the breaker.'),
      windowSeconds: described(positive, 'How far back calls are counted.'),
      cooldownSeconds: described(positive, 'How long the breaker stays open before one probe.'),
      minimumCalls: described(positiveCount, 'The fewest calls in the window that can open it.'),
    }),
    'Stops calling a route that keeps failing.',
  ),
  fallback: described(
    z.strictObject({
      cacheSeconds: described(positive, 'How long the last good result may stand in.'),
      default: described(z.unknown(), 'The result to give when there is no other.'),
    }),
    'What a failed call gives instead, marked as a fallback.',
  ),
  resultTruncate: described(
    z.strictObject({ maxFieldChars: z.optional(positiveCount), maxChars: z.optional(positiveCount) }),
    'How much of a result a model gets.',
  ),
  maxResponseBytes: described(positiveCount, 'The largest response that is read.'),
}) satisfies z.ZodMiniType<Policy>;
