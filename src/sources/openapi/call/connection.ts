import type { RequestPreview, ToolOutput } from '../../../core/output.ts';
import type { Snapshot } from '../../../core/snapshot.ts';
import { checkHeaders } from '../../../net/headers.ts';
import type { HttpResponse } from '../../../net/message.ts';
import { outputOf } from '../../../net/response.ts';
import { statusFailure } from '../../../net/status.ts';
import { Credentials } from '../../auth/credentials.ts';
import type { Connection, GovernedTool, Invocation } from '../../source.ts';
import type { ApiMeta, OperationBinding } from '../binding.ts';
import { bytesOf, contentOf, describeContent } from './body.ts';
import { withFilesAsText } from './files.ts';
import { argumentHeaders } from './headers.ts';
import { authHint, wantedBy } from './security.ts';
import { type ApiContext, baseUrlOf } from './server.ts';
import { urlOf } from './url.ts';

const DEFAULT_ACCEPT = 'application/json, */*;q=0.8';

/** Calls the operations of one API document. */
export class ApiConnection implements Connection {
  readonly #credentials: Credentials;
  readonly #meta: ApiMeta;

  constructor(
    private readonly context: ApiContext,
    private readonly snapshot: Snapshot,
  ) {
    this.#credentials = new Credentials(context);
    this.#meta = snapshot.info.meta ?? {};
  }

  async execute(invocation: Invocation): Promise<ToolOutput> {
    const { binding, request, content, wanted } = await this.#prepare(invocation);
    const { signal, maxResponseBytes: maxBytes } = invocation;
    const body = content && (await bytesOf(content));
    const response = await this.#credentials.send({ ...request, body, signal, maxBytes }, wanted);
    return outputOf(response, this.#authHint(binding, request.url, response));
  }

  async preview(invocation: Invocation): Promise<RequestPreview> {
    const { request, content, wanted } = await this.#prepare(invocation);
    const { method, url, headers = {} } = this.#credentials.preview(request, wanted);
    return { kind: 'http', method, url, headers, body: content && describeContent(content) };
  }

  async probe(signal: AbortSignal, tools: readonly GovernedTool[]): Promise<string> {
    const { harmlessOperation } = await import('./probe.ts');
    const binding = harmlessOperation(tools, this.snapshot);
    const base = baseUrlOf(this.context, binding?.server ?? this.#meta.server);
    const url = binding ? urlOf(base, binding, {}) : base.href;
    const request = { method: 'GET', url, headers: { accept: binding?.accept ?? DEFAULT_ACCEPT }, signal, maxBytes: 0 };
    const response = await this.#credentials.send(request, wantedBy(this.#meta, binding, base));
    const { status } = response;
    // A 403 may only mean that this one operation is not allowed, or that the base URL has no page.
    if (status === 401 || status === 407 || status >= 500 || (binding && status === 403)) {
      throw statusFailure(response, undefined, this.#authHint(binding, url, response));
    }
    const found = `GET ${base.origin}${new URL(url).pathname} answered ${status}`;
    return binding && status < 400 ? found : `${found}; credentials not confirmed`;
  }

  /** Idle sockets belong to the HTTP client, and keep no process alive. */
  async close(): Promise<void> {}

  #authHint(binding: OperationBinding | undefined, url: string, response: HttpResponse): string | undefined {
    if (response.status !== 401 && response.status !== 403) return undefined;
    const { origin } = new URL(response.url);
    if (origin === new URL(url).origin) return authHint(this.context, this.#meta, binding, url);
    return `Credentials do not follow a redirect. If the API has moved to ${origin}, set sources.${this.context.name}.baseUrl.`;
  }

  async #prepare({ definition, args: given, requestId, traceparent }: Invocation) {
    const binding = definition.binding as OperationBinding;
    const args = await withFilesAsText(given, binding.body);
    const base = baseUrlOf(this.context, binding.server ?? this.#meta.server);
    const content = binding.body && contentOf(binding.body, args.body);
    const headers = {
      accept: binding.accept ?? DEFAULT_ACCEPT,
      'x-request-id': requestId,
      traceparent,
      ...argumentHeaders(binding.parameters ?? [], args),
      ...(content && { 'content-type': content.mediaType }),
    };
    checkHeaders(headers);
    const request = { method: binding.method, url: urlOf(base, binding, args), headers };
    return { binding, request, content, wanted: wantedBy(this.#meta, binding, base) };
  }
}
