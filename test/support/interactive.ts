import fs from 'node:fs';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { startShop } from '../../samples/shop/server.js';
import { fromRoot, tempDir, workspace } from './cli.ts';
import { openTerminal } from './terminal.js';

/** A terminal that is closed when the test ends. */
export function terminalIn(place, args, size) {
  const terminal = openTerminal(place, args, size);
  onTestFinished(() => terminal.close());
  return terminal;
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
