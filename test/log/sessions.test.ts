import fs from 'node:fs';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { expect, onTestFinished, test, vi } from 'vitest';
import { open } from '../library/support.ts';
import { workspace } from '../support/cli.ts';
import { connect, rawClient, WAYS } from '../support/mcp/clients.ts';
import { official, scripted } from '../support/mcp/servers.ts';
import { groupOf, modelServer, setModels } from '../support/models.ts';
import { serveHttp } from '../support/serve.ts';
import { callOf, depot, ISSUED, KEY, played, sessionFiles, storedText } from '../support/sessions.ts';

const STEPS = [
  ['search_apis', { query: 'crates' }],
  ['search_apis', { words: 'crates' }],
  ['get_api_detail', { api_name: 'api_boxes' }],
  ['api_crates', {}],
  ['call_api', { api_name: 'api_crate', api_args: { Id: 7 }, select: 'nme' }],
];

/** A step is written just after its reply. */
const sessionWith = (w, count, ...flags) =>
  vi.waitFor(async () => {
    const session = await w.json('trace', '--session', 'last', ...flags);
    expect(session.steps).toHaveLength(count);
    return session;
  }, 10_000);

test('the reply of a client that prefers structured content is that, in its session, a preview and a replay', async () => {
  const w = workspace();
  await w.text('add-mcp', 'fs', '--', ...official('filesystem', w.dir));
  await w.text('mode', 'full');
  w.write('a.txt', 'one\n"two"');
  const file = path.join(w.dir, 'a.txt');
  const client = await connect(w, { sdk: '2.x', over: 'stdio', name: 'claude-code' });
  const read = JSON.stringify((await client.result('fs_read_text_file', { path: file })).structuredContent);
  expect((await sessionWith(w, 1)).steps[0].reply).toBe(read);
  expect((await w.text('call', 'fs_read_text_file', `path=${file}`, '--llm', '--client', 'codex')).trim()).toBe(read);
  await w.text('trace', '--session', 'last', '--save', 's.jsonl');
  expect(await w.text('check', '--session', 's.jsonl')).toContain('1 passed');
});

test.each(WAYS)('a session of a $sdk client on $over holds its view and every step as it was', async (way) => {
  const w = await depot();
  const client = await connect(w, { ...way, name: 'agent', isSpawned: true });
  const [tools, replies] = [await client.tools(), []];
  for (const step of STEPS) replies.push(await client.result(...step));

  const { view, steps, tokens, ...session } = await sessionWith(w, STEPS.length);
  expect([session.client, session.errors, view.instruction]).toEqual(['agent', 3, client.instruction]);
  expect(view.tools).toMatchObject(tools);
  expect(steps.map((step) => [step.tool, step.arguments])).toEqual(STEPS);
  expect(steps.map(({ reply, isError }) => [reply, isError])).toEqual(
    replies.map(({ content, isError = false }) => [content[0].text, isError]),
  );
  expect(tokens.view).toBe((await w.json('render-instruction')).tokens.total);
  expect(steps.at(-1)).toMatchObject({
    total: tokens.total,
    warning: expect.stringContaining('nme'),
    calls: [{ tool: 'api_crate', select: 'nme' }],
    requests: [{ method: 'GET', url: `${w.url}/crates/7`, status: 200 }],
  });
  expect(await w.text('trace')).toMatch(/api_crate\twarning/);
});

test('connections are kept apart, with their direct and nameless calls, and a person makes no session', async () => {
  const w = await depot();
  await w.text('govern', 'api_crate', '--exposure', 'direct');
  await w.text('call', 'api_crates');
  const raw = rawClient(`${(await serveHttp(w)).url}/mcp`);
  const [one, two] = [await raw.open(), await raw.open()];
  await raw.legacy('tools/call', { name: 'api_crate', arguments: { id: 1 } }, one);
  await raw.legacy('tools/call', { name: 'api_crate', arguments: 'id=2' }, two);
  await raw.legacy('tools/call', { arguments: { id: 3 } }, two);
  const { steps } = await sessionWith(w, 2);
  expect(steps.map((step) => [step.tool, step.arguments, step.isError])).toEqual([
    ['api_crate', 'id=2', true],
    ['', { id: 3 }, true],
  ]);
  const { sessions } = await w.json('trace', '--sessions');
  expect(sessions.map(({ steps, errors }) => [steps, errors])).toEqual([
    [2, 2],
    [1, 0],
  ]);
  expect(await w.text('trace', '--session', sessions[1].id.slice(0, 6), '1')).toMatch(
    /Input.*\napi_crate \{"id":1\}\n\nUpstream.*\nGET \S+\/crates\/1 → 200\n\nReply.*\n.*Crate 1/,
  );
  expect((await w.run('trace', '--session', 'last', '3')).code).toBe(2);
  expect((await w.run('trace', '--session', 'zz')).code).toBe(2);
});

