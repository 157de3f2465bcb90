import { PassThrough } from 'node:stream';
import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { COMMANDS } from '../../commands/support/commands.ts';
import { run } from '../../commands/support/run.ts';
import { workspace } from '../support/cli.ts';
import { toolList } from '../support/inputs.ts';

/** Runs a command in this process, with its output on a terminal of that width. */
async function onTerminal(columns, env, ...argv) {
  const [stdin, stdout] = [new PassThrough(), Object.assign(new PassThrough(), { isTTY: true, columns })];
  const printed = stdout.toArray();
  await run(argv, { stdin, stdout, stderr: stdout, env, cwd: '.', signal: new AbortController().signal });
  stdout.end();
  return (await printed).join('');
}

test.each([...COMMANDS.keys()])('the help of %s leads with examples of it, and fits 80 columns', async (name) => {
  const help = await onTerminal(80, {}, name, '--help');
  expect(help).toMatch(new RegExp(`^Examples:\n  toolfold ${name}\\b`));
  expect(help.split('\n').filter((line) => line.length > 80)).toEqual([]);
});

test('the overview leads with examples, names every command and fits 80 columns', async () => {
  const help = await workspace().text('--help');
  expect(help).toMatch(/^Examples:/);
  expect([...COMMANDS.keys()].filter((name) => !help.includes(`\n  ${name} `))).toEqual([]);
  expect(help.split('\n').filter((line) => line.length > 80)).toEqual([]);
});

test('bad usage exits 2 with a suggestion, as JSON when asked', async () => {
  const w = workspace();
  expect(await w.run('serach')).toMatchObject({
    code: 2,
    stdout: '',
    stderr: expect.stringContaining('Did you mean search'),
  });
  expect(await w.outcome('list', '--al')).toEqual({
    code: 2,
    ok: false,
    error: { code: 'usage', message: expect.stringContaining('--all'), hint: 'See `toolfold list --help`.' },
  });
});

test.each([
  [['view'], 'Did you mean render-instruction'],
  [['tools'], 'Did you mean list'],
  [['list', 'shop'], 'give --source NAME'],
  [['call', 'weigh', '--id', '7'], 'as key=value'],
  [['check', '--snapshot', '--update'], '--snapshot needs a value'],
  [['add-mcp', '--', 'node', 'server.js'], 'needs a name, before --'],
])('the likely slip %j is told its fix', async (words, fix) => {
  const w = workspace();
  expect(await w.run(...words)).toMatchObject({ code: 2, stderr: expect.stringContaining(fix) });
  expect(w.files()).toEqual({});
});

test('a failure under --json is told on stderr too, unless the JSON is on the screen', async () => {
  const w = workspace();
  await w.text('add-tools', w.write('in.json', toolList('weigh')), '--name', 'depot');
  for (const command of ['detail', 'call']) {
    const { stdout, stderr } = await w.run(command, 'nothing', '--json');
    expect(stderr).toContain(`error: ${JSON.parse(stdout).error.message}`);
    expect(await onTerminal(80, w.env, command, 'nothing', '--json')).not.toContain('error: ');
  }
});

test('an error breaks between words on a terminal, and keeps a command whole', async () => {
  expect(await onTerminal(28, { NO_COLOR: '1' }, 'list', '--colourful')).toBe(
    "error: Unknown option\n  '--colourful'\nhint: See\n  `toolfold list --help`.\n",
  );
});

test('a table fits the terminal, wide characters too; piped, it is whole and free of controls', async () => {
  const w = workspace();
  const list = toolList('weigh');
  list.tools[0].description = `\x1b[2J${'称量货物'.repeat(20)}`;
  await w.text('add-tools', w.write('in.json', list), '--name', 'depot');
  const screen = await onTerminal(60, w.env, 'list');
  const lines = screen.slice(screen.indexOf('NAME')).trimEnd().split('\n');
  expect(lines.map((line) => stringWidth(line) <= 60)).toEqual([true, true, true]);
  expect(await w.text('list')).toMatch(/^depot_weigh\tdepot\twrite\t\d+\t(称量货物){20}\n$/);
});
