import { expect, test } from 'vitest';
import { termOf, wordsOf } from '../../src/search/words.ts';

test.each([
  ['listHTTPServers', ['list', 'http', 'servers']],
  ['get_userIDs.v2', ['get', 'user', 'ids', 'v', '2']],
  ['Créer une requête', ['creer', 'une', 'requete']],
  ['ＡＰＩ查询用户', ['api', '查询', '询用', '用户', '查', '询', '用', '户']],
  ['ユーザー', ['ユー', 'ーザ', 'ザー']],
  ['Удалить заказ', ['удалить', 'заказ']],
  ['?! 🙂', []],
])('takes %s apart', (text, words) => {
  expect(wordsOf(text)).toEqual(words);
});

test.each([
  ['repository', 'repositories'],
  ['create', 'creating'],
  ['заказ', 'заказы'],
])('%s and %s are one term', (one, other) => {
  expect(termOf(one)).toBe(termOf(other));
});
