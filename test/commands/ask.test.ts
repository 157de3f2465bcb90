import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { expect, test, vi } from 'vitest';
import { terminalIn, useSamples } from '../support/interactive.ts';
import { groupOf, modelServer, setModels } from '../support/models.ts';

const samples = useSamples();
const callTool = (tool_name, tool_args) => ['call_tool', { tool_name, tool_args }];
const WRITE = { calls: [callTool('notes_write_note', { title: 'todo', text: 'milk' })] };

async function withModel(...turns) {
  const [w, model] = [await samples(), await modelServer('openai', ...turns)];
  setModels(w, { main: groupOf(model.provider) });
  return { w, model };
}

test('with no model, it gives a command that sets one', async () => {
  const w = await samples();
  const { code, error } = await w.outcome('ask', 'hello');
  const [, key, value] = /config set (\S+) '(.*)'/.exec(error.hint);
  await w.text('config', 'set', key, value);
  expect([code, Object.keys(w.config().models)]).toEqual([2, ['default']]);
  expect((await w.outcome('ask', 'hello', '--model', 'defualt')).error.hint).toContain('default');
});

test('the model gets the view and the replies byte for byte, and each step shows with its tokens', async () => {
  const { w, model } = await withModel(
    {
      text: 'Looking.',
      calls: [
        ['search_tools', { query: 'get order' }],
        ['get_tool_detail', { tool_name: 'shop_get_order' }],
      ],
    },
    { calls: [callTool('shop_get_order', { id: 7 })] },
    { text: 'It has shipped.' },
  );
  const { code, stdout, stderr } = await w.run('ask', 'Where is order 7?', '--stage', 'search');
  expect([code, stdout]).toEqual([0, 'Looking.\nIt has shipped.\n']);

  const view = JSON.parse(await w.text('render-instruction', '--stage', 'search', '--format', 'openai'));
  const { messages, tools } = model.bodies()[2];
  expect({ messages: messages.slice(0, 1), tools }).toEqual(view);
  expect(`${messages[3].content}\n`).toBe(await w.text('search', 'get order', '--llm'));
  expect(JSON.parse(messages[6].content)).toMatchObject({ id: 7, status: 'shipped' });
  expect(stderr).toContain(`→ search_tools {"query":"get order"} · ${countTokens(messages[3].content)} tokens\n`);
  expect(stderr).toMatch(
    /^main · SEARCH · view \d+ tokens\n.*→ get_tool_detail.*→ call_tool.*3 turns · 300 tokens in, 30 out\n$/s,
  );
});

test('a limit is a failure that keeps the steps, which are one run in the audit log', async () => {
  const { w } = await withModel({ calls: [callTool('shop_get_order', { id: 7 })] });
  const outcome = await w.outcome('ask', 'Go', '--max-steps', '3');
  expect(outcome).toMatchObject({
    code: 1,
    ok: false,
    stop: 'max_steps',
    turns: 3,
    error: { hint: 'Raise --max-steps.' },
  });
  expect(outcome.steps.map(({ turn }) => turn)).toEqual([1, 2]);
  expect((await w.json('trace')).calls.map(({ run }) => run)).toEqual([outcome.run, outcome.run]);
  expect((await w.json('trace', outcome.run)).turns.map(({ stop }) => stop)).toEqual(Array(3).fill('tool_calls'));
});

test('a view over the token limit is not sent', async () => {
  const { w, model } = await withModel({ text: 'Hi' });
  expect((await w.outcome('ask', 'Go', '--flat', '--max-tokens', '500')).error.message).toContain('The view alone');
  expect(model.requests).toEqual([]);
});

test('nothing that a model or its provider writes can steer the terminal', async () => {
  const evil = 'a\x1b]0;title\x07\x1b[2J\x9b\u202eb';
  const { w } = await withModel({ text: evil, calls: [[evil, evil], callTool(evil, { [evil]: 1 })] }, [
    400,
    { error: evil },
  ]);
  const { code, stdout, stderr } = await w.run('ask', 'Go');
  expect([code, stdout]).toEqual([1, expect.stringMatching(/^a.*b\n$/)]);
  expect(stdout + stderr).toMatch(/^[\n -~·→]+$/);
});

test('a call that needs confirmation is refused with nobody to ask, and sent with --yes', async () => {
  const { w } = await withModel(WRITE, { text: 'No' }, WRITE, { text: 'Yes' });
  await w.text('govern', 'notes_write_note', '--confirm');
  expect((await w.json('ask', 'Note it')).steps[0].reply).toContain('needs_confirmation');
  expect((await w.json('ask', 'Note it', '--yes')).steps[0].isError).toBe(false);
});

test('at the REPL it asks the person, who can decline', async () => {
  const { w, model } = await withModel(WRITE, { text: 'Left as it was.' });
  await w.text('govern', 'notes_write_note', '--confirm');
  const terminal = terminalIn(w, ['repl']);
  await terminal.until('>');
  terminal.press('ask "Note it"\r');
  await terminal.until('Send this call?');
  terminal.press('n\r');
  await terminal.until('Left as it was.');
  expect(model.bodies()[1].messages.at(-1).content).toContain('declined');
});

test('text shows before the turn ends, and Ctrl-C stops it', async () => {
  const { w } = await withModel({ text: 'So far', cut: 'stall' });
  const child = w.spawned.start('ask', 'Go');
  let stdout = '';
  child.stdout.on('data', (chunk) => {
    stdout += chunk;
  });
  await vi.waitFor(() => expect(stdout).toBe('So far'), 20_000);
  child.kill('SIGINT');
  expect(await child.exited).toBe(process.platform === 'win32' ? 'SIGINT' : 130);
});

test('a tool that is hidden while the model thinks is refused', async () => {
  const hideThenWrite = () => {
    w.edit((config) => Object.assign(config.sources.notes, { deny: ['write_note'] }));
    return WRITE;
  };
  const { w, model } = await withModel(hideThenWrite, { text: 'Done.' });
  await w.text('ask', 'Note milk');
  expect(model.bodies()[1].messages.at(-1).content).toContain('unknown_tool');
});
