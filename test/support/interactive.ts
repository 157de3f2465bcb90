import fs from 'node:fs';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { startShop } from '../../samples/shop/server.js';
import { BIN, fromRoot, tempDir, workspace } from './cli.ts';
import { startInProcess } from './in-process.ts';
import { openTerminal } from './terminal.js';

/** A terminal that is closed when the test ends. */
export function terminalIn(place, args, size, start) {
  const terminal = openTerminal(place, args, size, start);
  onTestFinished(() => terminal.close());
  return terminal;
}

/** Runs a terminal's command in this process, as `workspace` does, for a test of what is on the screen. */
export function inProcess(args, settings, size, onRawMode) {
  const command = startInProcess(BIN, args, settings);
  const resize = (size) => {
    for (const stream of [command.stdout, command.stderr]) Object.assign(stream, { isTTY: true }, size).emit('resize');
  };
  resize(size);
  Object.assign(command.stdin, { isTTY: true, setRawMode: onRawMode });
  return { ...command, resize };
}

/** Gives each test its own copy of a workspace with the sample shop (26 tools) and notes (6), which is made once. */
export function useSamples() {
  let shop;
  let files;
  beforeAll(async () => {
    shop = await startShop();
  });
  afterAll(() => shop.close());

  return async (env = {}) => {
    const place = workspace(env, tempDir());
    if (files) for (const [name, text] of Object.entries(files)) place.write(name, text);
    else {
      place.write('notes.mjs', fs.readFileSync(fromRoot('samples/notes/server.js')));
      await place.text('add-api', fromRoot('samples/shop/openapi.yaml'), '--name', 'shop', '--base-url', shop.url);
      await place.text('add-mcp', 'notes', '--', process.execPath, 'notes.mjs');
      files = Object.fromEntries(
        Object.entries(place.files()).filter(([name]) => !name.startsWith('.toolfold/cache/')),
      );
    }
    return place;
  };
}
