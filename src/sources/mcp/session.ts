import { Client, type RequestOptions, type StandardSchemaV1 } from '@modelcontextprotocol/client';
import { unlessAborted } from '../../core/abort.ts';
import type { JsonObject } from '../../core/json.ts';
import { VERSION } from '../../core/version.ts';
import { requestFailure } from './failures.ts';
import { CallsInFlight } from './in-flight.ts';
import type { Dialect, Link, McpContext } from './types.ts';

/** The longest timer that Node has. Our own signals end requests, not the SDK's timers. */
const NO_TIMEOUT = 2 ** 31 - 1;

/** The SDK's own schemas would refuse a whole list for one bad tool, and a result for one unknown block. */
const AS_IT_CAME: StandardSchemaV1<unknown, JsonObject> = {
  '~standard': { version: 1, vendor: 'toolfold', validate: (value) => ({ value: value as JsonObject }) },
};

/** One handshake with one server, until either side ends it. */
export class McpSession {
  readonly client: Client;
  readonly calls = new CallsInFlight();
  #isClosed = false;

  constructor(
    readonly context: McpContext,
    private readonly link: Link,
    private readonly tried: Dialect,
  ) {
    this.client = new Client(
      { name: 'toolfold', version: VERSION },
      {
        capabilities: { elicitation: { form: {} } },
        versionNegotiation: { mode: tried.handshake === 'discover' ? 'auto' : 'legacy' },
        logger: {},
      },
    );
    this.client.acceptResultType('tools/list', 'complete');
    this.client.acceptResultType('tools/call', 'complete');
    this.client.acceptResultType('tools/call', 'input_required');
    this.client.setNotificationHandler('notifications/progress', ({ params }) => this.calls.report(params));
    this.client.setRequestHandler('elicitation/create', ({ params }) => this.calls.ask(params) as never);
    this.client.onclose = () => {
      this.#isClosed = true;
    };
  }

  get dialect(): Dialect {
    return { ...this.tried, handshake: this.client.getProtocolEra() === 'modern' ? 'discover' : 'initialize' };
  }

  get isAlive(): boolean {
    return !this.#isClosed && this.link.failure() === undefined;
  }

  async start(signal: AbortSignal, deadline: AbortSignal): Promise<this> {
    signal.throwIfAborted();
    const connecting = this.client.connect(this.link.transport, { timeout: NO_TIMEOUT });
    await unlessAborted(unlessAborted(connecting, deadline), signal);
    return this;
  }

  async request(method: string, params: JsonObject, options: RequestOptions): Promise<JsonObject> {
    try {
      return await this.client.request({ method, params }, AS_IT_CAME, { ...options, timeout: NO_TIMEOUT });
    } catch (error) {
      options.signal?.throwIfAborted();
      throw requestFailure(this.context.name, this.link, error);
    }
  }

  watchTools(listener: () => void): void {
    this.client.setNotificationHandler('notifications/tools/list_changed', listener);
    if (this.dialect.handshake === 'initialize' || !this.client.getServerCapabilities()?.tools?.listChanged) return;
    // Calls work without the subscription, so its failure is no failure of theirs.
    this.client.listen({ toolsListChanged: true }).catch(() => undefined);
  }

  close(): Promise<void> {
    this.#isClosed = true;
    return this.link.close();
  }
}
