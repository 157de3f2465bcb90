import { Readable } from 'node:stream';
import type { Environment } from '../core/secrets.ts';
import { decompressed, hasBody } from './body.ts';
import { open } from './http.ts';
import type { HttpRequest } from './message.ts';

/** Adds credentials to a request. */
type Authorize = (request: HttpRequest, signal?: AbortSignal) => Promise<HttpRequest>;

/**
 * A `fetch` for SDKs, over the one client: it honours the proxy variables, keeps credentials from following a redirect
 * to another origin, and fails with a `ToolfoldError` that says its `delivery`. Responses stream, with no size limit.
 */
export function createFetch(env: Environment, authorize?: Authorize): typeof fetch {
  return async (input, init) => {
    const asked = new Request(input, { ...init, signal: null });
    // The signal of a copied request stops following the caller's once the copy is collected.
    const signal = init?.signal ?? (input instanceof Request ? input.signal : undefined);
    const plain: HttpRequest = {
      method: asked.method,
      url: asked.url,
      // A compressor holds back the events of a stream.
      headers: { 'accept-encoding': 'identity', ...Object.fromEntries(asked.headers) },
      body: asked.body ? new Uint8Array(await asked.arrayBuffer()) : undefined,
    };
    const request = (await authorize?.(plain, signal)) ?? plain;
    const opened = await open({ ...request, env, signal, follows: () => asked.redirect === 'follow' }).catch(
      (error) => {
        throw signal?.aborted ? signal.reason : error;
      },
    );
    const stream = hasBody(asked.method, opened) ? Readable.toWeb(await decompressed(opened)) : null;
    if (!stream) opened.body.resume();
    const response = new Response(stream as ReadableStream | null, { status: opened.status, headers: opened.headers });
    return Object.defineProperty(response, 'url', { value: opened.url });
  };
}
