import { policyOf } from '../call/policy.ts';
import { loadResult, newResultId, type StoredResult, storeResult } from '../call/stored.ts';
import type { Caller, CallResult } from '../call/types.ts';
import { asToolfoldError } from '../core/errors.ts';
import { failureReply, type ReplyLimits, resultReply } from '../view/result/reply.ts';
import { shape } from '../view/result/shape.ts';
import type { Reply } from '../view/types.ts';
import type { ScopedGateway } from './scoped-gateway.ts';

interface CallReplyOptions {
  /** JMESPath. */
  select?: string;
  find?: string;
  caller?: Caller;
}

/** @limit The milliseconds for which a model listens to a stream that does not end. */
const LISTEN_MS = 5000;

/** How a call reads a stream for a model. */
export const MODEL_STREAM = { windowMs: LISTEN_MS };

const limitsOf = ({ catalog }: ScopedGateway, truncate: StoredResult['truncate']): ReplyLimits => ({
  maxChars: truncate?.maxChars ?? catalog.settings.maxContextLength,
  maxFieldChars: truncate?.maxFieldChars,
});

/** What a model gets back from a call. `canReadOn` says that it has the call proxy, to read a stored result with. */
export async function callReply(
  scoped: ScopedGateway,
  result: CallResult,
  { caller, ...asked }: CallReplyOptions & { canReadOn: boolean },
): Promise<Reply> {
  const { catalog, runtime } = scoped;
  const tool = catalog.lookup.find(result.version ? `${result.tool}@${result.version}` : result.tool);
  const truncate = tool && policyOf(catalog, tool).resultTruncate;
  const resultId = newResultId();
  const { reply, withheld } = await resultReply(result, {
    ...limitsOf(scoped, truncate),
    ...asked,
    resultId,
    defaultSelect: tool?.override.select,
    declared: tool && catalog.definition(tool).responseHeaders,
    isHead: tool?.endpoint?.startsWith('HEAD '),
  });
  if (withheld === undefined) return reply;
  try {
    const stored = { value: withheld, truncate };
    await storeResult(runtime.state, scoped.callerFor(caller), resultId, stored, catalog.settings.maxStoredBytes);
  } catch (error) {
    // The call has run: a store that is down or full must not lose its reply.
    runtime.onWarning(`A result could not be stored: ${asToolfoldError(error).message}`);
  }
  return reply;
}

/** Reads on in a stored result, selects from it or finds in it, without calling its tool again. */
export async function storedReply(
  scoped: ScopedGateway,
  resultId: string,
  { caller, ...asked }: CallReplyOptions & { offset?: number },
): Promise<Reply> {
  try {
    const { value, truncate } = await loadResult(scoped.runtime.state, scoped.callerFor(caller), resultId);
    const { text } = await shape([value], { ...limitsOf(scoped, truncate), ...asked, resultId, canReadOn: true }, true);
    return { text, isError: false };
  } catch (error) {
    return failureReply(asToolfoldError(error).toJSON(), limitsOf(scoped, undefined));
  }
}
