import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openStore } from '../../../src/workspace/state/open.ts';
import { tempDir } from '../../support/cli.ts';

const open = (dir, isResident = false) => openStore(dir, isResident, expect.unreachable);
const increment = (count = 0) => count + 1;

test('updates from separate stores, running and one-shot, all count', async () => {
  const dir = tempDir();
  const stores = [open(dir), open(dir), open(dir, true), open(dir, true)];
  await Promise.all(stores.flatMap((store) => Array.from({ length: 20 }, () => store.update('limit/n', increment))));
  await Promise.all(stores.map((store) => store.close()));
  expect(await open(dir).get('limit/n')).toBe(80);
});

test('a running process writes limits in the background, and everything else at once', async () => {
  const dir = tempDir();
  const resident = open(dir, true);
  await resident.set('token', 'a');
  await resident.update('limit/n', increment);
  expect([await open(dir).get('token'), await open(dir).get('limit/n')]).toEqual(['a', undefined]);
  await expect.poll(() => open(dir).get('limit/n'), { timeout: 20_000 }).toBe(1);
  await resident.close();
});

test('a value expires, and its file is then removed', async () => {
  const dir = tempDir();
  const store = open(dir);
  await store.set('../brief', 'gone soon', 60_000);
  await store.set('lasting', 1);
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 3_600_000 });
  onTestFinished(() => vi.useRealTimers());
  expect([await store.get('../brief'), await store.get('lasting')]).toEqual([undefined, 1]);
  await store.set('lasting', 2);
  expect(fs.readdirSync(path.join(dir, 'store')).filter((name) => name.endsWith('.json'))).toHaveLength(1);
});

test.skipIf(process.platform === 'win32')('only the owner can read state', async () => {
  const dir = path.join(tempDir(), 'state');
  await open(dir).set('token', 'a');
  for (const name of ['', ...fs.readdirSync(dir, { recursive: true })]) {
    expect(fs.statSync(path.join(dir, name)).mode & 0o077).toBe(0);
  }
});
