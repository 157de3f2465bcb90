import fs from 'node:fs';
import path from 'node:path';
import { inject } from 'vitest';
import { fromRoot, tempDir } from '../cli.ts';

/** The command line of an official server: `everything`, `filesystem` or `memory`. */
export const official = (name, ...args) => [
  process.execPath,
  fromRoot(`node_modules/@modelcontextprotocol/server-${name}/dist/index.js`),
  ...args,
];

/** The command lines of the servers that bundle-servers.js builds. */
export const [MODERN, UPSTREAM] = ['modern', 'upstream'].map((name) => [
  process.execPath,
  path.join(inject('servers'), `${name}.mjs`),
]);

/** The command line of scripted.js, with the ways to see what its processes received and which of them still run. */
export function scripted(settings = {}) {
  const log = path.join(tempDir(), 'log');
  const lines = () =>
    fs.existsSync(log)
      ? fs
          .readFileSync(log, 'utf8')
          .split('\n')
          .filter(Boolean)
          .map((line) => JSON.parse(line))
      : [];
  const pids = () => lines().flatMap(({ pid }) => pid ?? []);
  return {
    command: [process.execPath, fromRoot('test/support/mcp/scripted.js'), JSON.stringify({ ...settings, log })],
    received: (method) => lines().filter((message) => message.method === method),
    pids,
    running: () => pids().filter(isRunning),
  };
}

export function isRunning(pid) {
  try {
    process.kill(pid, 0);
    // An orphan that has ended stays listed until something reaps it, which in a container can be never.
    if (process.platform === 'linux') return !/\) Z/.test(fs.readFileSync(`/proc/${pid}/stat`, 'utf8'));
    return true;
  } catch {
    return false;
  }
}
