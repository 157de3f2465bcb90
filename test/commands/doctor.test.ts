import { expect, test } from 'vitest';
import { apiGateway } from '../support/calls.ts';
import { loopback } from '../support/http.ts';

test('doctor tries every source at once, and says how to fix each that fails', async () => {
  // Neither server answers until both have been asked.
  let arrive;
  const both = new Promise((resolve) => {
    let count = 0;
    arrive = () => ++count === 2 && resolve();
  });
  const answer = (status) => async () => {
    arrive();
    await both;
    return [status, {}];
  };
  const { text, outcome, requests } = await apiGateway(answer(200));
  const refusing = await loopback(answer(401));
  await text('add-api', 'api.json', '--name', 'refusing', '--base-url', refusing.url);
  await text('add-api', 'api.json', '--name', 'unset', '--base-url', refusing.url, '--bearer-env', 'NOT_SET');

  const { code, sources } = await outcome('doctor');
  expect(code).toBe(1);
  expect(sources).toMatchObject([
    { source: 'api', ok: true },
    { source: 'refusing', error: { code: 'auth_failed' } },
    { source: 'unset', error: { code: 'secret_unset', hint: expect.stringContaining('NOT_SET') } },
  ]);
  expect(requests.map(({ method }) => method)).toEqual(['GET']);
});
