import { ToolfoldError } from '../../../core/errors.ts';
import type { RequestPreview, ToolOutput } from '../../../core/output.ts';
import type { Snapshot } from '../../../core/snapshot.ts';
import type { SchemaLookup, ToolDefinition } from '../../../core/tool.ts';
import { checkHeaders, RESERVED_HEADER } from '../../../net/headers.ts';
import { send } from '../../../net/http.ts';
import type { HeaderMap, HttpResponse } from '../../../net/message.ts';
import { urlOfPage } from '../../../net/page-url.ts';
import { outputOf } from '../../../net/response.ts';
import { statusFailure } from '../../../net/status.ts';
import { choicesOf, propertiesOf } from '../../../schema/keywords.ts';
import { resolve } from '../../../schema/resolve.ts';
import { isSecretName } from '../../../secrets/credentials.ts';
import { holdsFile } from '../../../util/bytes.ts';
import { isObject, type JsonObject } from '../../../util/json.ts';
import { Credentials } from '../../auth/credentials.ts';
import { selectCredentials } from '../../auth/select.ts';
import { refuseReportedFailure } from '../../reported-failure.ts';
import type { Connection, GovernedTool, Invocation } from '../../source.ts';
import type { ApiMeta, OperationBinding, Parameter } from '../binding.ts';
import { bytesOf, contentOf, describeContent, withFilesAsText } from './body.ts';
import { authHint, wantedBy } from './security.ts';
import { type ApiContext, baseUrlOf } from './server.ts';
import { type EncodedPair, inlineOf, joinPairs, pairsOf } from './styles.ts';
import { badArgument, encodeReservedInPath, percentEncode, verbatim } from './text.ts';
import { argumentOf, overriddenIn, urlOf } from './url.ts';

function cookiesOf(parameter: Parameter, value: unknown): EncodedPair[] {
  const { name, style, allowReserved } = parameter;
  const encode = style === 'cookie' ? verbatim : allowReserved ? encodeReservedInPath : percentEncode;
  const pairs = pairsOf(name, value, parameter, encode);
  if (!pairs.flat().some((text) => text.includes(';'))) return pairs;
  throw badArgument(`The cookie ${name} holds a semicolon, which would start another cookie.`, 'Write it as %3B.');
}

/** The headers that a call's header and cookie arguments make. Names are in lower case. */
export function argumentHeaders(parameters: Parameter[], args: JsonObject): HeaderMap {
  const headers = new Map<string, string>();
  const cookies: EncodedPair[] = [];
  for (const parameter of parameters) {
    const value = argumentOf(parameter, args);
    if (parameter.in === 'cookie') cookies.push(...cookiesOf(parameter, value));
    // Some documents list the reserved ones as parameters.
    if (parameter.in !== 'header' || RESERVED_HEADER.test(parameter.name)) continue;
    const text = inlineOf(parameter.name, value, parameter, verbatim);
    if (text !== undefined) headers.set(parameter.name.toLowerCase(), text);
  }
  if (cookies.length > 0)
    headers.set('cookie', [headers.get('cookie') ?? [], joinPairs(cookies, '; ')].flat().join('; '));
  return Object.fromEntries(headers);
}

/** Without it, a server answers in a version of its own choice, and not in the one that the document describes. */
const namesVersion = ({ name, in: place }: Parameter) =>
  (place === 'header' ? /version/i : /^api[-_]?version$/i).test(name);

