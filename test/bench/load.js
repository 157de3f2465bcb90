// Many MCP clients calling at once, while the catalog changes under them.
import http from 'node:http';

const MODERN = '2026-07-28';
const ENVELOPE = {
  'io.modelcontextprotocol/protocolVersion': MODERN,
  'io.modelcontextprotocol/clientCapabilities': {},
};

/** A client with a connection of its own, too plain to cost much itself. Gives `call(name, args)`, which gives the text. */
export async function httpClient(url, isModern) {
  const agent = new http.Agent({ keepAlive: true });
  let id = 0;
  const post = (method, params, headers) =>
    new Promise((resolve, reject) => {
      const options = {
        method: 'POST',
        agent,
        headers: { 'content-type': 'application/json', accept: 'application/json', ...headers },
      };
      http
        .request(`${url}/mcp`, options, (response) => {
          let body = '';
          response.on('data', (chunk) => {
            body += chunk;
          });
          response.on('error', reject).on('end', () => resolve({ ...JSON.parse(body), headers: response.headers }));
        })
        .on('error', reject)
        .end(JSON.stringify({ jsonrpc: '2.0', id: ++id, method, params }));
    });
  const opened = isModern ? undefined : await post('initialize', { protocolVersion: '2025-11-25', capabilities: {} });
  return async (name, args) => {
    const headers = opened
      ? { 'mcp-session-id': opened.headers['mcp-session-id'] }
      : { 'mcp-protocol-version': MODERN, 'mcp-method': 'tools/call', 'mcp-name': name };
    const { result } = await post('tools/call', { name, arguments: args, _meta: opened ? {} : ENVELOPE }, headers);
    return result?.content[0].text;
  };
}

/**
 * Makes `calls` calls of `s_echo`, half of the clients in each revision. `change` is run over and over until they end,
 * and `onCall` hears of each. Gives how many did not get their own message back, and how many changes there were.
 */
export async function runLoad(url, { clients, calls, change, onCall }) {
  const callers = await Promise.all(Array.from({ length: clients }, (_, at) => httpClient(url, at % 2 === 0)));
  let [started, lost, changes] = [0, 0, 0];
  async function keepCalling(call) {
    while (started < calls) {
      const message = `call ${++started}`;
      onCall?.(started);
      if ((await call('s_echo', { message }).catch(() => undefined)) !== message) lost++;
    }
  }
  async function keepChanging() {
    while (started < calls) await change(++changes);
  }
  await Promise.all([keepChanging(), ...callers.map(keepCalling)]);
  return { lost, changes };
}

/** A `change` that gives the source `d` another tool, and has the server refresh every source, `s` too. */
export const refreshing = (w, url) => async (number) => {
  w.write('d.json', savedList(number));
  const response = await fetch(`${url}/v1/refresh`, { method: 'POST' });
  if (!response.ok) throw new Error(`The refresh failed: ${await response.text()}`);
  await response.arrayBuffer();
};

export const savedList = (number) => ({
  tools: [{ name: `tool_${number}`, description: 'Comes and goes', inputSchema: { type: 'object' } }],
});
