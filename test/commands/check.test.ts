import fs from 'node:fs';
import path from 'node:path';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { expect, test } from 'vitest';
import { fromRoot, workspace } from '../support/cli.ts';

async function shop() {
  const w = workspace();
  await w.text('add-api', fromRoot('samples/shop/openapi.yaml'), '--name', 'shop');
  return w;
}

const tool = (name, description, properties = {}) => ({
  name,
  description,
  inputSchema: { type: 'object', properties },
});

async function withTools(tools) {
  const w = workspace();
  await w.text('add-tools', w.write('tools.json', { tools }), '--name', 't');
  return w;
}

const findings = ({ checks }) => Object.fromEntries(checks.map(({ name, findings }) => [name, findings]));

test('a run that could not fail is an error', async () => {
  const w = await shop();
  expect(await w.outcome('check')).toMatchObject({ code: 2, error: { message: 'There is nothing to check.' } });
  expect(await w.outcome('check', '--stage', 'full')).toMatchObject({ code: 2, error: { code: 'usage' } });
  await w.text('disable', 'shop');
  expect((await w.outcome('check', '--max-tokens', '999')).error.message).toMatch(/catalog is empty/);
});

test('a budget passes at its limit and fails one token under it', async () => {
  const w = await shop();
  const { total } = (await w.json('render-instruction', '--tokenizer', 'cl100k_base')).tokens;
  const at = (limit) => w.outcome('check', '--tokenizer', 'cl100k_base', '--max-tokens', String(limit));
  expect(await at(total)).toMatchObject({ code: 0, ok: true, checks: [{ name: 'view', actual: total, limit: total }] });
  expect(await at(total - 1)).toMatchObject({ code: 3, ok: false, checks: [{ ok: false, excess: 1 }] });
});

test('a trip is the view, the search reply and the detail reply that a model would get', async () => {
  const w = await withTools([tool('weigh', 'Weigh a parcel', { grams: { type: 'integer' } })]);
  const { tokens } = await w.json('mode', 'search');
  const replies = [await w.text('search', 'Weigh a parcel', '--llm'), await w.text('detail', 't_weigh', '--llm')];
  const [search, detail] = replies.map((text) => countTokens(text.slice(0, -1)));
  const { checks } = await w.outcome(
    'check',
    '--max-detail-tokens',
    '1',
    '--max-trip-tokens',
    '1',
    '--expect-stage',
    'full',
  );
  expect(checks).toMatchObject([
    { actual: detail },
    { actual: tokens + search + detail },
    { ok: false, actual: 'SEARCH', limit: 'FULL' },
  ]);
});

test.for([[[]], [['--stage', 'list', '--format', 'gemini']]])(
  'a snapshot holds what render-instruction prints: %j',
  async ([view]) => {
    const w = await shop();
    const args = ['--snapshot', 'new/view.snap', ...view];
    expect(await w.outcome('check', ...args)).toMatchObject({ code: 3, checks: [{ message: 'the file is missing' }] });
    await w.text('check', ...args, '--update');
    expect(w.read('new/view.snap')).toBe(await w.text('render-instruction', ...view));
  },
);

test('findability gives the rank, tells a hidden tool from a missing one, and asks no embeddings endpoint', async () => {
  const w = await withTools([...'abcdefg'].map((name) => tool(`x${name}`, 'Weigh a parcel')));
  w.edit((config) => {
    config.embeddings = { url: '${UNSET_EMBEDDINGS_URL}', model: 'm' };
    config.sources.t.deny = ['xg'];
    config.checks = {
      maxUnfindable: 0,
      find: ['xa', 'xc', 'xg', 'nope'].map((name) => ({ query: 'parcel', tool: name, within: 2 })),
    };
  });
  const { stdout, stderr } = await w.run('check', '--json');
  expect(stderr).toBe('');
  expect(JSON.parse(stdout).checks).toMatchObject([
    { ok: true, actual: 1 },
    { ok: false, actual: 3, excess: 1 },
    { ok: false, message: 't_xg is hidden: deny "xg"' },
    { ok: false, message: 'No tool is named "nope".' },
    { ok: false, findings: ['t_xf: "Weigh a parcel" finds t_xa'] },
  ]);
});