/** An operation with a place for each argument that the document lacks, which only a call that is not validated has. */
function bindingFor(
  { binding, inputSchema, locations = {} }: ToolDefinition,
  args: JsonObject,
  shared: SchemaLookup,
): OperationBinding {
  const operation = binding as OperationBinding;
  const declared = (operation.parameters ?? []).map((parameter) => {
    if (!namesVersion(parameter) || parameter.default !== undefined) return parameter;
    const schema = resolve(propertiesOf(inputSchema)[parameter.argument ?? parameter.name], shared);
    const choices = choicesOf(schema) ?? [];
    return { ...parameter, default: (schema.default ?? (choices.length === 1 ? choices[0] : undefined)) || undefined };
  });
  const unknown = Object.keys(args).filter((name) => !Object.hasOwn(locations, name));
  const added = unknown.flatMap((name): Parameter[] =>
    name === 'body' ? [] : [{ name, in: 'query', style: isObject(args[name]) ? 'deepObject' : undefined }],
  );
  const body = unknown.includes('body') ? { mediaType: 'application/json' } : operation.body;
  return Object.assign({}, operation, { parameters: [...declared, ...added], body });
}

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
    const { binding, request, content, wanted, guard, overridden } = await this.#prepare(invocation);
    this.#requireToken(invocation, binding, request.url);
    const { signal, maxResponseBytes: maxBytes, stream } = invocation;
    const body = content && (await bytesOf(content));
    const response = await this.#credentials.send(
      { body, signal, maxBytes, stream, follows: guard?.follows, ...request },
      wanted,
    );
    guard?.checkResponse(response);
    const output = outputOf(response, this.#authHint(binding, request.url, response));
    refuseReportedFailure(output, invocation.tool.risk === 'read', this.context.secrets);
    return overridden.length > 0 ? { ...output, overridden } : output;
  }

  async preview(invocation: Invocation): Promise<RequestPreview> {
    const { request, content, wanted } = await this.#prepare(invocation, true);
    const {
      method,
      url,
      headers = {},
    } = this.context.secrets.withoutPrograms(() => this.#credentials.preview(request, wanted));
    return { kind: 'http', method, url, headers, body: content && describeContent(content) };
  }

  async probe(signal: AbortSignal, tools: readonly GovernedTool[]): Promise<string> {
    const { harmlessOperations } = await import('./probe.ts');
    const requestFor = (binding?: OperationBinding) => {
      const base = baseUrlOf(this.context, binding?.server ?? this.#meta.server);
      const url = binding ? urlOf(base, binding, {}) : base.href;
      return { method: 'GET', url, headers: { accept: binding?.accept ?? DEFAULT_ACCEPT }, signal, maxBytes: 0 };
    };
    const candidates = harmlessOperations(tools, this.snapshot);
    const { auth, headers } = selectCredentials(this.context, requestFor(candidates[0]).url);
    const hasCredential = (auth && auth.type !== 'none') || Object.keys(headers).some(isSecretName);
    // An operation that anyone may call says nothing of a credential.
    let guarded: OperationBinding | undefined;
    for (const candidate of hasCredential ? candidates : []) {
      const { status } = await send({
        ...requestFor(candidate),
        tls: this.#credentials.tls,
        env: this.context.secrets.env,
      });
      guarded = status === 401 || status === 403 ? candidate : undefined;
      if (guarded) break;
    }
    const binding = guarded ?? candidates[0];
    const request = requestFor(binding);
    const { url } = request;
    const base = baseUrlOf(this.context, binding?.server ?? this.#meta.server);
    const response = await this.#credentials.send(request, wantedBy(this.snapshot, binding, base));
    const { status } = response;
    // A 403 may only mean that this one operation is not allowed, or that the base URL has no page.
    if (status === 401 || status === 407 || status >= 500 || (binding && status === 403)) {
      throw statusFailure(response, undefined, this.#authHint(binding, url, response));
    }
    const found = `GET ${base.origin}${new URL(url).pathname} answered ${status}`;
    return binding && status < 400 && (guarded || !hasCredential) ? found : `${found}; credentials not confirmed`;
  }

  /** Idle sockets belong to the HTTP client, and keep no process alive. */
  async close(): Promise<void> {}

  /** A model is not asked for the caller's own token, and such APIs say that it is missing with status 200. */
  #requireToken(
    { tool, args, headers: added, definition: { tokenArguments = [], needsToken } }: Invocation,
    binding: OperationBinding,
    url: string,
  ): void {
    if (!needsToken) return;
    const { auth, headers } = selectCredentials(this.context, url);
    if (
      (auth && auth.type !== 'none') ||
      this.context.authenticator ||
      Object.keys({ ...headers, ...added }).some(isSecretName)
    )
      return;
    const isGiven = ([name = '', field]: string[]) => (field ? Object(args.body)[field] : args[name]) !== undefined;
    const isInBaseUrl = new URL(url).searchParams.has(tokenArguments[0]?.at(-1) ?? '');
    if (tokenArguments.some(isGiven) || isInBaseUrl) return;
    throw new ToolfoldError(
      'auth_failed',
      `${tool.remoteName} needs a token, and no credential is set. Nothing was sent.`,
      {
        hint: authHint(this.context, this.#meta, binding, url),
        delivery: 'not-sent',
      },
    );
  }

  #authHint(binding: OperationBinding | undefined, url: string, response: HttpResponse): string | undefined {
    if (response.status !== 401 && response.status !== 403) return undefined;
    const { origin } = new URL(response.url);
    if (origin === new URL(url).origin) return authHint(this.context, this.#meta, binding, url);
    return `Credentials do not follow a redirect. If the API has moved to ${origin}, set sources.${this.context.name}.baseUrl.`;
  }

  async #prepare(invocation: Invocation, isPreview = false) {
    const { definition, args: given, requestId, traceparent, pageUrl, mayReach } = invocation;
    const binding = bindingFor(definition, given, this.snapshot.schema);
    const body = (holdsFile(given.body) && binding.body?.multipart) || binding.body;
    const args = await withFilesAsText(given, body);
    const baseUrl = () => baseUrlOf(this.context, binding.server ?? this.#meta.server);
    const base = isPreview ? this.context.secrets.withoutPrograms(baseUrl) : baseUrl();
    const content = body && contentOf(body, args.body);
    const headers = {
      accept: binding.accept ?? DEFAULT_ACCEPT,
      'x-request-id': requestId,
      traceparent,
      ...argumentHeaders(binding.parameters ?? [], args),
      ...(content && { 'content-type': content.mediaType }),
    };
    checkHeaders(headers);
    const url = urlOf(base, binding, args);
    const overridden = overriddenIn(url, base, binding, args);
    const request = { method: binding.method, url: urlOfPage(url, pageUrl), headers };
    const guard = mayReach && (await import('./raw.ts')).guardFor(base, mayReach);
    if (pageUrl) guard?.checkPage(new URL(request.url), request.method);
    // The body's own type is the one that was asked for, with its boundary.
    const added = invocation.headers && {
      ...invocation.headers,
      ...(content && { 'content-type': content.mediaType }),
    };
    const wanted = { added, ...wantedBy(this.snapshot, binding, base) };
    return { binding, request, content, guard, wanted, overridden };
  }
}
