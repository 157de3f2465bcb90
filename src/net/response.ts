import { isUtf8 } from 'node:buffer';
import { ToolfoldError } from '../core/errors.ts';
import { parseJson } from '../core/json.ts';
import type { ToolOutput } from '../core/output.ts';
import { charsetOf, essenceOf, isJsonType } from './media-type.ts';
import type { HttpResponse } from './message.ts';
import { statusFailure } from './status.ts';

const BINARY_TYPE = /^(?:image\/(?!svg)|audio\/|video\/|font\/)|\/(?:octet-stream|pdf|zip|gzip)$/;
const TEXT_TYPE = /^text\/|[/+](?:xml|json)$/;

/** The body as text, in the charset that its media type names, else UTF-8. */
export function textOf({ headers, bytes, status }: HttpResponse): string {
  const charset = charsetOf(headers['content-type'])?.replace(/^utf_?8.*/i, 'utf-8');
  try {
    return new TextDecoder(charset).decode(bytes);
  } catch (cause) {
    throw new ToolfoldError('http_error', `The response is in the charset ${charset}, which is not known.`, {
      hint: 'Set the header Accept-Charset: utf-8 for this source.',
      delivery: 'answered',
      status,
      cause,
    });
  }
}

function isText({ headers, bytes }: HttpResponse): boolean {
  const type = essenceOf(headers['content-type']);
  return !BINARY_TYPE.test(type) && (TEXT_TYPE.test(type) || (isUtf8(bytes) && !bytes.includes(0)));
}

/** A body that claims to be JSON and is not, such as a gateway's error page, is still worth reading. */
function jsonOrText(text: string): unknown {
  try {
    return parseJson(text);
  } catch {
    return text;
  }
}

/** The body as `null`, parsed JSON, text or bytes, whatever the status. */
export function bodyOf(response: HttpResponse): ToolOutput {
  const { status, bytes, headers } = response;
  const type = essenceOf(headers['content-type']);
  if (bytes.length === 0) return { kind: 'data', value: null, status };
  if (!isText(response)) return { kind: 'binary', bytes, mediaType: type || 'application/octet-stream', status };
  const text = textOf(response);
  return { kind: 'data', value: type === '' || isJsonType(type) ? jsonOrText(text) : text, status };
}

/** What a tool gave. A status of 400 or more is thrown as a failure that carries the body. */
export function outputOf(response: HttpResponse, authHint?: string): ToolOutput {
  const output = bodyOf(response);
  if (response.status >= 400) throw statusFailure(response, output, authHint);
  return output;
}
