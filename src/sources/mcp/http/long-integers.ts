import { randomUUID } from 'node:crypto';
import { isObject, parseJson, stringifyJson } from '../../../core/json.ts';

/** The SDK's JSON refuses a bigint and rounds a long integer. Each passes as a marked string, which no data can imitate. */
const MARK = randomUUID();
const QUOTED = new RegExp(`"${MARK}(-?\\d+)"`, 'g');

export function quoteLongIntegers<T>(value: T): T {
  if (typeof value === 'bigint') return `${MARK}${value}` as T;
  if (Array.isArray(value)) return value.map(quoteLongIntegers) as T;
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, quoteLongIntegers(item)])) as T;
}

export const unquoteLongIntegers = (json: string): string => json.replace(QUOTED, '$1');

/** A message, with the long integers of its `structuredContent` marked. What is no JSON is the SDK's to judge. */
function markedMessage(json: string): string {
  if (!/\d{16}/.test(json)) return json;
  try {
    const message = parseJson(json);
    if (!isObject(message) || !isObject(message.result) || !message.result.structuredContent) return json;
    message.result.structuredContent = quoteLongIntegers(message.result.structuredContent);
    return stringifyJson(message);
  } catch {
    return json;
  }
}

/** Marks a JSON body, or each event of a stream as it comes. */
export function withLongIntegersMarked(response: Response): Response {
  if (!response.ok || !response.body) return response;
  const isEvents = response.headers.get('content-type')?.includes('text/event-stream');
  let held = '';
  const marker = new TransformStream<string, string>({
    transform(text, stream) {
      const end = isEvents ? Math.max(text.lastIndexOf('\n'), text.lastIndexOf('\r')) + 1 : 0;
      if (end > 0) {
        const lines = held + text.slice(0, end);
        stream.enqueue(lines.replace(/(?<=^data:)[^\r\n]+/gm, markedMessage));
        held = '';
      }
      held += text.slice(end);
    },
    flush: (stream) => stream.enqueue(markedMessage(held)),
  });
  const body = response.body
    .pipeThrough(new TextDecoderStream())
    .pipeThrough(marker)
    .pipeThrough(new TextEncoderStream());
  return Object.defineProperty(new Response(body, response), 'url', { value: response.url });
}
