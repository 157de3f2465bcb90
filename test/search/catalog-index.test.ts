import { expect, test, vi } from 'vitest';
import { library, opened } from './support.ts';

async function watched() {
  const all = await opened({ ...library(), notes: { offers: [{ remoteName: 'jot' }] } });
  await all.names('book');
  const write = vi.spyOn(all.workspace.cache, 'write');
  const override = (tools) => all.gateway.update(({ config }) => Object.assign(config.sources.lib, { tools }));
  return { ...all, override, rebuilt: () => write.mock.calls.map(([slot]) => slot) };
}

test.each([{ keywords: ['borrow'] }, { description: 'Borrow it' }, { group: 'borrow' }])(
  'the override %j is searched, and rebuilds only its own source',
  async (change) => {
    const { names, override, rebuilt } = await watched();
    await override({ loan1: change });
    expect(await names('borrow')).toEqual(['loan1']);
    expect(rebuilt()).toEqual(['index-lib']);
  },
);

test('hiding a tool rebuilds nothing', async () => {
  const { names, override, rebuilt } = await watched();
  await override({ notify: { exposure: 'hidden' } });
  expect(await names('notification')).toEqual([]);
  expect(rebuilt()).toEqual([]);
});
