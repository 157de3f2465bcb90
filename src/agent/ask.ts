import type { CallOptions } from '../call/types.ts';
import type { JsonObject } from '../core/json.ts';
import type { Lens } from '../gateway/lens.ts';
import { reply } from '../gateway/reply.ts';
import { viewOf } from '../gateway/view.ts';
import type { LoopOptions } from './loop.ts';
import type { Prompt } from './types.ts';

/** The view and a task, with nothing added: the model gets what `render-instruction` prints. */
export async function promptOf(lens: Lens, task: string): Promise<Prompt> {
  const { instruction, tools } = await viewOf(lens);
  return { instruction, tools, messages: [{ role: 'user', text: task }] };
}

/** Answers a model's calls as every face does, as part of the lens's run. */
export const answererOf =
  (lens: Lens, options: CallOptions): LoopOptions['answer'] =>
  (name: string, args: JsonObject) =>
    reply(lens, name, args, { ...options, caller: { ...options.caller, run: lens.pin?.run } });