test('at FULL, a server’s own tools are steps too, with a mention of an image', async () => {
  const w = workspace();
  await w.text('add-mcp', 's', '--', ...scripted().command);
  await w.text('govern', 's', '--defaults', '--exposure', 'direct');
  await w.text('mode', 'full');
  const client = await connect(w, { sdk: '2.x' });
  const image = { type: 'image', mimeType: 'image/gif', data: 'R0lGODlhAQABAAAAACwAAAAAAQABAAACAkQBADs=' };
  const texts = [
    await client.text('s_echo', { message: 'hi' }),
    await client.text('s_give', { result: { content: [image] } }),
  ];
  const { steps } = await sessionWith(w, 2);
  expect(steps.map(({ reply }) => reply)).toEqual(texts);
  expect(steps[1].attachments).toEqual([expect.stringContaining('image/gif')]);
  expect(await w.json('trace', '--session', 'last', '--save', 'task.jsonl')).toMatchObject({ steps: 2, changed: [] });
});

test('ask, the REPL, the library, the HTTP API and a shell agent each make a session', async () => {
  const w = await depot();
  const last = async (count) => {
    const { client, steps } = await sessionWith(w, count);
    return [client, ...steps.map(({ tool, isError }) => `${tool} ${isError}`)];
  };
  const model = await modelServer('openai', { calls: [STEPS[0]] }, { calls: [['call_api', '{"api']] }, { text: 'No.' });
  setModels(w, { default: groupOf(model.provider) });
  await w.text('ask', 'How many crates?');
  expect(await last(2)).toEqual(['ask', 'search_apis false', 'call_api true']);

  await played(w, STEPS[2]);
  expect(await last(1)).toEqual(['repl', 'get_api_detail true']);

  const gateway = await open({ workspace: w.dir });
  await gateway.reply({ name: 'search_apis', arguments: '{"query": "crates"}' });
  await gateway.close();
  expect(await last(1)).toEqual(['library', 'search_apis false']);

  await w.text('search', 'crates', '--agent');
  const { stderr } = await w.run('call', 'api_crate', '--id=7', '--agent');
  const stdout = await w.text('call', 'api_crate', 'id=7', '--agent');
  expect(await last(3)).toEqual(['shell', 'toolfold search false', 'toolfold call true', 'toolfold call false']);
  expect((await sessionWith(w, 3)).steps.slice(1).map(({ reply }) => `${reply}\n`)).toEqual([stderr, stdout]);

  const { request } = await serveHttp(w);
  for (const [name, args] of STEPS.slice(0, 2))
    await request('POST /v1/reply', { name, arguments: args }, { 'user-agent': 'bot/1 (x)' });
  expect(await last(2)).toEqual(['bot/1', 'search_apis false', 'search_apis true']);
});

test('only the owner can read a session, and it holds no credential: ours, the model’s or an issued one', async () => {
  const w = await depot();
  await played(
    w,
    ['search_apis', { query: `crates ${KEY}` }],
    callOf('api_login', { password: 'hunter2-hunter2' }),
    callOf('api_crate', { id: ISSUED }),
    callOf('api_crate', { id: 'keys' }),
  );
  expect(w.requests.at(-2).url).toContain(ISSUED);
  expect((await sessionWith(w, 4)).steps.map(({ lacksAnswers }) => lacksAnswers)).toEqual([
    undefined,
    undefined,
    undefined,
    true,
  ]);
  const text = storedText(w);
  expect(text).toContain('api_login');
  for (const secret of [KEY, 'hunter2', ISSUED]) expect(text).not.toContain(secret);
  const [file] = sessionFiles(w);
  if (process.platform !== 'win32')
    expect([file, path.dirname(file)].map((each) => fs.statSync(each).mode & 0o777)).toEqual([0o600, 0o700]);
});

