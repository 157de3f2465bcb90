import { describe, expect, onTestFinished, test } from 'vitest';
import { Redis } from '../../../src/serve/replicas/redis.ts';
import { RedisStore } from '../../../src/serve/replicas/redis-store.ts';
import { fromRoot } from '../../support/cli.ts';
import { hasRedis, redisServer } from '../../support/redis.ts';

async function storeAt({ url }, prefix = 'team:') {
  const store = new RedisStore(await Redis.connect({ url, prefix, dir: fromRoot(), onWarning() {} }));
  onTestFinished(() => store.close());
  return store;
}

describe.skipIf(!hasRedis)('the store in Redis', () => {
  test('loses no update when several connections contend for one key', async () => {
    const server = await redisServer();
    const stores = await Promise.all([1, 2, 3, 4].map(() => storeAt(server)));
    const count = async (store) => {
      const seen = [];
      while (seen.length < 10) seen.push(await store.update('n', (n = 0) => n + 1));
      return seen;
    };
    const counts = await Promise.all(stores.flatMap((store) => Array.from({ length: 25 }, () => count(store))));
    expect(new Set(counts.flat()).size).toBe(1000);
    expect(await stores[0].get('n')).toBe(1000);
  });

  test('keeps any JSON under its prefix, for as long as it is told', async () => {
    const server = await redisServer();
    const [store, other] = [await storeAt(server), await storeAt(server, 'other:')];
    for (const value of [null, '', false, { id: 2n ** 60n, name: '折' }]) {
      await store.update('k', () => value, 3_600_000.5);
      expect(await store.get('k')).toEqual(value);
    }
    expect(await server.send('PTTL', 'team:k')).toBeGreaterThan(3_000_000);
    expect(await other.get('k')).toBeUndefined();
    await store.delete('k');
    expect(await server.send('KEYS', '*')).toEqual([]);
  });

  test.skipIf(process.platform === 'win32')('gives up on a server that hangs, and finds it again', async () => {
    const server = await redisServer();
    const store = await storeAt(server);
    await store.set('k', 1);
    server.signal('SIGSTOP');
    await expect(store.get('k')).rejects.toThrow('no answer');
    await expect(store.update('k', () => 2)).rejects.toThrow('not connected');
    server.signal('SIGCONT');
    await expect.poll(() => store.get('k').catch(() => 'down')).toBe(1);
  });
});
