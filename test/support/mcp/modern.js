// A server made with the official SDK. Run as a file, it speaks only revision 2026-07-28, on stdio.
import { fileURLToPath } from 'node:url';
import { acceptedContent, fromJsonSchema, inputRequired, McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';

const text = (value) => ({ content: [{ type: 'text', text: String(value) }] });
const taking = (properties) => ({ inputSchema: fromJsonSchema({ type: 'object', properties }) });

/** `events` collects what the tools see. */
export function modernServer(events = []) {
  const server = new McpServer({ name: 'modern', version: '1.0.0' });
  server.registerTool('echo', taking({ message: { type: 'string' } }), ({ message }) => text(message));
  server.registerTool('route', taking({ region: { type: 'string', 'x-mcp-header': 'Region' } }), ({ region }) =>
    text(region),
  );
  server.registerTool('greet', taking({}), (_, { mcpReq }) => {
    const answer = acceptedContent(mcpReq.inputResponses, 'who');
    if (mcpReq.inputResponses) return text(answer ? `Hello, ${answer.name}` : 'Hello, stranger');
    const requestedSchema = { type: 'object', properties: { name: { type: 'string' } } };
    return inputRequired({
      inputRequests: { who: inputRequired.elicit({ message: 'Who are you?', requestedSchema }) },
    });
  });
  server.registerTool('hang', taking({}), async (_, { mcpReq }) => {
    await mcpReq.notify({
      method: 'notifications/progress',
      params: { progressToken: mcpReq._meta.progressToken, progress: 1 },
    });
    await new Promise((resolve) => mcpReq.signal.addEventListener('abort', resolve));
    events.push('cancelled');
    return text('too late');
  });
  return server;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) serveStdio(() => modernServer(), { legacy: 'reject' });