test('a source that keeps its arguments out of the log keeps its text out of sessions', async () => {
  const w = await depot();
  await w.text('config', 'set', 'sources.api.logArguments', 'false');
  await played(
    w,
    callOf('api_crate', { id: 'patient-1' }, { select: "patient_2 || 'patient-3'" }),
    callOf('api_crat', { id: 'patient-4' }),
    ['api_crate', { id: 'patient-5' }],
    ['call_api', { api_name: 'api_crate', id: 'patient-6' }],
    callOf('api_crates'),
  );
  await w.run('call', 'api_crate', 'id=patient-7', '--agent');
  await w.run('call', 'api_crate', '--id=patient-8', '--agent');
  expect(storedText(w)).not.toMatch(/patient|Crate 1/);
  expect((await w.json('trace', '--sessions')).sessions.map(({ steps }) => steps)).toEqual([2, 5]);
  expect((await w.run('trace', '--session', 'last', '--save', 'task.jsonl')).code).toBe(2);
});

test('the setting turns sessions off, and tenants have none until it is set', async () => {
  const w = await depot();
  await w.text('config', 'set', 'sessions', 'false');
  await played(w, STEPS[0]);
  await w.text('config', 'unset', 'sessions');
  const { key } = await w.json('tenant', 'add', 'red', '--source', '*');
  const asTenant = async () => {
    const { as, child } = await serveHttp(w);
    expect((await as(key)('POST /v1/reply', { name: 'search_apis', arguments: { query: 'crates' } })).status).toBe(200);
    child.kill();
    await child.exited;
  };
  await asTenant();
  expect(sessionFiles(w)).toEqual([]);
  expect(await w.text('trace', '--sessions')).toContain('config set sessions true');

  await w.text('config', 'set', 'sessions', 'true');
  await asTenant();
  expect((await w.json('trace', '--sessions')).sessions).toEqual([]);
  expect((await sessionWith(w, 1, '--tenant', 'red')).tenant).toBe('red');
});

test('a session of another profile is said to be that, and not to be missing', async () => {
  const w = await depot();
  w.edit((config) => Object.assign(config, { profiles: { red: {}, blue: {} } }));
  await w.text('search', 'red crates', '--agent', '--profile', 'red');
  const { id } = await sessionWith(w, 1);
  const { stderr } = await w.run('trace', '--session', id, '--profile', 'blue');
  expect(stderr).toMatch(/another profile.*--profile red/s);
});

test("a shell agent's step is shown as a line that a shell reads the same", async () => {
  const w = await depot();
  await w.text('search', 'red | blue crates', '--agent');
  await sessionWith(w, 1);
  expect(await w.text('trace', '--session', 'last', '1')).toContain("toolfold search 'red | blue crates' --agent");
});

test('a step is deleted after 24 hours, also from a session that goes on', async () => {
  const w = await depot();
  const gateway = await open({ workspace: w.dir });
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() - 25 * 3_600_000 });
  onTestFinished(() => vi.useRealTimers());
  await gateway.reply({ name: 'search_apis', arguments: { query: 'quince' } });
  await vi.waitFor(() => expect(storedText(w)).toContain('quince'));
  vi.setSystemTime(Date.now() + 2 * 3_600_000);
  await gateway.reply({ name: 'search_apis', arguments: { query: 'medlar' } });
  await vi.waitFor(() => expect(storedText(w)).toMatch(/quince.*medlar/s));
  vi.useRealTimers();
  await gateway.reply({ name: 'search_apis', arguments: { query: 'damson' } });
  await gateway.close();
  expect(storedText(w)).not.toContain('quince');
  expect(await sessionWith(w, 2)).toMatchObject({ isPartial: true, view: { tools: { length: 3 } } });
});

