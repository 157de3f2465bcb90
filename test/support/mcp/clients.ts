import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Client as Client1 } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport as Stdio1 } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport as Http1 } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { ElicitRequestSchema, ToolListChangedNotificationSchema } from '@modelcontextprotocol/sdk/types.js';
import { onTestFinished } from 'vitest';
import { BIN } from '../cli.ts';
import { serveHttp } from '../serve.ts';

const INFO = { name: 'test', version: '1' };

const SDKS = {
  '1.x': {
    transports: { stdio: Stdio1, http: Http1 },
    create: (capabilities, info) => new Client1(info, { capabilities }),
    events: { question: ElicitRequestSchema, notice: ToolListChangedNotificationSchema },
    call: (client, params, options) => client.callTool(params, undefined, options),
  },
  '2.x': {
    transports: { stdio: StdioClientTransport, http: StreamableHTTPClientTransport },
    create: (capabilities, info) =>
      new Client(info, { capabilities, versionNegotiation: { mode: { pin: '2026-07-28' } } }),
    events: { question: 'elicitation/create', notice: 'notifications/tools/list_changed' },
    call: (client, params, options) => client.callTool(params, options),
    listen: (client) => client.listen({ toolsListChanged: true }),
  },
};

/** The 1.x SDK speaks revision 2025-11-25, and the 2.x one is held to 2026-07-28. */
export const WAYS = Object.keys(SDKS).flatMap((sdk) => ['stdio', 'http'].map((over) => ({ sdk, over })));

async function transportTo(w, { sdk, over = 'http', flags = [], url, key, isSpawned = false }) {
  const { stdio, http } = SDKS[sdk].transports;
  if (over === 'http') {
    const requestInit = { headers: key ? { authorization: `Bearer ${key}` } : {} };
    return new http(new URL(url ?? `${(await serveHttp(w, ...flags)).url}/mcp`), { requestInit });
  }
  if (isSpawned)
    return new stdio({ command: process.execPath, args: [BIN, 'serve', ...flags], env: w.env, stderr: 'ignore' });
  const { stdin, stdout, stderr, exited } = w.start('serve', ...flags);
  stderr.resume();
  async function close() {
    stdin.end();
    await exited;
  }
  // Both sides write the same lines, and only the server's transport takes streams.
  return Object.assign(new StdioServerTransport(stdout, stdin), { close });
}

/**
 * An official client of `serve` with `flags`, or of the server at `url`. With `answer` it can put questions. `offers` are
 * more capabilities. On stdio with `isSpawned`, the client starts `serve` as a process, as people's clients do.
 */
export async function connect(w, { answer, name, offers = {}, ...way }) {
  const { create, events, call, listen } = SDKS[way.sdk];
  const client = create({ ...(answer && { elicitation: {} }), ...offers }, { ...INFO, ...(name && { name }) });
  const heard = { notices: 0, questions: [], errors: [] };
  client.onerror = (error) => heard.errors.push(error.message);
  client.setNotificationHandler(events.notice, () => void heard.notices++);
  if (answer) {
    client.setRequestHandler(events.question, ({ params }) => {
      heard.questions.push(params.message);
      return answer(params);
    });
  }
  await client.connect(await transportTo(w, way));
  onTestFinished(() => client.close());
  await listen?.(client);

  const result = (name, args = {}, options = {}) => call(client, { name, arguments: args }, options);
  const listed = async () => (await client.listTools()).tools;
  return {
    client,
    heard,
    result,
    text: async (...args) => (await result(...args)).content[0].text,
    instruction: client.getInstructions() ?? '',
    tools: async () => (await listed()).map(({ annotations: _, ...tool }) => tool),
    annotations: async () => Object.fromEntries((await listed()).map(({ name, annotations }) => [name, annotations])),
  };
}

/** Speaks to `/mcp` with no SDK. Both functions give the status, the headers and the fields of the JSON. */
export function rawClient(url, key, capabilities = { elicitation: {} }) {
  const send = (method, body, headers) =>
    fetch(url, {
      method,
      headers: { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }), ...headers },
      body: body && JSON.stringify(body),
    });
  async function legacy(method, params, headers) {
    const response = await send('POST', { jsonrpc: '2.0', id: 1, method, params }, headers);
    return { ...(await response.json()), status: response.status, headers: response.headers };
  }
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': '2026-07-28',
    'io.modelcontextprotocol/clientCapabilities': capabilities,
  };
  const headersFor = (method, { taskId, name = taskId }) => ({
    'mcp-protocol-version': '2026-07-28',
    'mcp-method': method,
    ...(name && { 'mcp-name': name }),
  });
  const modern = (method, params = {}, headers = {}) =>
    legacy(method, { ...params, _meta }, { ...headersFor(method, params), ...headers });

  /** Gives the header that names the new session. */
  async function open() {
    const { headers } = await legacy('initialize', {
      protocolVersion: '2025-11-25',
      capabilities: { elicitation: {} },
    });
    return { 'mcp-session-id': headers.get('mcp-session-id') };
  }
  function listen() {
    const [method, params] = ['subscriptions/listen', { _meta, notifications: { toolsListChanged: true } }];
    return send('POST', { jsonrpc: '2.0', id: 1, method, params }, headersFor(method, params));
  }
  return { send, legacy, modern, open, listen };
}

/** The messages of a stream of events, as they come. */
export async function* messagesOf(response) {
  let held = '';
  for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
    const lines = (held + chunk).split('\n');
    held = lines.pop();
    for (const line of lines) if (line.startsWith('data: ')) yield JSON.parse(line.slice(6));
  }
}
