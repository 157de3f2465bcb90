import type { CallOptions } from '../../call/types.ts';
import type { ProxyArguments } from '../../view/proxy-arguments.ts';
import { selector } from '../../view/result/select.ts';
import type { Reply } from '../../view/types.ts';
import { call, callReply, storedReply } from '../call-tool.ts';
import type { ScopedGateway } from '../scoped-gateway.ts';

/** What the call proxy does: it reads on in a stored result, or calls a tool. */
export async function answerCall(scoped: ScopedGateway, args: ProxyArguments, options: CallOptions): Promise<Reply> {
  const { caller } = options;
  const [resultId, select] = [args.text('result_id'), args.text('select')];
  if (resultId !== undefined) return storedReply(scoped, resultId, { select, offset: args.count('offset'), caller });
  // A selection that cannot be parsed is refused before the tool runs.
  if (select !== undefined) await selector(select);
  const result = await call(scoped, args.requiredText(args.words.name), args.value(args.words.args) ?? {}, options);
  return callReply(scoped, result, { select, canReadOn: true, caller });
}
