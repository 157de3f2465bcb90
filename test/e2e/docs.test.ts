import fs from 'node:fs';
import path from 'node:path';
import { split } from 'shlex';
import { describe, expect, onTestFinished, test } from 'vitest';
import { buildCommand } from '../../commands/support/run.ts';
import { Session } from '../../commands/support/session.ts';
import { startModel } from '../../samples/eval/model.js';
import { startShop } from '../../samples/shop/server.js';
import { fromRoot, workspace } from '../support/cli.ts';
import { outputsOf, patternOf, stepsOf } from './transcripts.ts';

const pages = [
  'README.md',
  ...fs.readdirSync(fromRoot('docs')).flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : [])),
];
const read = (page) => fs.readFileSync(fromRoot(page), 'utf8');
const blocksOf = (page, language) =>
  [...read(page).matchAll(new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\``, 'gms'))].map(([, code]) => code);

/** A folder with the samples, whose shop and stand-in model are at free ports in place of their usual ones. */
async function withSamples() {
  const [shop, model] = await Promise.all([startShop(), startModel()]);
  onTestFinished(shop.close);
  onTestFinished(model.close);
  const moved = (text) =>
    text.replaceAll('http://127.0.0.1:4010', shop.url).replaceAll('http://127.0.0.1:4011/v1', model.url);
  const w = workspace({ TOOLFOLD_WORKSPACE: undefined });
  fs.cpSync(fromRoot('samples'), path.join(w.dir, 'samples'), { recursive: true });
  for (const [name, text] of Object.entries(w.files())) if (moved(text) !== text) w.write(name, moved(text));
  return { w, moved };
}

describe.skipIf(process.platform === 'win32')('every example runs, and prints what the page shows', () => {
  test.each(pages.filter((page) => stepsOf(read(page)).length > 0))('%s', async (page) => {
    const { w, moved } = await withSamples();
    const steps = stepsOf(moved(read(page)));
    const outputs = await outputsOf(steps, w);
    expect(outputs).toHaveLength(steps.length);
    for (const [at, { output }] of steps.entries())
      if (output !== undefined) expect(outputs[at]).toMatch(patternOf(output));
  });
});

test('the manual stays short', () => {
  const words = pages.flatMap((page) => read(page).split(/\s+/));
  expect(words.length).toBeLessThanOrEqual(12_000);
});

test.each(pages)('%s names only commands and options that exist, in examples that cannot run offline', async (page) => {
  const unknown = [];
  for (const [, line] of blocksOf(page, 'bash')
    .join('')
    .replaceAll('\\\n', ' ')
    .matchAll(/(?:^|[ (])toolfold ([a-z][^|#)\n]*)/gm)) {
    const [name, ...words] = split(line);
    const { options } = await buildCommand(name, new Session({ stdout: {}, env: {} }));
    const flags = words
      .slice(0, words.includes('--') ? words.indexOf('--') : undefined)
      .filter((word) => word.startsWith('--'));
    unknown.push(
      ...flags.filter((flag) => flag !== '--help' && !options.some(({ long }) => long === flag.split('=')[0])),
    );
  }
  expect(unknown).toEqual([]);
});

test.each(pages)('the links of %s lead somewhere', (page) => {
  const anchorsOf = (file) =>
    [...read(file).matchAll(/^#+ (.+)$/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)].filter(([, target, anchor]) => {
    const file = target ? path.join(path.dirname(page), target) : page;
    return !fs.existsSync(fromRoot(file)) || (anchor && !anchorsOf(file).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});
