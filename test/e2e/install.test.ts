import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import spawn from 'cross-spawn';
import { expect, onTestFinished, test } from 'vitest';
import { startShop } from '../../samples/shop/server.js';
import { fromRoot, tempDir, workspace } from '../support/cli.ts';

const node = async (args, options) => (await promisify(execFile)(process.execPath, args, options)).stdout;

function npm(cwd, ...args) {
  const offline = ['--offline', '--no-audit', '--no-update-notifier', '--cache', tempDir()];
  const { status, stdout, stderr } = spawn.sync('npm', [...args, ...offline], { cwd, encoding: 'utf8' });
  if (status !== 0) throw new Error(`npm ${args[0]} failed:\n${stderr}`);
  return stdout;
}

/** Packs a copy with no scripts, as `prepare` would build dist again under the other tests. */
function pack() {
  const copy = tempDir();
  const { scripts: _, ...manifest } = JSON.parse(fs.readFileSync(fromRoot('package.json'), 'utf8'));
  fs.writeFileSync(path.join(copy, 'package.json'), JSON.stringify(manifest));
  for (const name of ['bin', 'dist', 'docs']) fs.cpSync(fromRoot(name), path.join(copy, name), { recursive: true });
  return path.join(copy, npm(copy, 'pack', '--silent').trim());
}

test('installed from `npm pack` in another folder, it runs the same job, alone', async () => {
  const shop = await startShop();
  onTestFinished(shop.close);
  const w = workspace();
  const at = (...parts) => path.join(w.dir, ...parts);
  const options = { cwd: w.dir, env: w.env };
  w.write('package.json', { private: true, type: 'module' });
  npm(w.dir, 'install', pack());
  expect(fs.readdirSync(at('node_modules')).filter((name) => !name.startsWith('.'))).toEqual(['toolfold']);
  const installed = () => fs.readdirSync(at('node_modules/toolfold/dist'), { recursive: true });
  const files = installed();
  expect(files).toEqual(expect.arrayContaining(['bom.cdx.json', 'THIRD-PARTY-NOTICES.txt', 'cli.js.map']));

  const bin = at(process.platform === 'win32' ? 'node_modules/toolfold/bin/toolfold.js' : 'node_modules/.bin/toolfold');
  const toolfold = async (command, ...args) => JSON.parse(await node([bin, command, '--json', ...args], options));
  await toolfold('add-api', fromRoot('samples/shop/openapi.yaml'), '--name', 'shop', '--base-url', shop.url);
  await toolfold('add-mcp', 'notes', '--', process.execPath, fromRoot('samples/notes/server.js'));
  expect((await toolfold('mode')).tokens).toBeGreaterThan(0);
  expect(await toolfold('call', 'shop_get_order', 'id=7')).toMatchObject({ ok: true, result: { id: 7 } });
  expect(installed()).toEqual(files);

  fs.copyFileSync(fromRoot('test/library/fixtures/consumer.ts'), at('consumer.ts'));
  w.write('tsconfig.json', {
    compilerOptions: {
      strict: true,
      exactOptionalPropertyTypes: true,
      module: 'nodenext',
      target: 'es2022',
      types: [],
    },
    files: ['consumer.ts'],
  });
  const tsc = fromRoot('node_modules/typescript/bin/tsc');
  expect(await node([tsc], options).catch((error) => error.stdout || error)).toBe('');
  expect(await node(['consumer.js'], options)).toBe('42 shop_refund_order usage\n');
});
