import type { JsonObject } from '../core/json.ts';
import type { ToolOutput } from '../core/output.ts';
import type { Invocation } from '../sources/source.ts';
import type { Call } from './context.ts';
import { maskedStream } from './mask.ts';
import type { PageRequest } from './pages/next.ts';
import type { Deadline } from './protect/deadline.ts';
import type { CallOptions } from './types.ts';

/** Sends a call that `parent` makes through the whole pipeline. Throws when it fails. */
export type CallNested = (
  parent: Call,
  spelling: string,
  args: JsonObject,
  options: CallOptions,
) => Promise<ToolOutput>;

/** These are meant for the call that they were given to, and not for those that it makes. */
const OWN_ONLY: CallOptions = { timeoutMs: undefined, validate: undefined, pages: undefined, onItems: undefined };

/** What a source is handed for one try. */
export function invocationOf(
  call: Call,
  { args, url: pageUrl }: PageRequest,
  route: number,
  deadline: Deadline,
  nest: CallNested,
): Invocation {
  const { options, host } = call;
  const { confirm, onInput } = options;
  const onProgress: Invocation['onProgress'] = (progress) => {
    deadline.extend();
    options.onProgress?.(host.secrets.maskDeep(progress));
  };
  const asking: CallOptions = {
    confirm: confirm && ((tool, asked) => deadline.hold(confirm(tool, asked))),
    onInput: onInput && ((request) => deadline.hold(onInput(host.secrets.maskDeep(request)))),
  };
  return {
    tool: call.tool,
    definition: call.definition,
    args,
    route,
    requestId: call.trail.requestId,
    traceparent: call.trail.span.traceparent,
    signal: deadline.signal,
    maxResponseBytes: call.policy.maxResponseBytes,
    pageUrl,
    stream: options.stream && maskedStream(options.stream, host.secrets, deadline.extend),
    context: call.caller.context ?? {},
    onProgress,
    onInput: asking.onInput,
    askModel: host.askModel,
    callTool: (name, nestedArgs, own) => {
      const stream = options.stream && { windowMs: options.stream.windowMs };
      const signal = own ? AbortSignal.any([own, deadline.signal]) : deadline.signal;
      return nest(call, name, nestedArgs, { ...options, ...asking, ...OWN_ONLY, stream, onProgress, signal });
    },
  };
}
