// Reads Chat Completions as compatible hosts write it, which is more loosely than OpenAI does.
import type { CompletionUsage } from 'openai/resources/completions';
import { isObject, stringifyJson } from '../../core/json.ts';
import { argumentsOf } from '../calls.ts';
import type { StopReason } from '../types.ts';
import { eventsOf } from './events.ts';
import type { TurnDelta } from './provider.ts';

/** How compatible hosts stream a model's thinking. Some want `reasoning_content` back with its tool calls. */
export type Reasoning = { reasoning_content?: string; reasoning?: string };

interface CallPart {
  index?: number;
  id?: string;
  function?: { name?: string; arguments?: unknown };
}

interface Said extends Reasoning {
  content?: string | { text?: string }[];
  refusal?: string;
  tool_calls?: CallPart[];
}

/** A chunk of a stream has a `delta`, and a whole answer a `message`. */
interface Chunk {
  choices?: { delta?: Said; message?: Said; finish_reason?: string }[];
  usage?: CompletionUsage;
}

const DONE: Chunk = {};
const STOPS = new Map<string, StopReason>([
  ['length', 'length'],
  ['content_filter', 'filtered'],
]);

/** Tells calls apart, though a host may give them no index or id, or the same to all. */
class Calls {
  readonly #open = new Map<number | undefined, { slot: number; id?: string; arguments: string }>();
  #count = 0;

  pieceOf({ index, id, function: part }: CallPart): TurnDelta {
    const { name, arguments: given } = part ?? {};
    const text = typeof given === 'string' ? given : given ? stringifyJson(given) : '';
    const known = this.#open.get(index);
    // Some hosts repeat the name in each part, so it starts a call only with a new id or after whole arguments.
    const isNew = name && known && ((id && id !== known.id) || (text && known.arguments.trim() && argumentsOf(known)));
    const call = known && !isNew ? known : { slot: this.#count++, id, arguments: '' };
    call.arguments += text;
    this.#open.set(index, call);
    return { slot: call.slot, call: { id, name, arguments: text } };
  }
}

async function* piecesOf(chunks: AsyncIterable<Chunk> | Chunk[]): AsyncIterable<TurnDelta> {
  const calls = new Calls();
  let stop: StopReason | undefined;
  let hasSpoken = false;
  for await (const chunk of chunks) {
    const choice = chunk.choices?.[0];
    const { content, refusal, tool_calls: parts, ...said } = choice?.delta ?? choice?.message ?? {};
    const text = Array.isArray(content) ? content.map((part) => part.text ?? '').join('') : content || refusal;
    if (said.reasoning_content || said.reasoning) yield { thinking: true, block: said.reasoning_content };
    if (text) yield { text };
    for (const part of parts ?? []) yield calls.pieceOf(part);
    if (chunk.usage) yield { usage: { input: chunk.usage.prompt_tokens, output: chunk.usage.completion_tokens } };
    hasSpoken ||= Boolean(text || parts?.length);
    if (choice?.finish_reason) stop = STOPS.get(choice.finish_reason) ?? 'end';
    else if (chunk === DONE && hasSpoken) stop ??= 'end';
  }
  if (stop) yield { stop };
}

export const piecesOfStream = (response: Response): AsyncIterable<TurnDelta> => piecesOf(eventsOf(response, DONE));

export const piecesOfWhole = (body: unknown): AsyncIterable<TurnDelta> | undefined =>
  isObject(body) && Array.isArray(body.choices) ? piecesOf([body, DONE]) : undefined;
