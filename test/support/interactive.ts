import fs from 'node:fs';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { startShop } from '../../samples/shop/server.js';
import { BIN, fromRoot, madeOnce, workspace } from './cli.ts';
import { startInProcess } from './in-process.ts';
import { openTerminal } from './terminal.js';

function startOnStreams(args, settings, size, onRawMode) {
  const command = startInProcess(BIN, args, settings);
  const resize = (size) => {
    for (const stream of [command.stdout, command.stderr]) Object.assign(stream, { isTTY: true }, size).emit('resize');
  };
  resize(size);
  Object.assign(command.stdin, { isTTY: true, setRawMode: onRawMode });
  return { ...command, resize };
}

function closedAtEnd(terminal) {
  onTestFinished(() => terminal.close());
  return terminal;
}

/** A terminal that is closed when the test ends. Its command runs in this process, as those of `workspace` do. */
export const terminalIn = (place, args, size) => closedAtEnd(openTerminal(place, args, size, startOnStreams));

/** The same with a real process, for how a command starts and ends, and for the programs that it starts. */
export const spawnedTerminalIn = (place, args, size) => closedAtEnd(openTerminal(place, args, size));

/** Gives each test its own copy of a workspace with the sample shop (26 tools) and notes (6), which is made once. */
export function useSamples() {
  let shop;
  beforeAll(async () => {
    shop = await startShop();
  });
  afterAll(() => shop.close());

  return madeOnce(async () => {
    const place = workspace();
    place.write('notes.mjs', fs.readFileSync(fromRoot('samples/notes/server.js')));
    await place.text('add-api', fromRoot('samples/shop/openapi.yaml'), '--name', 'shop', '--base-url', shop.url);
    await place.text('add-mcp', 'notes', '--', process.execPath, 'notes.mjs');
    return place;
  });
}