test('sessions stay within their room, and the oldest steps go first', async () => {
  const w = await depot();
  const maxBytes = 200_000;
  w.edit((config) => Object.assign(config, { sessions: { maxBytes } }));
  await played(w, ['search_apis', { query: 'quince' }]);
  const gateway = await open({ workspace: w.dir, env: { KEY } });
  for (let number = 1; number <= 60; number++) {
    const [name, args] = callOf('api_crates', { region: `r${number}-` });
    await gateway.reply({ name, arguments: args });
    expect(Buffer.byteLength(storedText(w))).toBeLessThanOrEqual(maxBytes);
  }
  await gateway.close();
  const text = storedText(w);
  expect(text.length).toBeGreaterThan(maxBytes / 2);
  expect(['quince', 'r1-', 'r59-', 'r60-'].map((word) => text.includes(word))).toEqual([false, false, true, true]);
});

test('a session that cannot be written fails no call, and warns once', async () => {
  const w = await depot();
  w.write('.toolfold/state/sessions', 'in the way');
  const { code, stdout, stderr } = await played(w, callOf('api_crate', { id: 1 }), callOf('api_crate', { id: 2 }));
  expect([code, stdout.match(/Crate \d/g), stderr.match(/Cannot record/g).length]).toEqual([
    0,
    ['Crate 1', 'Crate 2'],
    1,
  ]);
});

test('steps that end together are all written within one turn of the event loop', async () => {
  const w = await depot();
  const gateway = await open({ workspace: w.dir });
  await gateway.view();
  await Promise.all(Array.from({ length: 50 }, () => gateway.reply({ name: 'nothing', arguments: {} })));
  for (let turn = 0; turn < 10; turn++) await new Promise(setImmediate);
  expect(storedText(w).match(/"step"/g)).toHaveLength(50);
});

test('--follow prints what ends from now on, and --since what came before', async () => {
  const w = await depot();
  await played(w, ['search_apis', { query: 'quince' }]);
  const linesOf = async (...flags) => {
    const [follower, lines] = [w.start('trace', '--follow', ...flags), []];
    createInterface({ input: follower.stdout }).on('line', (line) => lines.push(line));
    await new Promise((resolve) => follower.stderr.once('data', resolve));
    return lines;
  };
  const [json, all, errors] = [await linesOf('--jsonl'), await linesOf('--since', '1h'), await linesOf('--errors')];
  await played(w, callOf('api_crate', { id: 1 }), ['no\u001b[2Jthing', {}]);
  // As the audit log does when it is full.
  const log = path.join(w.dir, '.toolfold/state/audit');
  fs.renameSync(`${log}.jsonl`, `${log}.1.jsonl`);
  await w.text('call', 'api_crates');
  await vi.waitFor(() => expect([json.length, all.length, errors.length]).toEqual([4, 5, 1]), 10_000);
  expect(json.map((line) => JSON.parse(line))).toMatchObject([
    { kind: 'call', tool: 'api_crate' },
    { kind: 'step', tool: 'call_api', client: 'repl', tokens: { reply: expect.any(Number) } },
    { kind: 'step', isError: true },
    { kind: 'call', tool: 'api_crates' },
  ]);
  expect(all[0]).toMatch(/ step \w{8} ok, \d+ ms, \d+ tokens: search_apis \{"query":"quince"\}$/);
  expect(errors[0]).not.toContain('\u001b');
});

test('--since narrows calls, searches, sessions and steps', async () => {
  const w = await depot();
  await played(w, STEPS[0], callOf('api_crate', { id: 1 }));
  const countsSince = async (since) => [
    (await w.json('trace', '--since', since)).calls.length,
    (await w.json('trace', '--since', since, '--searches')).searches.length,
    (await w.json('trace', '--since', since, '--sessions')).sessions.length,
    (await w.json('trace', '--since', since, '--session', 'last')).steps.length,
  ];
  expect(await countsSince('2d')).toEqual([1, 1, 1, 2]);
  expect(await countsSince(new Date(Date.now() + 60_000).toISOString().slice(0, 19))).toEqual([0, 0, 0, 0]);
  for (const flags of ['--since 5', '--since yesterday', '--save a', '--jsonl', '--sessions 1'])
    expect((await w.run('trace', ...flags.split(' '))).code, flags).toBe(2);
  expect((await w.run('logs')).stderr).toContain('trace');
});
