import { expect, onTestFinished, test, vi } from 'vitest';
import { Sessions } from '../../../src/serve/mcp/http/sessions.ts';
import { Peer } from '../../../src/serve/mcp/peer.ts';

test('a session does not expire while it listens', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const sessions = new Sessions(undefined, 1000);
  const [idle, listening] = [await sessions.open({}, new Peer()), await sessions.open({}, new Peer())];
  (await sessions.find({}, listening)).stream = new AbortController();
  await vi.advanceTimersByTimeAsync(5000);
  await expect(sessions.find({}, idle)).rejects.toThrow('no such session');
  await expect(sessions.find({}, listening)).resolves.toMatchObject({ id: listening });
});
