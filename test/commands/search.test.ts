import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { DiskWorkspace } from '../../src/workspace/disk.ts';
import { library } from '../search/support.ts';
import { stateOf } from '../support/catalog.ts';
import { workspace } from '../support/cli.ts';

async function withLibrary() {
  const cli = workspace();
  await new DiskWorkspace(cli.dir).update((draft) => Object.assign(draft, stateOf(library())));
  return cli;
}

test('prints hits as lines, as JSON and with their reasons', async () => {
  const { text, json } = await withLibrary();
  expect(await text('search', 'create', 'book', '--limit', '1')).toBe('lib_createBook\tCreate a book\tPOST /books\n');
  expect((await json('search', 'loan', '--risk', 'READ', '--risk', 'write', '--group', 'loans')).results).toMatchObject(
    [
      {
        name: 'lib_loan1',
        remoteName: 'loan1',
        endpoint: 'GET /loans/{id}',
        description: 'A loan',
        score: expect.any(Number),
      },
      { name: 'lib_loan3' },
    ],
  );
  expect(await text('search', 'remove', 'book', '--explain')).toMatch(/"remove" as delet \(synonym\) in name, summary/);
});

test('a batch answers every line, blank ones too, however the file was saved', async () => {
  const { runWith } = await withLibrary();
  const { stdout } = await runWith({ input: '\ufeffshred\r\n\r\nnotification' }, 'search', '--batch', '-');
  const firsts = stdout
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line).results[0]?.remoteName);
  expect(firsts).toEqual(['shredArchive', undefined, 'notify']);
});

test('an empty search succeeds, and a search for nothing does not', async () => {
  const { run, outcome } = await withLibrary();
  expect(await run('search', 'zebra')).toEqual({
    code: 0,
    stdout: '',
    stderr: expect.stringContaining('Groups: books'),
  });
  expect(await outcome('search')).toMatchObject({ code: 2, error: { code: 'usage' } });
});

test('gives the same with a cache that is fresh, saved, cut short or not writable', async () => {
  const { dir, text } = await withLibrary();
  const cache = path.join(dir, '.toolfold/cache');
  const search = () => text('search', 'book', '--json');
  const fresh = await search();
  expect(await search()).toBe(fresh);
  fs.truncateSync(path.join(cache, 'index-lib'), 100);
  expect(await search()).toBe(fresh);
  fs.rmSync(cache, { recursive: true });
  fs.writeFileSync(cache, 'a file in the way');
  expect(await search()).toBe(fresh);
});
