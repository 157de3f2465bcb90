import fc from 'fast-check';
import { expect, test } from 'vitest';
import { identityOf, nameTools } from '../../src/catalog/names.ts';

const named = (prefix, ...remoteNames) =>
  nameTools(
    prefix,
    remoteNames.map((remoteName) => ({ remoteName })),
  );

test.each([
  ['gh', 'issues/create', 'gh_issues_create'],
  ['crm', 'crm.get_list', 'crm_get_list'],
  ['crm', 'CRM-list', 'crm_list'],
  ['crm', 'crmList', 'crm_crmList'],
  ['', '2fa', '_2fa'],
  ['', 'get pets!', 'get_pets'],
])('with the prefix %j, %j is %s', (prefix, remoteName, name) => {
  expect(named(prefix, remoteName)).toEqual([name]);
});

test('all that collide get a hash, and the others keep their names', () => {
  const [first, second, third] = named('a', 'get.pet', 'GET_pet', 'other');
  expect([first, second, third]).toEqual([
    expect.stringMatching(/^a_get_pet_[0-9a-f]{6}$/),
    expect.stringMatching(/^a_GET_pet_[0-9a-f]{6}$/),
    'a_other',
  ]);
});

test('a name with nothing readable left is made from the endpoint', () => {
  expect(nameTools('a', [{ remoteName: '获取用户', endpoint: 'GET /users/{id}' }])[0]).toMatch(
    /^a_get_users_id_[0-9a-f]{6}$/,
  );
});

test('versions of one tool share its name', () => {
  expect(
    nameTools(
      'a',
      ['1.0.0', '2.0.0'].map((version) => ({ remoteName: 'x', version })),
    ),
  ).toEqual(['a_x', 'a_x']);
});

test('any tools get names that providers accept, that differ, and that ignore their order', () => {
  const text = fc.oneof(
    fc.string({ unit: 'grapheme', maxLength: 90, size: 'max' }),
    fc.stringMatching(/^[aAbB._ -]{0,4}$/),
  );
  const tools = fc.uniqueArray(fc.record({ remoteName: text, endpoint: fc.option(text, { nil: undefined }) }), {
    selector: identityOf,
  });
  fc.assert(
    fc.property(text, tools, (prefix, list) => {
      const names = nameTools(prefix, list);
      for (const name of names) expect(name).toMatch(/^[A-Za-z_][A-Za-z0-9_-]{0,63}$/);
      expect(new Set(names.map((name) => name.toLowerCase())).size).toBe(list.length);
      expect(nameTools(prefix, list.toReversed()).reverse()).toEqual(names);
    }),
    { seed: 1, numRuns: 300 },
  );
});
