import { policyOf } from '../call/policy.ts';
import { loadResult, newResultId, type StoredResult, storeResult } from '../call/stored.ts';
import type { Caller, CallResult } from '../call/types.ts';
import { asToolfoldError } from '../core/errors.ts';
import { pageOf } from '../view/result/page.ts';
import { failureReply, type Limits, resultReply } from '../view/result/reply.ts';
import { selector } from '../view/result/select.ts';
import type { Reply } from '../view/types.ts';
import type { Lens } from './lens.ts';

interface ReplyOptions {
  /** JMESPath. */
  select?: string;
  caller?: Caller;
}

const limitsOf = ({ catalog }: Lens, truncate: StoredResult['truncate']): Limits => ({
  maxChars: truncate?.maxChars ?? catalog.settings.maxContextLength,
  maxFieldChars: truncate?.maxFieldChars,
});

/** What a model gets back from a call. `canReadOn` says that it has the call proxy, to read a stored result with. */
export async function callReply(
  lens: Lens,
  result: CallResult,
  { select, canReadOn, caller }: ReplyOptions & { canReadOn: boolean },
): Promise<Reply> {
  const { catalog, runtime } = lens;
  const tool = catalog.lookup.find(result.version ? `${result.tool}@${result.version}` : result.tool);
  const truncate = tool && policyOf(catalog, tool).resultTruncate;
  const resultId = canReadOn ? newResultId() : undefined;
  const { reply, withheld } = await resultReply(result, { ...limitsOf(lens, truncate), select, resultId });
  if (resultId && withheld !== undefined) {
    // The call has run: a store that is down must not lose its reply.
    await storeResult(runtime.state, lens.callerFor(caller), resultId, { value: withheld, truncate }).catch((error) =>
      runtime.onWarning(`A result could not be stored: ${asToolfoldError(error).message}`),
    );
  }
  return reply;
}

/** Reads on in a stored result, or selects from it, without calling its tool again. */
export async function storedReply(
  lens: Lens,
  resultId: string,
  { select, offset, caller }: ReplyOptions & { offset?: number },
): Promise<Reply> {
  try {
    const { value, truncate } = await loadResult(lens.runtime.state, lens.callerFor(caller), resultId);
    const part = select ? (await selector(select))(value) : value;
    return { text: pageOf(part, { ...limitsOf(lens, truncate), resultId, select, offset }).text, isError: false };
  } catch (error) {
    return failureReply(asToolfoldError(error).toJSON(), limitsOf(lens, undefined));
  }
}
