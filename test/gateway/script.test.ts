import { spawnSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { startShop } from '../../samples/shop/server.js';
import { loadCounter } from '../../src/view/tokens.ts';
import { openapi, operation, parameter, queryOf, served } from '../support/api.ts';
import { fromRoot, workspace } from '../support/cli.ts';
import { connect, WAYS } from '../support/mcp/clients.ts';
import { serveHttp } from '../support/serve.ts';

const parameters = [parameter('query', 'n', { schema: { type: 'integer' } })];
const DEPOT = openapi({
  '/rows': {
    get: operation('rows', { parameters }),
    post: operation('add', { parameters }),
    delete: operation('wipe'),
  },
});

async function depot(
  reply = (request) => [queryOf(request).n === '404' ? 404 : 200, { n: Number(queryOf(request).n) }],
) {
  const api = await served(DEPOT, reply, ['--bearer-env', 'KEY'], { KEY: 'planted-secret' });
  await api.text('config', 'set', 'scripts', 'true');
  const script = async (input, ...flags) => {
    const { code, stdout } = await api.runWith({ input }, 'run', '-', '--json', ...flags);
    return { code, ...JSON.parse(stdout) };
  };
  return { ...api, script };
}

async function shop() {
  const [w, { url, close }] = [workspace(), await startShop()];
  onTestFinished(close);
  await w.text('add-api', fromRoot('samples/shop/openapi.yaml'), '--name', 'shop', '--base-url', url);
  return w;
}

test('the sample runs, and prints what it logs and returns', async () => {
  expect(await (await shop()).spawned.text('run', fromRoot('samples/scripts/refund-paid-orders.js'))).toBe(
    'Refunded 1 of the orders.\n{\n  "cents": 380\n}\n',
  );
});

test('calls run at once within a bound, under one request id', async () => {
  let [now, most] = [0, 0];
  const api = await depot(async () => {
    most = Math.max(most, ++now);
    await expect.poll(() => most).toBeGreaterThan(7);
    await sleep(5);
    now--;
    return [200, 1];
  });
  const { result, requestId } = await api.script(
    'return (await Promise.all(Array.from({ length: 24 }, () => tools.api_rows()))).length',
  );
  expect([result, most]).toEqual([24, 8]);
  expect((await api.json('trace', requestId)).calls).toHaveLength(24);
});

test("a tool's error can be caught, and one that is not gives its line and the writes before it", async () => {
  const api = await depot();
  const caught = await api.script(
    'try { await tools.api_rows({ n: 404 }) } catch (error) { return [error.code, error.status, error.data] }',
  );
  expect(caught.result).toEqual(['http_error', 404, { n: 404 }]);
  const { code, error, logs } = await api.script(
    'await tools.api_add({ n: 1 });\nconsole.log("one", { a: 1 });\nawait tools.api_add({ n: 404 });',
  );
  expect([code, error.code, logs]).toEqual([1, 'http_error', ['one {"a":1}']]);
  expect(error.message).toMatch(/^Line 3: api_add: .*404.*\n1 write had already happened:\n- api_add {"n":1}$/s);
  expect(await api.script('\n\nlet = =')).toMatchObject({
    code: 2,
    error: { message: expect.stringMatching(/^Line 3: SyntaxError/) },
  });
});

test('rules hold: a hidden tool does not exist, --read-only only reads, and a confirmation is needed', async () => {
  const api = await depot();
  await api.text('govern', 'wipe', '--exposure', 'hidden');
  await api.text('govern', 'add', '--confirm');
  expect((await api.script('await tools.api_wipe()')).error.code).toBe('unknown_tool');
  expect(
    (await api.script('return [await search("wipe"), await detail("api_wipe").catch(({ code }) => code)]')).result,
  ).toEqual([[], 'unknown_tool']);
  expect((await api.script('await tools.api_add()')).code).toBe(4);
  expect((await api.script('await tools.api_add()', '--yes', '--read-only')).ok).toBe(false);
  expect(api.requests).toEqual([]);
});

test.each(WAYS)('$sdk over $over confirms each call of a script, and none runs twice', async (way) => {
  const api = await depot();
  await api.text('govern', 'add', '--confirm');
  const { text, heard } = await connect(api, {
    ...way,
    answer: () => ({ action: 'accept', content: { confirm: true } }),
  });
  const code = 'await tools.api_wipe(); return (await tools.api_add({ n: 1 })).n + (await tools.api_add({ n: 2 })).n';
  expect([await text('run_script', { code }), heard.questions.length, api.requests.length]).toEqual(['3', 2, 3]);
});

test.each([
  ['for (;;);', 'computed for more'],
  ['for (;;) try { for (;;); } catch {}', 'computed for more'],
  ['for (;;) await 0', 'computed for more'],
  ['/(a+)+$/.test("a".repeat(40) + "b")', 'computed for more'],
  ['await sleep(Infinity)', 'would sleep past'],
  ['for (;;) console.log("x".repeat(1000))', 'logged and returned more'],
  ['for (;;) detail("api_rows")', '1,000 calls'],
  ['await new Promise(() => {})', 'can never settle'],
  ['(function deeper() { deeper() })()', 'stack overflow'],
  ['await import("node:fs")', 'node:fs'],
  ['const loop = {}; loop.loop = loop; return loop', 'circular'],
])('%s ends with an error, and the next script runs', async (code, reason) => {
  const api = await depot();
  await api.text('config', 'set', 'maxScriptMs', reason.startsWith('computed') ? '200' : '20000');
  expect((await api.script(code)).error.message).toContain(reason);
  await api.text('config', 'unset', 'maxScriptMs');
  expect((await api.script('return 6 * 7')).result).toBe(42);
});

test('a script holds 60 MiB and cannot hold 200, whatever it fills them with', async () => {
  const api = await depot();
  await api.text('config', 'set', 'maxScriptMs', '60000');
  const text = (kib) => `"x".repeat(1024).repeat(${kib})`;
  const holding = (mib, each) => `const all = []; while (all.length < ${mib}) all.push(${each}); return all.length`;
  const oneMib = [
    'new Uint8Array(2 ** 20)',
    text(1024),
    `Array.from({ length: 128 }, (_, n) => ({ n, text: ${text(8)} }))`,
  ];
  expect((await api.script(holding(20, `[${oneMib}]`))).result).toBe(20);
  // The arguments of calls under way are held outside the script.
  const sending = `const text = ${text(4000)}; for (let n = 0; n < 9; n++) tools.api_add({ text })`;
  for (const code of [...oneMib.map((each) => holding(200, each)), sending])
    expect((await api.script(code)).error.message).toContain('of memory');
  expect(api.requests).toEqual([]);
});

test('a script in the shape of a function runs once or is refused, and never passes for done', async () => {
  const api = await depot();
  const body = '{ return (await tools.api_add({ n: 7 })).n }';
  const runs = [
    `async () => ${body}`,
    `// Adds one.\n(async () => ${body});`,
    `async function () ${body}`,
    `async function main() ${body}`,
    `const N = 1\nconst twice = (n) => 2 * n\nconst main = async () => { twice(N); ${body} }`,
    `export default async function () ${body}`,
    `async function main() ${body}\nexport default main;`,
    `return async () => ${body}`,
    `main()\nasync function main() ${body}`,
    `async function main() ${body}\nawait main();`,
    `(async () => ${body})().catch(console.error)`,
    `\`\`\`js\r\n${body}\r\n\`\`\`\r\n`,
  ];
  for (const code of runs)
    expect([code, (await api.script(code)).result, api.requests.splice(0).length]).toEqual([code, 7, 1]);
  const fails = [
    `async function one() ${body}\nasync function other() ${body}`,
    `async function main() ${body}\n// main()`,
    `async function main() ${body}\nconsole.log('ready')`,
    `async (tools) => ${body}`,
    '[1].forEach(async () => { await 0; null.name })',
    'async function main() { await 0; null.name }\nmain(); console.log("started")',
  ];
  for (const code of fails) expect([code, (await api.script(code)).ok, api.requests]).toEqual([code, false, []]);
  expect((await api.script('```js\nasync () => {\nnull.name }\n```')).error.message).toMatch(/^Line 3: TypeError/);
});

test('base64, text and URLs come out as they do in Node', async () => {
  const code = `const url = new URL('../b c?q=1#é', 'https://bücher.example/a/x');
    url.searchParams.append('r', 'ü &');
    const base64 = btoa(String.fromCharCode(...new TextEncoder().encode('héllo 🌍')));
    const text = new TextDecoder().decode(Uint8Array.from(atob(base64), (each) => each.charCodeAt(0)));
    const refused = [() => atob('*'), () => new URL('x'), () => new TextDecoder('utf-8', { fatal: true }).decode(Uint8Array.of(255))]
      .map((work) => { try { work() } catch ({ name }) { return name } });
    return [url.href, [...new URLSearchParams('a=1+2&a=%E2%82%AC')], base64, text, refused];`;
  expect((await (await depot()).script(code)).result).toEqual(new Function(code)());
});

test('a script has args, sleeps, and may write a hyphen as an underscore', async () => {
  const api = await served(openapi({ '/rows': { get: operation('list-rows') } }), () => [200, { n: 1 }]);
  const file = api.write(
    's.js',
    'const start = Date.now(); await sleep(30); return [args, Date.now() - start >= 29, await tools.api_list_rows()]',
  );
  expect((await api.json('run', file, 'days=7', 'zip=007', 'user.name=Kim')).result).toEqual([
    { days: 7, zip: '007', user: { name: 'Kim' } },
    true,
    { n: 1 },
  ]);
});

test('the server answers others while a script computes, and a cancelled one stops', async () => {
  const api = await depot();
  await api.text('config', 'set', 'maxScriptMs', '600000');
  const { text } = await connect(api, { sdk: '1.x' });
  const cancel = new AbortController();
  const endless = text('run_script', { code: 'await tools.api_rows(); for (;;);' }, { signal: cancel.signal }).catch(
    () => 'cancelled',
  );
  await expect.poll(() => api.requests.length).toBe(1);
  expect(await text('run_script', { code: 'return 1' })).toBe('1');
  cancel.abort();
  expect(await endless).toBe('cancelled');
  // A script is a step of its session only once it has ended.
  await expect.poll(async () => (await api.json('trace', '--sessions')).sessions[0].steps).toBe(2);
});

test('a script whose client has gone ends with the server', async () => {
  const api = await depot();
  const { url, child } = await serveHttp(api);
  const { text, client } = await connect(api, { sdk: '1.x', url: `${url}/mcp` });
  text('run_script', { code: 'for (;;) { await tools.api_rows(); await sleep(20) }' }).catch(() => undefined);
  await expect.poll(() => api.requests.length).toBeGreaterThan(0);
  await client.close();
  child.kill();
  await child.exited;
  const made = api.requests.length;
  await sleep(200);
  // One may have been on its way.
  expect(api.requests.length).toBeLessThanOrEqual(made + 1);
});

test('a failed call that nothing awaited fails the script, and one that is caught later does not', async () => {
  const api = await depot(({ method }) => (method === 'POST' ? [422, {}] : [200, {}]));
  const start = 'const added = tools.api_add({ n: 1 }); await sleep(300);';
  expect((await api.script(`${start} return 1`)).error.message).toContain('api_add');
  expect((await api.script(`${start} try { await added } catch { return 2 }`)).result).toBe(2);
});

test('a failure in a chain that nothing awaited fails the script, unless the chain catches it', async () => {
  const api = await depot(({ method, url }) => (method === 'POST' || url.endsWith('404') ? [422, {}] : [200, {}]));
  const later = 'await sleep(300); return 1';
  for (const [code, named] of [
    [`tools.api_add({ n: 1 }).then(() => {}); ${later}`, 'api_add'],
    [`tools.api_add({ n: 1 }).then(() => {}).finally(() => {}); ${later}`, 'api_add'],
    [`tools.api_rows().then((rows) => rows.first.id); ${later}`, 'TypeError'],
    ['tools.api_rows().then((rows) => rows.first.id); return 1', 'TypeError'],
    ['tools.api_rows({ n: 404 }).then(() => tools.api_wipe()); return 1', 'api_rows'],
    ['Promise.all([1].map(async () => (await tools.api_rows()).first.id)); return 1', 'TypeError'],
    ['Promise.reject(new Error("no stock")); return 1', 'no stock'],
    ['Promise.race([tools.api_rows({ n: 404 })]); return 1', 'api_rows'],
    ['Promise.any([tools.api_rows({ n: 404 })]); return 1', 'AggregateError'],
  ])
    expect([code, (await api.script(code)).error?.message]).toEqual([code, expect.stringContaining(named)]);
  const caught = 'let done; tools.api_add({ n: 1 }).then(() => {}).catch(() => { done = true });';
  expect((await api.script(`${caught} while (!done) await sleep(20); return 1`)).result).toBe(1);
});

test('a script that handles its failures gives what Node gives', async () => {
  const api = await depot();
  const code = `const no = () => tools.api_rows({ n: 404 }), yes = () => tools.api_rows({ n: 1 });
    const later = async () => { await yes(); try { await Promise.reject(1) } catch {} await Promise.all([no()]).catch(() => {}) };
    const held = [no(), Promise.reject(2), Promise.all([no()])];
    const settled = (await Promise.allSettled([...held, yes()])).map(({ status }) => status);
    let caught = 0;
    for (const work of [() => Promise.all([no(), no()]), () => Promise.race([no()]), () => Promise.any([no()])])
      try { await work() } catch { caught++ }
    const result = [settled, caught, await Promise.any([no(), yes()]), await no().then(null, () => 3), yes() instanceof Promise];
    const afterTheReturn = later();
    return result;`;
  const tools = { api_rows: async ({ n }) => (n === 404 ? Promise.reject(new Error('404')) : { n }) };
  const inNode = await new Function('tools', `return (async () => { ${code} })()`)(tools);
  expect(await api.script(code)).toMatchObject({ ok: true, result: inNode });
});

test('a write that failed is named, although the script went on', async () => {
  const api = await depot(({ method }) => (method === 'POST' ? [422, {}] : [200, {}]));
  const lost =
    'let done; const job = (async () => { try { await tools.api_add({ n: 1 }) } finally { done = true } })();';
  const { result, warnings } = await api.script(`${lost} while (!done) await sleep(20); return 1`);
  expect([result, warnings]).toEqual([1, [expect.stringContaining('api_add {"n":1}')]]);
});

test('a write that got no answer is not said to have failed', async () => {
  const api = await depot((_, response) => void response.destroy());
  const { warnings } = await api.script('try { await tools.api_add({ n: 1 }) } catch {} return 1');
  expect(warnings).toEqual([expect.stringContaining('api_add {"n":1} (outcome unknown)')]);
  expect(warnings.join()).not.toContain('failed');
});

test('nothing outlasts a run, no secret or long id is spoilt, and calls that were not awaited finish', async () => {
  const api = await depot(({ headers }) => [200, `{"id":9007199254740993,"key":"${headers.authorization}"}`]);
  await api.script('globalThis.left = Object.prototype.mark = 1');
  expect((await api.script('return [typeof left, ({}).mark, typeof process, typeof setTimeout]')).result).toEqual([
    'undefined',
    null,
    'undefined',
    'undefined',
  ]);
  expect(
    (await api.script('const { id, key } = await tools.api_rows(); return [id, key.split("").join(" ")]')).result,
  ).toEqual(['9007199254740993', expect.not.stringContaining('p l a n t')]);
  expect(
    (await api.script('[1, 2].forEach(async (n) => { await tools.api_add({ n }); await tools.api_add({ n }) })'))
      .writes,
  ).toHaveLength(4);
});

test('run_script is off by default, and adds at most 120 tokens at every stage', async () => {
  const [w, count] = [await shop(), await loadCounter()];
  const views = () =>
    Promise.all(['full', 'summary', 'list', 'search'].map((stage) => w.json('render-instruction', '--stage', stage)));
  const before = await views();
  expect(JSON.stringify(before)).not.toContain('run_script');
  await w.text('config', 'set', 'scripts', 'true');
  for (const [at, { tools, tokens }] of (await views()).entries()) {
    expect([tools.at(-1).name, tokens.tools]).toEqual(['run_script', count(JSON.stringify(tools))]);
    expect(tokens.total - before[at].tokens.total).toBeLessThanOrEqual(120);
  }
});

test("the types accept a right call and refuse a wrong one, in a script and in the library's call", async () => {
  const w = await shop();
  await w.text('add-graphql', fromRoot('samples/graphql/library.graphql'), '--name', 'lib');
  w.write('tools.d.ts', await w.text('types'));
  w.write(
    'use.mts',
    `import { openGateway } from ${JSON.stringify(fromRoot('dist/types/index.js'))};
    const total: number | undefined = (await tools.shop_list_orders())[0]?.total_cents;
    const name: string | undefined = (await tools.lib_book({ title: 'Kim' })).shelf?.books?.[0]?.shelf?.name;
    // @ts-expect-error
    await tools.shop_get_order({});
    // @ts-expect-error
    await tools.shop_list_orders({ status: 'mislaid' });
    const gateway = await openGateway();
    const called = await gateway.call('shop_get_order', { id: 7 });
    const cents: number | undefined = called.ok ? called.result.total_cents : 0;
    // @ts-expect-error
    await gateway.call('shop_get_order', { id: 'seven' });
    await gateway.call('GET /orders', { anything: 1 });`,
  );
  const compilerOptions = { skipLibCheck: false, typeRoots: [fromRoot('node_modules/@types')] };
  w.write('tsconfig.json', { extends: fromRoot('tsconfig.json'), compilerOptions, include: ['tools.d.ts', 'use.mts'] });
  const { stdout } = spawnSync(process.execPath, [fromRoot('node_modules/typescript/bin/tsc')], {
    cwd: w.dir,
    encoding: 'utf8',
  });
  expect(stdout.split('\n').filter((line) => /^(?:tools\.d\.ts|use\.mts|error)/.test(line))).toEqual([]);
});

test('a write that fails after the script has returned fails the script, and a read only warns', async () => {
  const api = await depot();
  const late = await api.script('[1, 404].map(async (n) => { await tools.api_add({ n }) }); return 1');
  expect([late.code, late.error.status, late.writes]).toEqual([1, 404, ['api_add {"n":1}']]);
  expect((await api.script('tools.api_rows({ n: 404 }); return 1')).code).toBe(0);
});

test('what JSON would change, or a call would ignore, is refused before anything is sent', async () => {
  const api = await depot();
  for (const [given, named] of [
    ['{ n: 0 / 0 }', 'NaN'],
    ['{ n: Promise.resolve(1) }', 'Await'],
    ['{ n: new Uint8Array(2) }', '$base64'],
    ["{}, { select: 'n' }", 'select'],
  ])
    expect((await api.script(`await tools.api_add(${given})`)).error.message).toContain(named);
  expect(api.requests).toEqual([]);
});

test('a long number that a script writes back is a number again, unless the schema wants text', async () => {
  const [id, amount] = ['9007199254740993', '0.12345678901234567891'];
  const row = (ref) => `{"id":${id},"id_str":"${id}","parts":[${amount}],"ref":${ref}}`;
  const schema = { type: 'object', properties: { ref: { type: 'string' } } };
  const put = operation('put', { requestBody: { content: { 'application/json': { schema } } } });
  const api = await served(openapi({ '/row': { get: operation('get'), put } }), () => [200, row(id)]);
  await api.runWith({ input: 'await tools.api_put({ body: await tools.api_get() })' }, 'run', '-');
  expect(api.requests[1].body).toBe(row(`"${id}"`));
});
