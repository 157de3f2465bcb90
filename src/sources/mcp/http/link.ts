import { setTimeout as sleep } from 'node:timers/promises';
import {
  type JSONRPCMessage,
  SSEClientTransport,
  SseError,
  StreamableHTTPClientTransport,
  type Transport,
} from '@modelcontextprotocol/client';
import { ToolfoldError } from '../../../core/errors.ts';
import { httpUrl } from '../../../net/http.ts';
import { NO_ANSWER } from '../failures.ts';
import type { Link, McpContext } from '../types.ts';
import { serverFetch } from './fetch.ts';
import { quoteLongIntegers } from './long-integers.ts';

/** How long closing waits for a cancellation, and the end of the session, to reach the server. */
const FAREWELL_MS = 1000;

/** The SDK's transports over HTTP, with our credentials, and with no request left waiting on a stream that broke. */
export class HttpLink implements Link {
  readonly transport: Transport;
  readonly #notifications = new Set<Promise<unknown>>();
  #fault: ToolfoldError | undefined;
  #closed: Promise<void> | undefined;

  constructor(context: McpContext, address: string, isSse: boolean) {
    const url = httpUrl(context.secrets.resolve(address));
    const fetch = serverFetch(context, url);
    this.transport = isSse ? this.#sse(context.name, url, fetch) : new StreamableHTTPClientTransport(url, { fetch });
    const send = this.transport.send.bind(this.transport);
    this.transport.send = (message, options) => this.#send(send, quoteLongIntegers(message), options);
  }

  failure(): ToolfoldError | undefined {
    return this.#fault;
  }

  close(): Promise<void> {
    this.#closed ??= Promise.race([this.#takeLeave(), sleep(FAREWELL_MS, undefined, { ref: false })])
      .catch(() => undefined)
      .then(() => this.transport.close());
    return this.#closed;
  }

  async #takeLeave(): Promise<void> {
    await Promise.allSettled(this.#notifications);
    if (this.transport instanceof StreamableHTTPClientTransport) await this.transport.terminateSession();
  }

  #send(send: Transport['send'], message: JSONRPCMessage, options: Parameters<Transport['send']>[1]): Promise<void> {
    if (!('id' in message && 'method' in message)) {
      const sent = send(message, options).finally(() => this.#notifications.delete(sent));
      this.#notifications.add(sent);
      return sent;
    }
    // The SDK ignores this second answer to a request that had a real one.
    const fail = () => this.transport.onmessage?.({ jsonrpc: '2.0', id: message.id, error: NO_ANSWER });
    return send(message, { ...options, onRequestStreamEnd: options?.onRequestStreamEnd ?? fail });
  }

  #sse(name: string, url: URL, fetch: typeof globalThis.fetch): Transport {
    // An event source keeps only the text of what `fetch` throws.
    const openStream: typeof fetch = (input, init) =>
      fetch(input, init).catch((error) => {
        if (error instanceof ToolfoldError) this.#fault = error;
        throw error;
      });
    const transport = new SSEClientTransport(url, { fetch, eventSourceInit: { fetch: openStream } });
    // The stream is the session. One that reconnected by itself would have had no handshake.
    transport.onerror = (error) => {
      if (!(error instanceof SseError)) return;
      this.#fault ??= new ToolfoldError('source_failed', `The MCP server ${name} ended its stream.`);
      // Once the event source has set its timer for reconnecting, so that closing clears it.
      queueMicrotask(() => void transport.close());
    };
    return transport;
  }
}
