import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http2 from 'node:http2';
import https from 'node:https';
import net from 'node:net';
import { json } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test } from 'vitest';
import { openGateway } from '../../dist/index.js';
import { startShop } from '../../samples/shop/server.js';
import { openapi, operation } from '../support/api.ts';
import { fromRoot, workspace } from '../support/cli.ts';
import { serveHttp } from '../support/serve.ts';

const isMissing = (program) => spawnSync(program, ['-h']).error !== undefined;
for (const program of ['openssl', 'nginx'].filter(isMissing))
  console.warn(`Some tests of TLS are skipped. Install ${program} to run them.`);

function withCertificate() {
  const w = workspace();
  const request =
    'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=localhost -addext subjectAltName=IP:127.0.0.1';
  execFileSync('openssl', `${request} -keyout key.pem -out cert.pem`.split(' '), { cwd: w.dir, stdio: 'ignore' });
  return { ...w, pem: { cert: w.read('cert.pem'), key: w.read('key.pem') } };
}

async function opened(w) {
  const gateway = await openGateway({ workspace: w.dir });
  onTestFinished(() => gateway.close());
  return gateway;
}

/** An API with a read and a write, on a TLS server that `create` makes. */
async function behind(create, ...flags) {
  const w = withCertificate();
  const server = create(w.pem);
  server.on('secureConnection', (socket) => onTestFinished(() => void socket.destroy()));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const document = w.write('api.json', openapi({ '/rows': { get: operation('read'), post: operation('write') } }));
  await w.text(
    'add-api',
    document,
    '--name',
    'api',
    '--base-url',
    `https://127.0.0.1:${server.address().port}`,
    '--ca-cert',
    'cert.pem',
    ...flags,
  );
  await w.text('config', 'set', 'policy.retryDelayMs', '1');
  return { w, gateway: await opened(w) };
}

const tellVersion = (request, response) => response.end(`"${request.httpVersion}"`);

