import type { CallHost } from '../call/call.ts';
import { runCall } from '../call/pipeline.ts';
import type { CallOptions, CallResult } from '../call/types.ts';
import type { Lens } from './lens.ts';
import { askModelOf } from './models.ts';

export { type CallJson, callJson } from '../view/result/json.ts';
export { callReply, storedReply } from './call-reply.ts';

/** Calls a tool by any spelling of its name. A failure is a result too: this never throws. */
export function call(lens: Lens, spelling: string, args: unknown, options: CallOptions = {}): Promise<CallResult> {
  const { catalog, runtime, connections } = lens;
  const connect: CallHost['connect'] = (source, caller, work) => connections.use(catalog, source, caller, work);
  const host: CallHost = { ...runtime, catalog, connect, askModel: askModelOf(lens) };
  return runCall(host, spelling, args, {
    ...options,
    caller: lens.callerFor(options.caller),
  });
}
