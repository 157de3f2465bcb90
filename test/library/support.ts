import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { onTestFinished } from 'vitest';
import { openGateway } from '../../src/index.ts';
import { fromRoot, workspace } from '../support/cli.ts';

export const SHOP = { kind: 'openapi', location: fromRoot('samples/shop/openapi.yaml') };
export const NOTES = { kind: 'mcp', command: process.execPath, args: [fromRoot('samples/notes/server.js')] };

export const ECHO = {
  name: 'echo',
  description: 'Give the text back',
  risk: 'read',
  inputSchema: { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] },
  handler: ({ text }) => text,
};

export async function open(options) {
  const gateway = await openGateway({ env: {}, onWarning: () => undefined, ...options });
  onTestFinished(gateway.close);
  return gateway;
}

export const namesIn = async (catalog) => (await catalog.view()).tools.map(({ name }) => name);

/** A folder with the samples, where programs can import the built library and these packages. */
export function project(...packages) {
  const w = workspace();
  fs.cpSync(fromRoot('samples'), path.join(w.dir, 'samples'), {
    recursive: true,
    filter: (file) => path.basename(file) !== 'node_modules',
  });
  for (const name of ['toolfold', ...packages]) {
    const link = path.join(w.dir, 'node_modules', name);
    fs.mkdirSync(path.dirname(link), { recursive: true });
    fs.symlinkSync(name === 'toolfold' ? fromRoot() : fromRoot('node_modules', name), link, 'junction');
  }
  const node = (args, env) => promisify(execFile)(process.execPath, args, { cwd: w.dir, env: { ...w.env, ...env } });
  return { ...w, node };
}