describe.skipIf(isMissing('openssl'))('over TLS', () => {
  test('a process that stays up uses HTTP/2 where it is offered, and a single command uses 1.1', async () => {
    const { w, gateway } = await behind(
      (pem) => http2.createSecureServer({ ...pem, allowHTTP1: true }, tellVersion),
      '--header',
      'Connection: close',
    );
    expect([(await gateway.call('read')).result, (await w.spawned.json('call', 'read')).result]).toEqual([
      '2.0',
      '1.1',
    ]);
    expect((await (await behind((pem) => https.createServer(pem, tellVersion))).gateway.call('read')).result).toBe(
      '1.1',
    );
  });

  const { NGHTTP2_REFUSED_STREAM, NGHTTP2_INTERNAL_ERROR } = http2.constants;
  const cutInBody = (cut) => (stream) => {
    stream.respond({ ':status': 200 });
    stream.write('[1,', () => setImmediate(() => cut(stream)));
  };
  test.each([
    ['refused', (stream) => stream.close(NGHTTP2_REFUSED_STREAM), undefined, 2],
    ['reset', (stream) => stream.close(NGHTTP2_INTERNAL_ERROR), 'outcome_unknown', 1],
    ['reset in its body', cutInBody((stream) => stream.destroy(new Error('lost'))), 'outcome_unknown', 1],
    ['cut off in its body', cutInBody((stream) => stream.session.destroy()), 'outcome_unknown', 1],
  ])('a write whose stream is %s', async (_, fail, code, tries) => {
    let streams = 0;
    const answer = (stream) =>
      ++streams === 1 ? fail(stream.on('error', () => {})) : stream.respond({ ':status': 204 }, { endStream: true });
    const { gateway } = await behind((pem) => http2.createSecureServer(pem).on('stream', answer));
    expect([(await gateway.call('write')).error?.code, streams]).toEqual([code, tries]);
    expect((await gateway.call('read')).ok).toBe(true);
  });

  test('a client certificate is presented, by both versions, and its lack is named', async () => {
    const strict = (pem) =>
      http2.createSecureServer({ ...pem, ca: pem.cert, requestCert: true, allowHTTP1: true }, tellVersion);
    const { w, gateway } = await behind(strict, '--client-cert', 'cert.pem', '--client-key', 'key.pem');
    expect([(await gateway.call('write')).result, (await w.spawned.json('call', 'write')).result]).toEqual([
      '2.0',
      '1.1',
    ]);
    expect((await (await behind(strict)).gateway.call('write')).error.code).toBe('unreachable');
  });

  test.skipIf(isMissing('nginx'))(
    'the sample: no write is lost or doubled while nginx retires connections',
    async () => {
      const [w, shop, probe] = [withCertificate(), await startShop(), net.createServer().listen(0, '127.0.0.1')];
      onTestFinished(shop.close);
      await once(probe, 'listening');
      const { port } = probe.address();
      await once(probe.close(), 'close');
      const sample = fs.readFileSync(fromRoot('samples/https/nginx.conf'), 'utf8');
      w.write(
        'nginx.conf',
        sample
          .replaceAll('4443', port)
          .replace('http://127.0.0.1:4010', shop.url)
          .replace('requests 1000', 'requests 25'),
      );
      const nginx = spawn('nginx', ['-p', w.dir, '-c', 'nginx.conf'], { stdio: 'ignore' });
      onTestFinished(() => void nginx.kill());
      await expect.poll(() => fs.existsSync(`${w.dir}/nginx.pid`)).toBe(true);
      await w.text(
        'add-api',
        fromRoot('samples/shop/openapi.yaml'),
        '--name',
        'shop',
        '--base-url',
        `https://127.0.0.1:${port}`,
        '--ca-cert',
        'cert.pem',
      );
      const gateway = await opened(w);
      const write = (at) =>
        gateway.call('create_coupon', { body: { code: `C${at}`, percent_off: 5 } }, { validate: false });
      const results = await Promise.all(Array.from({ length: 60 }, (_, at) => write(at)));
      expect(results.flatMap(({ error }) => error ?? [])).toEqual([]);
      expect((await gateway.call('list_coupons', { limit: 100 })).result).toHaveLength(60);
      expect(new Set(w.read('access.log').trim().split('\n'))).toEqual(new Set(['HTTP/2.0']));
    },
  );

  test('serve speaks HTTP/2 and 1.1, checks the authority, and stops with connections open', async () => {
    const w = withCertificate();
    await w.text('add-tools', fromRoot('samples/tools/local.js'));
    const { url, child } = await serveHttp(w.spawned, '--tls-cert', 'cert.pem', '--tls-key', 'key.pem');
    const session = http2.connect(url, { ca: w.pem.cert }).on('error', () => {});
    const ping = (more) =>
      json(
        session
          .request({ ':method': 'POST', ':path': '/mcp', 'content-type': 'application/json', ...more })
          .end('{"jsonrpc":"2.0","id":1,"method":"ping"}'),
      );
    expect(await ping()).toMatchObject({ result: {} });
    expect(JSON.stringify(await ping({ ':authority': 'evil.example' }))).toContain('Host');
    const [response] = await once(https.get(`${url}/v1/view`, { ca: w.pem.cert }), 'response');
    expect([response.httpVersion, (await json(response)).stage]).toEqual(['1.1', 'FULL']);

    const outer = workspace();
    await outer.text('add-mcp', 'inner', `${url}/mcp`, '--ca-cert', `${w.dir}/cert.pem`);
    expect((await (await opened(outer)).call('local_echo', { message: 'hi' })).ok).toBe(true);
    child.kill();
    expect(await child.exited).toBe(0);
    expect((await w.outcome('serve', '--http', '0', '--tls-cert', 'cert.pem')).error.message).toContain(
      'cannot be used',
    );
  });
});
