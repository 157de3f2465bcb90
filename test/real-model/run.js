// Has a real model do tasks, through the server at the URL that is given. See .ci/real-model.
// It fails if the wire does. The success rate is printed, and is the model's more than toolfold's.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { startShop } from '../../samples/shop/server.js';
import { fromRoot, workspace } from '../bench/workspaces.js';
import { addShop, TASK } from './shop.js';

const [url, flag] = process.argv.slice(2);
const fixture = (name) => fromRoot('test/real-model/fixtures', name);
for (let tries = 0; !(await fetch(`${url}/health`).catch(() => undefined))?.ok; tries++) {
  assert.ok(tries < 120, 'The server did not start.');
  await sleep(1000);
}

const [w, shop] = [workspace(), await startShop()];
await w.run(...addShop(fromRoot('samples/shop/openapi.yaml'), shop.url));
const useApi = (kind) => {
  const provider = {
    kind,
    model: 'local',
    url: kind === 'anthropic' ? url : `${url}/v1`,
    maxOutputTokens: 150,
    options: { temperature: 0 },
  };
  return w.run(
    'config',
    'set',
    'models.default',
    JSON.stringify({ providers: [provider], policy: { timeoutMs: 600_000 } }),
  );
};
/** Running out of steps is the model's failure, and not the wire's. */
const ask = (...flags) => w.json('ask', TASK, '--max-steps', '4', ...flags).catch(({ stdout }) => JSON.parse(stdout));

for (const kind of ['anthropic', 'openai-responses', 'openai']) {
  await useApi(kind);
  const { stop, turns, steps, answer, error } = await ask(
    '--flat',
    ...(kind === 'openai' ? ['--record', 'ask.jsonl'] : []),
  );
  assert.ok(stop && steps.length > 0, `${kind}: ${error?.message ?? 'the model called no tool'}`);
  console.log(`${kind}: ${turns} turns, ${steps.length} calls, ended by ${stop}: ${JSON.stringify(answer)}`);
}

const stages = ['--stage', 'flat,full,search', '--max-steps', '5'];
console.log(await w.run('eval', fixture('tasks.yaml'), ...stages, '--live', '--record', 'eval.json'));
for (const name of flag === '--record' ? ['ask.jsonl', 'eval.json'] : [])
  fs.writeFileSync(
    fixture(name),
    fs.readFileSync(`${w.dir}/${name}`, 'utf8').replaceAll(shop.url, 'http://127.0.0.1:4010'),
  );
await shop.close();
