// An MCP server on stdio with no SDK, so it starts fast and can misbehave. `node scripted.js [settings as JSON]`:
//   pages     what tools/list gives, by cursor; '' is the first. Default: the tools below.
//   prompts   what prompts/list gives, by cursor
//   file      a file of descriptions by tool, which is read for each list
//   instructions  what it tells a model, in a session
//   modern    speak only revision 2026-07-28
//   log       a file that gets this process's id, and then every message received
//   stubborn  ignore the end of input and SIGTERM: always, or 'when called'
import fs from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

const settings = JSON.parse(process.argv[2] ?? '{}');
const log = (line) => settings.log && fs.appendFileSync(settings.log, `${line}\n`);
const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
const text = (value) => ({ content: [{ type: 'text', text: String(value) }] });
const waiting = new Map();
let count = 0;

const tools = {
  echo: ({ message }) => text(message),
  count: () => text(++count),
  pid: () => text(process.pid),
  env: ({ name }) => text(process.env[name]),
  cwd: () => text(process.cwd()),
  give: ({ result }) => result,
  /** Answers with the very digits that it was sent. */
  digits(_, { id }, line) {
    const result = `{${settings.modern ? '"resultType":"complete",' : ''}"content":[],"structuredContent":{"n":${/"n":(\d+)/.exec(line)[1]}}}`;
    process.stdout.write(`{"jsonrpc":"2.0","id":${id},"result":${result}}\n`);
  },
  async wait({ ms, steps = 1 }, { params }) {
    for (let progress = 1; progress <= steps; progress++) {
      await sleep(ms);
      send({
        method: 'notifications/progress',
        params: { progressToken: params._meta.progressToken, progress, total: steps },
      });
    }
    return text('done');
  },
  async ask({ message }, { id }) {
    const requestedSchema = { type: 'object', properties: { name: { type: 'string' } } };
    send({ id: `ask-${id}`, method: 'elicitation/create', params: { message, requestedSchema } });
    const { action, content } = await new Promise((resolve) => waiting.set(`ask-${id}`, resolve));
    return text(content?.name ?? action);
  },
  grow() {
    tools.grown = () => text('new');
    send({ method: 'notifications/tools/list_changed' });
    return text('grown');
  },
  crash() {
    console.error('out of cheese');
    process.exit(3);
  },
};

function list() {
  const told = settings.file ? JSON.parse(fs.readFileSync(settings.file, 'utf8')) : {};
  return Object.keys(tools).map((name) => ({
    name,
    description: told[name] ?? `Runs ${name}`,
    inputSchema: { type: 'object' },
  }));
}
const capabilities = { tools: { listChanged: true }, ...(settings.prompts && { prompts: {} }) };
const cache = settings.modern && { ttlMs: 0, cacheScope: 'private' };
const handshake = settings.modern
  ? { 'server/discover': () => ({ supportedVersions: ['2026-07-28'], capabilities, ...cache }) }
  : {
      initialize: () => ({
        protocolVersion: '2024-11-05',
        capabilities,
        instructions: settings.instructions,
        serverInfo: { name: 'scripted', version: '1' },
      }),
    };
const methods = {
  ...handshake,
  'tools/list': ({ params }) => ({ ...(settings.pages?.[params?.cursor ?? ''] ?? { tools: list() }), ...cache }),
  'prompts/list': ({ params }) => ({ ...cache, ...settings.prompts[params?.cursor ?? ''] }),
  'tools/call': (request, line) => tools[request.params.name](request.params.arguments, request, line),
};

log(JSON.stringify({ pid: process.pid }));
console.log('A banner on stdout, as careless servers print');
function refuseToGo() {
  process.on('SIGTERM', () => {}).stdout.on('error', () => {});
  setInterval(() => {}, 1000);
}
if (settings.stubborn === true) refuseToGo();
createInterface({ input: process.stdin }).on('line', async (line) => {
  const request = JSON.parse(line);
  const { id, method } = request;
  if (settings.stubborn === 'when called' && method === 'tools/call') refuseToGo();
  log(line);
  if (!method) return waiting.get(id)(request.result);
  if (id === undefined) return;
  try {
    const result = await methods[method](request, line);
    if (result) send({ id, result: { ...(settings.modern && { resultType: 'complete' }), ...result } });
  } catch {
    send({ id, error: { code: -32601, message: `Cannot do ${request.params?.name ?? method}` } });
  }
});
