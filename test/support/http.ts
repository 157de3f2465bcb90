import http from 'node:http';
import { onTestFinished } from 'vitest';

/**
 * A loopback server that records requests, and stops when the test ends.
 * `reply(request, response)` gives `[status, body, headers]`, or nothing if it answers by itself.
 */
export async function loopback(reply = () => [200, {}]) {
  const requests = [];
  const server = http.createServer(async (incoming, response) => {
    const bytes = Buffer.concat(await incoming.toArray().catch(() => []));
    const { method, url, headers } = incoming;
    const request = { method, url, headers, bytes, body: bytes.toString(), number: requests.length + 1 };
    requests.push(request);
    const answer = await reply(request, response);
    if (!Array.isArray(answer)) return;
    const [status, body = '', replyHeaders] = answer;
    response.writeHead(status, { 'content-type': 'application/json', ...replyHeaders });
    response.end(typeof body === 'string' || body instanceof Uint8Array ? body : JSON.stringify(body));
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const close = () => {
    server.closeAllConnections();
    return new Promise((resolve) => server.close(() => resolve()));
  };
  onTestFinished(close);
  return { url: `http://127.0.0.1:${server.address().port}`, requests, close };
}
