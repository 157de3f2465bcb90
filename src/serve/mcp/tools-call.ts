import type { CallOptions } from '../../call/types.ts';
import type { JsonObject } from '../../core/json.ts';
import type { Progress } from '../../core/output.ts';
import { reply } from '../../gateway/reply.ts';
import type { ScopedGateway } from '../../gateway/scoped-gateway.ts';
import { mcpResult } from '../../view/result/mcp-result.ts';
import { type Ask, confirmationOf, UNANSWERED } from './asking.ts';

export interface McpToolCall {
  name: string;
  args: unknown;
  revision: string;
  /** The kinds of question that the client can put. */
  modes: readonly string[];
}

/** A running call's ties to its client. */
export interface CallChannel {
  signal: AbortSignal;
  onProgress(progress: Progress): void;
  ask: Ask;
}

/** Does work on the client's catalog as it is at that moment. */
type WithScoped = <T>(work: (scoped: ScopedGateway) => Promise<T>) => Promise<T>;

/** Without `confirm`, the pipeline refuses a call that needs it. */
function asking(scoped: ScopedGateway, withScoped: WithScoped, modes: readonly string[], ask: Ask): CallOptions {
  let ownArgs: JsonObject | undefined;
  const confirm: CallOptions['confirm'] = async (tool, args) => {
    const question = confirmationOf(tool, scoped.runtime.secrets.maskDeep(args));
    if ((await ask(question, args === ownArgs)).action !== 'accept') return false;
    // An answer can take minutes. This throws if the tool was hidden meanwhile.
    await withScoped(async ({ catalog }) => catalog.lookup.get(tool.name));
    return true;
  };
  return {
    onValid(_, args) {
      ownArgs = args;
    },
    confirm: modes.includes('form') ? confirm : undefined,
    onInput: async (question) => (modes.includes(String(question.mode ?? 'form')) ? ask(question) : UNANSWERED),
  };
}

export function callTool(
  withScoped: WithScoped,
  call: McpToolCall,
  { signal, onProgress, ask }: CallChannel,
): Promise<JsonObject> {
  return withScoped(async (scoped) => {
    const options = { signal, onProgress, ...(call.modes.length > 0 && asking(scoped, withScoped, call.modes, ask)) };
    return { ...mcpResult(await reply(scoped, call.name, call.args, options), call.revision) };
  });
}
