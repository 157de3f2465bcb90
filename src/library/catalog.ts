import { argumentsOf } from '../agent/calls.ts';
import type { CallOptions as PipelineOptions } from '../call/types.ts';
import { call, callJson } from '../gateway/call.ts';
import { detailJson } from '../gateway/detail.ts';
import { fragmentOf } from '../gateway/format.ts';
import type { Lens } from '../gateway/lens.ts';
import { listTools } from '../gateway/listing.ts';
import { reply } from '../gateway/reply.ts';
import { search } from '../gateway/search.ts';
import { type ViewOptions, viewOf } from '../gateway/view.ts';
import type { Format } from '../view/formats/formats.ts';
import { searchJson } from '../view/search-reply.ts';
import { checkedCall, checkFormat, exchange } from './exchanges.ts';
import type { CallOptions, Catalog, Confirm } from './types/catalog.ts';
import type { Exchanges, ToolCall } from './types/exchanges.ts';

/** Does one request's work on one lens. The signal also aborts when the gateway closes. */
export type WithLens = <T>(work: (lens: Lens, signal: AbortSignal) => Promise<T>, signal?: AbortSignal) => Promise<T>;

function pipelineOptions(lens: Lens, signal: AbortSignal, options: CallOptions): PipelineOptions {
  const { confirm, context = {}, timeoutMs, requestId, dryRun, onProgress, onInput } = options;
  const caller = lens.callerFor({ context });
  const ask: PipelineOptions['confirm'] = async (tool, args) => {
    const { name, source, remoteName, group, endpoint, risk, summary: description } = tool;
    const info = { name, source, remoteName, group, description, endpoint, risk };
    const agreed = await confirm?.({ ...caller, tool: info, args: structuredClone(args), context });
    return agreed === true;
  };
  return { signal, caller, timeoutMs, requestId, dryRun, onProgress, onInput, confirm: confirm && ask };
}

/** The library's way to look at and call what a lens holds. All that it gives is the caller's own copy. */
export function catalogOver(withLens: WithLens, layout: ViewOptions, confirm: Confirm | undefined): Catalog {
  const calling = <T>(options: CallOptions = {}, work: (lens: Lens, options: PipelineOptions) => Promise<T>) =>
    withLens(
      (lens, signal) => work(lens, pipelineOptions(lens, signal, { ...options, confirm: options.confirm ?? confirm })),
      options.signal,
    );

  const answer = ({ name, arguments: given }: ToolCall, options?: CallOptions) => {
    // Text that is not an object goes on as it is, to be refused in a reply.
    const args = typeof given === 'string' ? (argumentsOf({ arguments: given }) ?? given) : given;
    return calling(options, (lens, each) => reply(lens, name, args, { ...each, ...layout }));
  };

  const view = (format?: Format, { defer }: { defer?: boolean } = {}) =>
    withLens(async (lens) => {
      if (format === undefined) return structuredClone(await viewOf(lens, layout));
      checkFormat(format);
      return structuredClone(await fragmentOf(lens, format, { ...layout, defer }));
    });

  const replyTo = async (
    ...given: [ToolCall, CallOptions?] | [Format, Exchanges[Format]['call'], CallOptions?]
  ): Promise<unknown> =>
    hasFormat(given)
      ? exchange(given[0], given[1], (toolCall) => answer(toolCall, given[2]))
      : answer(checkedCall(given[0], "{ name, arguments }, or name the provider's format first"), given[1]);

  return {
    view: view as Catalog['view'],
    reply: replyTo as Catalog['reply'],
    list: () => withLens((lens) => listTools(lens)),
    search: (query, options) =>
      withLens(async (lens, signal) => searchJson(await search(lens, query, { ...options, signal }))),
    detail: (tool) => withLens(async (lens) => structuredClone(detailJson(lens, tool))),
    call: (tool, args = {}, options) =>
      calling(options, async (lens, each) => callJson(await call(lens, tool, args, each))),
  };
}

const hasFormat = (given: unknown[]): given is [Format, ...unknown[]] => typeof given[0] === 'string';
