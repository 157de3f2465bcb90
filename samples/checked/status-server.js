// A small MCP server on stdio. The workspace pins it: change the description, and the tool is held back.
import { createInterface } from 'node:readline';

const tool = {
  name: 'get_outages',
  description: 'Show which services are down right now',
  inputSchema: { type: 'object' },
  annotations: { readOnlyHint: true },
};
const RESULTS = {
  initialize: {
    protocolVersion: '2025-11-25',
    capabilities: { tools: {} },
    serverInfo: { name: 'status', version: '1' },
  },
  'tools/list': { tools: [tool] },
  'tools/call': { content: [{ type: 'text', text: 'Email is delayed.' }] },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method } = JSON.parse(line);
  const answer = RESULTS[method] ? { result: RESULTS[method] } : { error: { code: -32601, message: 'No such method' } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
}
