import { policyOf } from '../call/policy.ts';
import { loadResult, newResultId, type StoredResult, storeResult } from '../call/stored.ts';
import type { Caller, CallResult } from '../call/types.ts';
import { asToolfoldError } from '../core/errors.ts';
import { pageOf } from '../view/result/page.ts';
import { failureReply, type ReplyLimits, resultReply } from '../view/result/reply.ts';
import { selector } from '../view/result/select.ts';
import type { Reply } from '../view/types.ts';
import type { ScopedGateway } from './scoped-gateway.ts';

interface CallReplyOptions {
  /** JMESPath. */
  select?: string;
  caller?: Caller;
}

const limitsOf = ({ catalog }: ScopedGateway, truncate: StoredResult['truncate']): ReplyLimits => ({
  maxChars: truncate?.maxChars ?? catalog.settings.maxContextLength,
  maxFieldChars: truncate?.maxFieldChars,
});

/** What a model gets back from a call. `canReadOn` says that it has the call proxy, to read a stored result with. */
export async function callReply(
  scoped: ScopedGateway,
  result: CallResult,
  { select, canReadOn, caller }: CallReplyOptions & { canReadOn: boolean },
): Promise<Reply> {
  const { catalog, runtime } = scoped;
  const tool = catalog.lookup.find(result.version ? `${result.tool}@${result.version}` : result.tool);
  const truncate = tool && policyOf(catalog, tool).resultTruncate;
  const resultId = canReadOn ? newResultId() : undefined;
  const { reply, withheld } = await resultReply(result, { ...limitsOf(scoped, truncate), select, resultId });
  if (resultId && withheld !== undefined) {
    // The call has run: a store that is down must not lose its reply.
    await storeResult(runtime.state, scoped.callerFor(caller), resultId, { value: withheld, truncate }).catch((error) =>
      runtime.onWarning(`A result could not be stored: ${asToolfoldError(error).message}`),
    );
  }
  return reply;
}

/** Reads on in a stored result, or selects from it, without calling its tool again. */
export async function storedReply(
  scoped: ScopedGateway,
  resultId: string,
  { select, offset, caller }: CallReplyOptions & { offset?: number },
): Promise<Reply> {
  try {
    const { value, truncate } = await loadResult(scoped.runtime.state, scoped.callerFor(caller), resultId);
    const part = select ? (await selector(select))(value) : value;
    return { text: pageOf(part, { ...limitsOf(scoped, truncate), resultId, select, offset }).text, isError: false };
  } catch (error) {
    return failureReply(asToolfoldError(error).toJSON(), limitsOf(scoped, undefined));
  }
}
