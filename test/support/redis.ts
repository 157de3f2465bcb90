import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import { createInterface } from 'node:readline';
import { createClient } from '@redis/client';
import { onTestFinished } from 'vitest';
import { tempDir, workspace } from './cli.ts';

export const hasRedis = spawnSync('redis-server', ['--version']).status === 0;
if (!hasRedis) console.warn('The tests of replicas are skipped. Install redis-server to run them, as .ci/run does.');

export const PASSWORD = 'p@ss/word-41';

/** A redis-server of the test's own, on loopback. It keeps its data through `stop` only after a SAVE. */
export async function redisServer() {
  const probe = net.createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  const url = `redis://:${encodeURIComponent(PASSWORD)}@127.0.0.1:${port}`;
  const cwd = tempDir();
  let child;

  async function start() {
    const settings = ['--port', `${port}`, '--bind', '127.0.0.1', '--save', '', '--requirepass', PASSWORD];
    child = spawn('redis-server', settings, { cwd });
    for await (const line of createInterface({ input: child.stdout })) if (line.includes('Ready to accept')) return;
    throw new Error('redis-server did not start.');
  }
  async function stop() {
    if (child.kill('SIGKILL')) await once(child, 'exit');
  }
  async function send(...command) {
    const client = await createClient({ url }).connect();
    return client.sendCommand(command).finally(() => client.destroy());
  }
  await start();
  onTestFinished(stop);
  return { url, port, start, stop, send, signal: (name) => child.kill(name) };
}

/** Another folder with what would be committed of a workspace. */
export function cloneOf(w, env = {}) {
  const clone = workspace(env);
  fs.cpSync(w.dir, clone.dir, { recursive: true, filter: (file) => !/[\\/](state|cache)$/.test(file) });
  return clone;
}
