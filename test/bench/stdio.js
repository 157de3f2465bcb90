// An MCP client with no SDK, so that its own time does not count.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';

export function start({ env }, [command, ...args], ...more) {
  const child = spawn(command, args, { env, stdio: ['pipe', 'pipe', 'ignore', ...more] });
  const closed = once(child, 'close');
  return Object.assign(child, { stop: () => child.kill() && closed });
}

/** One request at a time, on a process's stdio. */
export async function stdioClient(child) {
  let [id, onResult, onEnd] = [0];
  child.on('close', () => onEnd(new Error(`${child.spawnargs.join(' ')} ended.`)));
  const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  createInterface({ input: child.stdout }).on('line', (line) => {
    const message = line.startsWith('{') && JSON.parse(line);
    if (message && !message.method) onResult(message.result);
  });
  const request = (method, params) =>
    new Promise((resolve, reject) => {
      [onResult, onEnd] = [resolve, reject];
      send({ id: ++id, method, params });
    });
  const { instructions } = await request('initialize', {
    protocolVersion: '2025-11-25',
    capabilities: {},
    clientInfo: { name: 'benchmark', version: '1' },
  });
  send({ method: 'notifications/initialized' });
  const call = async (name, args) => (await request('tools/call', { name, arguments: args })).content[0].text;
  return { instructions, request, call };
}
