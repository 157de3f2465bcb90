import { expect, test, vi } from 'vitest';
import { converse } from '../../src/agent/loop.ts';
import { fakeClock, until } from '../support/clock.ts';
import { refusal } from '../support/local.ts';
import { modelServer } from '../support/models.ts';
import { modelWith, PROMPT } from './support.ts';

const CALL = { calls: [['find', {}]] };
const answer = async () => ({ text: 'Found', isError: false });

async function withStandby(turns, policy) {
  const [main, standby] = [await modelServer('openai', ...turns), await modelServer('gemini', { text: 'Standby' })];
  return { main, standby, ...(await modelWith([{ ...standby.provider, weight: 0 }, main.provider], policy)) };
}

test('a standby gets nothing while another provider answers', async () => {
  const { turn, standby } = await withStandby([{ text: 'Main' }]);
  for (let turns = 0; turns < 10; turns++) await turn();
  expect(standby.requests).toEqual([]);
});

test.each([
  ['a 429', [429, {}, { 'retry-after': '30' }]],
  ['a 500', [500, {}]],
  ['a refused key', [401, {}]],
  ['a stream cut before its first token', { cut: 'reset' }],
])('%s fails over at once', async (_, failure) => {
  const { turn, main, pieces } = await withStandby([failure]);
  await turn();
  expect([pieces.join(''), main.requests.length]).toEqual(['Standby', 1]);
});

test('silence fails over when the timeout has passed', async () => {
  const { turn, main, pieces } = await withStandby([{ cut: 'stall' }], { timeoutMs: 500 });
  fakeClock('setTimeout', 'clearTimeout');
  const turning = turn();
  await until(() => main.requests.length > 0);
  vi.advanceTimersByTime(500);
  await turning;
  expect([pieces.join(''), main.requests.length]).toEqual(['Standby', 1]);
});

test.each(['reset', 'stall'])('there is no failover after the first token (%s)', async (cut) => {
  const { turn, main, standby, pieces } = await withStandby([{ text: 'Half', cut: 'stall' }], { timeoutMs: 500 });
  fakeClock('setTimeout', 'clearTimeout');
  const refused = refusal(turn());
  await until(() => pieces.join('') === 'Half');
  if (cut === 'stall') vi.advanceTimersByTime(500);
  else await main.close();
  expect(await refused).toMatch(cut === 'stall' ? /^timeout: .*models.main.policy.timeoutMs/ : /cut short/);
  expect([pieces.join(''), standby.requests]).toEqual(['Half', []]);
});

test("one provider goes on with another's turns", async () => {
  const { model, standby } = await withStandby([CALL, [503, {}]]);
  expect(await converse(model, PROMPT, { answer })).toMatchObject({ answer: 'Standby', turns: 2 });
  expect(standby.bodies()[0].contents[1].parts[0].thoughtSignature).toBe('skip_thought_signature_validator');
});

test('an open breaker keeps turns from a provider', async () => {
  const { turn, main } = await withStandby([[500, {}]], { circuitBreak: { minimumCalls: 2 } });
  for (let turns = 0; turns < 4; turns++) await turn();
  expect(main.requests).toHaveLength(2);
});

test('a rate limit refuses a new task, and only slows one that has begun', async () => {
  const server = await modelServer('openai', CALL, { text: 'Done' });
  const { model, turn } = await modelWith(server.provider, { rateLimit: 1 });
  fakeClock('Date');
  const slowAnswer = () => vi.advanceTimersByTime(990) && answer();
  const waits = [];
  // The clock moves on only by what a refusal asks for.
  const watched = (...args) =>
    model(...args).catch((error) => {
      waits.push(error.details.retryAfterMs);
      vi.advanceTimersByTime(error.details.retryAfterMs);
      throw error;
    });
  expect([(await converse(watched, PROMPT, { answer: slowAnswer })).answer, waits]).toEqual(['Done', [10]]);
  expect(await refusal(turn())).toMatch(/^rate_limited: Model group main is over/);
});

test('an endless answer stops at the size limit', async () => {
  const server = await modelServer('openai', { text: 'x'.repeat(5000), cut: 'stall' });
  expect(await refusal((await modelWith(server.provider, { maxResponseBytes: 2000 })).turn())).toMatch(/^too_large/);
});

test('a cancelled turn is not sent elsewhere', async () => {
  const interruption = new AbortController();
  const { turn, standby } = await withStandby([() => interruption.abort() ?? { cut: 'stall' }]);
  expect(await refusal(turn({}, interruption.signal))).toMatch(/^cancelled/);
  expect(standby.requests).toEqual([]);
});

test.each([
  [{ maxSteps: 3 }, 'max_steps'],
  [{ maxTokens: 400 }, 'max_tokens'],
])('a model that never stops is held to %o, and its last calls are not run', async (limits, stop) => {
  const { model } = await modelWith((await modelServer('openai', CALL)).provider);
  const outcome = await converse(model, PROMPT, { answer, ...limits });
  expect(outcome).toMatchObject({ stop, turns: 3, usage: { input: 300, output: 30 } });
  expect(outcome.messages.filter(({ role }) => role === 'tool')).toHaveLength(2);
});