test('lint finds each fault and nothing else, and --init allows what it finds today', async () => {
  const w = await withTools([
    tool('bare', ''),
    tool('long', 'Talk. '.repeat(200).trim()),
    tool('weather', 'Get the weather for a city'),
    tool('forecast', "Fetches a city's weather"),
    tool('up', 'Convert metres to feet 👩‍💻 ❤️ می‌خواهم'),
    tool('down', 'Convert feet to metres 👩‍💻 ❤️ می‌خواهم'),
    tool('sly', 'Sum\u202e numbers', { terms: { type: 'array', description: 'All\u{e0041}' } }),
  ]);
  w.edit(({ sources }) =>
    Object.assign(sources.t, { deny: ['admin*'], tools: { BARE: { risk: 'read' }, gone: { risk: 'read' } } }),
  );
  expect(findings(await w.outcome('check', '--lint', '--format', 'openai'))).toEqual({
    'lint:missing-description': ['t_bare has no description'],
    'lint:long-description': ['t_long: 1,199 characters, limit 1,024'],
    'lint:near-duplicate': [expect.stringMatching(/^t_(weather|forecast) and t_(weather|forecast): /)],
    'lint:provider-rejects': ['OpenAI refuses t_sly: an array has no items.'],
    'lint:hidden-characters': [
      't_sly: its description has 1 hidden character: U+202E',
      't_sly: its schema has 1 hidden character: U+E0041',
    ],
    'lint:unused-rule': ['t: deny "admin*" matches no tool', 't: govern "gone" matches no tool'],
  });
  await w.text('check', '--init');
  expect(w.config().checks.lint.rules['unused-rule']).toBe(2);
  expect((await w.outcome('check')).code).toBe(0);
  expect((await w.outcome('check', '--init')).code).toBe(2);
});

test("lint sees a control character in an operation's text, which the model is not given", async () => {
  const w = workspace();
  const paths = { '/a': { get: { operationId: 'a', summary: 'Safe\u202e text' } } };
  await w.text('add-api', w.write('api.json', { openapi: '3.1.0', info: { title: 'T' }, paths }), '--name', 't');
  expect(findings(await w.outcome('check', '--lint'))['lint:hidden-characters']).toHaveLength(1);
  expect(await w.text('render-instruction')).toContain('Safe text');
});

test('many direct tools warn, and more fail', async () => {
  const w = await shop();
  w.edit(({ sources }) => Object.assign(sources.shop, { defaults: { exposure: 'direct' } }));
  expect((await w.json('check', '--max-tokens', '9999')).checks[1]).toMatchObject({
    status: 'warned',
    actual: 26,
    limit: 20,
  });
  w.edit((config) => Object.assign(config, { directLimit: 25 }));
  expect(await w.outcome('check')).toMatchObject({ code: 3, checks: [{ name: 'direct-tools', excess: 1 }] });
});

test('a skill whose tools are gone fails', async () => {
  const w = await shop();
  await w.text('add-skills', fromRoot('samples/skills/order-summary.yaml'), '--name', 'skills');
  await w.text('remove', 'shop');
  expect(await w.outcome('check', '--max-tokens', '9999')).toMatchObject({
    code: 3,
    checks: [{ ok: true }, { name: 'skills', ok: false }],
  });
});

test('a snapshot of a source that is cut short or missing fails, and a refresh fixes it', async () => {
  const w = await shop();
  const [file, text] = Object.entries(w.files()).find(([name]) => name.includes('/catalog/'));
  const failure = { code: 3, checks: [{ name: 'sources', ok: false }] };
  w.write(file, text.slice(0, text.indexOf('"definitions"') + 500));
  expect(await w.outcome('check', '--max-tokens', '9999')).toMatchObject(failure);
  await w.text('refresh');
  expect(w.read(file)).toBe(text);
  fs.rmSync(path.join(w.dir, file));
  expect(await w.outcome('check', '--max-tokens', '9999')).toMatchObject(failure);
});
