// Hosts add fields of their own to a Chat Completions message, and want them back: DeepSeek's `reasoning_content`,
// OpenRouter's `reasoning_details`, Gemini's `extra_content`. They are streamed in pieces, and joined here.
import { isObject, type JsonObject } from '../../core/json.ts';

/** The fields whose strings are streamed a few words at a time. Any other string is whole each time it comes. */
const PROSE = /^(?:reasoning(?:_content|_text)?|thinking|text|summary)$/;

/** Encrypted `data` comes whole, and no text follows a block's signature. */
const continues = (block: JsonObject, piece: JsonObject) =>
  block.type === piece.type &&
  block.index === piece.index &&
  (!block.id || !piece.id || block.id === piece.id) &&
  !piece.data &&
  !(block.signature && piece.text);

function appendBlocks(blocks: unknown[], pieces: unknown[]): unknown[] {
  for (const piece of pieces) {
    const last = blocks.at(-1);
    if (isObject(last) && isObject(piece) && continues(last, piece))
      blocks[blocks.length - 1] = joinFields(last, piece);
    else blocks.push(piece);
  }
  return blocks;
}

function joinValue(key: string, before: unknown, piece: unknown): unknown {
  if (Array.isArray(piece)) return appendBlocks(Array.isArray(before) ? before : [], piece);
  if (isObject(before) && isObject(piece)) return joinFields(before, piece);
  if (typeof before === 'string' && typeof piece === 'string')
    return PROSE.test(key) ? before + piece : piece || before;
  return piece;
}

/** The fields so far, with the next chunk's added. A `null` adds nothing. */
export function joinFields(before: JsonObject, pieces: JsonObject): JsonObject {
  const given = Object.entries(pieces).filter(([, piece]) => piece !== null && piece !== undefined);
  return { ...before, ...Object.fromEntries(given.map(([key, piece]) => [key, joinValue(key, before[key], piece)])) };
}
