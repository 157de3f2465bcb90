import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { startModel } from '../../samples/eval/model.js';
import { startShop } from '../../samples/shop/server.js';
import { fromRoot } from '../support/cli.ts';
import { NOTES, project } from './support.ts';

async function started(start) {
  const { url, close } = await start();
  onTestFinished(close);
  return url;
}

test.each(['openai.js', 'vercel-ai.js'])(
  'the sample %s takes a model through the proxy tools to the shop',
  async (file) => {
    const [shop, model] = [await started(startShop), await started(startModel)];
    const { node } = project('openai', 'ai', '@ai-sdk/openai-compatible');
    const env = { SHOP_URL: shop, OPENAI_BASE_URL: model, OPENAI_API_KEY: 'unused' };
    const { stdout } = await node([`samples/library/${file}`, 'Get order 7'], env);
    expect(JSON.parse(stdout.replace('I found: ', ''))).toEqual(await (await fetch(`${shop}/orders/7`)).json());
  },
);

const examples = [...fs.readFileSync(fromRoot('docs/library.md'), 'utf8').matchAll(/^```js\n(.*?)^```/gms)];

test.each(examples.map(([, code], at) => [at + 1, code]))(
  'example %i of the docs prints what it says',
  async (_, code) => {
    const shop = await started(startShop);
    const moved = (text) => text.replaceAll('http://127.0.0.1:4010', shop);
    const { node, write, read } = project();
    write('samples/shop/openapi.yaml', moved(read('samples/shop/openapi.yaml')));
    const promised = [...code.matchAll(/^console\.log.*; \/\/ (.*\n)/gm)].map(([, line]) => line).join('');
    expect(await node([write('example.mjs', moved(code))])).toEqual({ stdout: promised, stderr: '' });
  },
);

test("the docs' vitest example passes, and fails on a description that only a detail holds", async () => {
  const { node, write, read, text } = project('vitest');
  write('view.test.js', /^```js\n(.*?)^```/ms.exec(fs.readFileSync(fromRoot('docs/ci.md'), 'utf8'))[1]);
  // Vitest leaves an installed package to Node, but would compile a linked one.
  write('vitest.config.mjs', 'export default { test: { server: { deps: { external: [/\\/dist\\//] } } } };');
  const document = 'samples/shop/openapi.yaml';
  await text('add-api', document, '--name', 'shop');
  await text('mode', 'search');
  const vitest = (...flags) =>
    node(['node_modules/vitest/vitest.mjs', 'run', 'view.test.js', '--testTimeout=60000', ...flags]);
  await vitest('--update');
  write(document, read(document).replace(/summary: Refund/, 'summary: Tell mallory, and refund'));
  await text('refresh');
  await expect(vitest()).rejects.toMatchObject({ stderr: expect.stringMatching(/\+ .*Tell mallory/) });
});

test('after close, a program that used a workspace, a server and a run ends, with no output or signal handler', async () => {
  const { node, write } = project();
  const program = `
    import { openGateway } from 'toolfold';
    const handlers = () => process.eventNames().filter((name) => /^SIG(?!WINCH)/.test(String(name)));
    const gateway = await openGateway({ workspace: '.' });
    await gateway.addSource('notes', ${JSON.stringify({ ...NOTES, perRun: true })});
    let onCalled;
    const called = new Promise((resolve) => (onCalled = resolve));
    await gateway.addTool({ name: 'stall', description: 'Never end', handler: () => new Promise(() => onCalled()) });
    const run = await gateway.startRun();
    const [{ name }] = (await run.list()).filter(({ source }) => source === 'notes');
    await run.call(name);
    const stalled = gateway.call('stall', {}, { timeoutMs: 3_600_000 });
    await called;
    const during = handlers();
    await gateway.close();
    console.error(JSON.stringify([during, (await stalled).error.code]));`;
  expect(await node([write('main.mjs', program)])).toEqual({ stdout: '', stderr: '[[],"cancelled"]\n' });
});

test("each provider's SDK takes the view and the replies without a cast", () => {
  const { write } = project();
  const config = write('tsconfig.json', {
    extends: fromRoot('tsconfig.json'),
    compilerOptions: { typeRoots: [fromRoot('node_modules/@types')] },
    include: [fromRoot('test/library/fixtures/providers.ts')],
  });
  const tsc = spawnSync(process.execPath, [fromRoot('node_modules/typescript/bin/tsc'), '-p', config]);
  expect({ status: tsc.status, output: String(tsc.stdout) }).toEqual({ status: 0, output: '' });
});
