import type { AssistantMessage, Message } from '../types.ts';

/** The history for a provider that has only two roles: neighbours of one role join, and empty messages go. */
export function alternating<Part>(
  messages: readonly Message[],
  partsOf: (message: Message) => Part[],
): { isModel: boolean; parts: Part[] }[] {
  const turns: { isModel: boolean; parts: Part[] }[] = [];
  for (const message of messages) {
    const [isModel, parts, last] = [message.role === 'assistant', partsOf(message), turns.at(-1)];
    if (last?.isModel === isModel) last.parts.push(...parts);
    else if (parts.length > 0) turns.push({ isModel, parts });
  }
  return turns;
}

export const thinkingFor = <Block>({ thinking }: AssistantMessage, model: string): Block[] =>
  thinking?.model === model ? (thinking.blocks as Block[]) : [];
