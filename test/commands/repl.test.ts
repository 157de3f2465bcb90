import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { describe, expect, test } from 'vitest';
import { spawnedTerminalIn, terminalIn, useSamples } from '../support/interactive.ts';
import { KEY } from '../support/terminal.js';

const samples = useSamples();
const script = (place, ...lines) => place.runWith({ input: lines.join('\n') }, 'repl');

describe('piped lines', () => {
  test('run as commands, on connections that stay open', async () => {
    const lines = [
      '\ufeff# A comment\r',
      'call notes_write_note title=todo "text=buy milk"\r',
      '',
      'toolfold call notes_read_note title=todo --json',
      'exit',
      'nonsense',
    ];
    const { code, stdout } = await script(await samples(), ...lines);
    expect(code).toBe(0);
    expect(JSON.parse(stdout.trim().split('\n').at(-1)).result.structuredContent.text).toBe('buy milk');
  });

  test('go on after a failure, which sets the exit code', async () => {
    const { code, stdout, stderr } = await script(await samples(), 'serve', 'search "open', 'config get mode');
    expect(code).toBe(2);
    expect(stdout).toBe('auto\n');
    expect(stderr).toMatch(/needs the terminal[\s\S]*Line 1 failed[\s\S]*inside a quote[\s\S]*Line 2 failed/);
  });

  test('end at a comment, and refuse what only a shell can do', async () => {
    const lines = ["config get mode  # what's set > now", 'search refund > hits.txt', "search '|' refund --limit 1"];
    const { stdout, stderr } = await script(await samples(), ...lines);
    expect(stdout).toMatch(/^auto\nshop_refund_order\t.*\n$/);
    expect(stderr).toMatch(/^error: This is not a shell, so > .*\nhint: .*\nLine 2 failed with exit code 2.\n$/);
  });

  test('take a JSON object without quotes, and say when a stage is saved', async () => {
    const note = { title: "it's } # a | b", text: 'say "x"' };
    const line = `call notes_write_note --args ${JSON.stringify(note, null, 1).replaceAll('\n', '')} --dry-run --json`;
    const { code, stdout, stderr } = await script(await samples(), `${line} # {}`, 'mode list');
    expect([code, stderr]).toEqual([0, 'Saved to toolfold.json.\n']);
    expect(JSON.parse(stdout.split('\n')[0]).request.payload).toMatchObject({ arguments: note });
  });

  test('each print one JSON value under --json, failures too', async () => {
    const { stdout } = await (await samples()).runWith({ input: 'mode\nsearch "open' }, 'repl', '--json');
    expect(
      stdout
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line)),
    ).toMatchObject([{ stage: 'SUMMARY' }, { ok: false }]);
  });

  test('that give a tool something other than JSON are shown what to type', async () => {
    const { stderr } = await script(await samples(), 'get_tool_detail shop_get_order', 'shop_get_order id=7');
    expect(stderr).toContain('`get_tool_detail {"tool_name": …}`');
    expect(stderr).toContain('`call shop_get_order key=value`');
  });

  const call = { tool_name: 'shop_get_order', tool_args: { id: 7 }, select: 'status' };
  const pretty = (value) => JSON.stringify(value, null, '\t').replaceAll('\n', '\r\n');

  test('give one call in any form, with the same reply and cost', async () => {
    const forms = [
      `call_tool ${JSON.stringify(call)}`,
      `call_tool${pretty(call)}`,
      'call_tool tool_name=shop_get_order tool_args.id=7 select=status',
      'call_tool tool_name=shop_get_order tool_args={"id": 7} select=status',
      'call_tool tool_name=shop_get_order tool_args.id=$_.id select=status',
      pretty({ name: 'call_tool', arguments: call }),
      pretty({ id: '1', type: 'function', function: { name: 'call_tool', arguments: JSON.stringify(call) } }),
      pretty({ type: 'tool_use', id: '1', name: 'call_tool', input: call }),
      pretty({ jsonrpc: '2.0', method: 'tools/call', params: { name: 'call_tool', arguments: call } }),
    ];
    const { code, stdout, stderr } = await script(await samples(), ...forms.flatMap((form) => [form, 'reset']));
    expect([code, stdout]).toEqual([0, 'shipped\n'.repeat(forms.length)]);
    expect(new Set(stderr.trim().split('\n')).size).toBe(1);
  });

  test("take a command's JSON over several lines, bare or quoted", async () => {
    const note = pretty({ title: '{ "[', text: 'exit \\' });
    const lines = [note, `'${note}'`].map((json) => `call notes_write_note --args ${json} --dry-run --json`);
    const { stdout } = await script(await samples(), ...lines, "search '{' # {", '#{', 'config get mode');
    const printed = stdout.trim().split('\n');
    for (const line of printed.slice(0, 2))
      expect(JSON.parse(line).request.payload.arguments).toEqual(JSON.parse(note));
    expect(printed.at(-1)).toBe('auto');
  });

  test('go on after JSON that was left open, and run nothing from inside a string', async () => {
    const lines = ['call_tool {', '"a": 1', 'config get mode', 'call_tool {"a": "b', 'config get mode', '"}', '{'];
    const { stdout, stderr } = await script(await samples(), ...lines);
    expect([stdout, stderr.match(/(?<=^Line )\d+/gm)]).toEqual(['auto\n', ['1', '4', '7']]);
  });

  test.each([
    ['{"name": "call_tool", "argumnets": {}}', '"argumnets" is not a key'],
    ['{"tool_name": "shop_get_order"}', 'names no tool'],
    ['get_tool_detail tool_name=@toolfold.json', 'cannot read the file'],
  ])('refuse %s', async (line, said) => {
    expect(await script(await samples(), line)).toMatchObject({
      code: 2,
      stdout: '',
      stderr: expect.stringContaining(said),
    });
  });

  test("playing the model gives the model's exact reply and a running total", async () => {
    const place = await samples();
    const { tokens } = await place.json('mode', 'search');
    const reply = await place.text('search', 'refund', '--llm');
    const line = 'search_tools {"query": "refund"}';
    const { code, stdout, stderr } = await script(place, line, line, 'reset', line);
    expect({ code, stdout }).toEqual({ code: 0, stdout: reply.repeat(3) });
    const turn = countTokens(line) + countTokens(reply.slice(0, -1));
    const totals = [...stderr.matchAll(/Total: ([\d,]+)/g)].map(([, total]) => Number(total.replace(',', '')));
    expect(totals).toEqual([tokens + turn, tokens + 2 * turn, tokens + turn]);
  });

  test('a tool that the stage does not offer is refused', async () => {
    const { code, stdout } = await script(await samples(), 'search_tools {"query": "refund"}', 'notes_list_notes');
    expect(code).not.toBe(0);
    expect(stdout).toMatch(/"search_tools" is not one of the tools[\s\S]*"notes_list_notes" is not one of the tools/);
  });
});

describe('on a terminal', () => {
  test('the prompt follows the stage, and Tab completes commands, tools, arguments and values', async () => {
    const place = await samples();
    const { tokens } = await place.json('mode');
    const repl = spawnedTerminalIn(place, ['repl'], { columns: 120, rows: 40 });
    await repl.until(`SUMMARY ${tokens} tokens >`);
    async function completes(keys, text) {
      repl.press(keys, KEY.tab);
      await repl.until(text);
    }
    await completes('deta', '> detail ');
    await completes(`${KEY.ctrlU}call shop_list_o`, 'call shop_list_orders ');
    await completes('sta', 'status=');
    await completes('sh', 'status=shipped');
    await completes(`${KEY.ctrlC}call_t`, '> call_tool ');
    await completes('{"tool_n', '{"tool_name": ');
    await completes('"shop_list_o', '"shop_list_orders"');
    await completes(', "tool_args": {"st', '{"status": ');
    await completes('"sh', '"status": "shipped"');
    repl.press('}}', KEY.enter, 'mode search', KEY.enter);
    await repl.until(/Total: [\s\S]*SEARCH \d+ tokens · [\d,]+ in all >/);
    repl.press(KEY.ctrlD);
    expect(await repl.exited).toBe(0);
    expect(repl.isRaw).toBe(false);
  });

  test('JSON takes several lines, which Up brings back as one and Ctrl-C drops', async () => {
    const repl = terminalIn(await samples(), ['repl'], { columns: 120, rows: 40 });
    repl.press('call_tool {\r', '"lost": 1,\r');
    await repl.until(/… "lost": 1,\n…/);
    repl.press(
      KEY.ctrlC,
      'call_tool {\r\t"tool_name": "shop_get_order",\r"tool_args": {"id": 7}, "select": "status"}\r',
    );
    await repl.until(/^shipped\nReply.*\n.* >/m);
    repl.press(KEY.up);
    await repl.until('> call_tool { "tool_name": "shop_get_order", "tool_args"');
    repl.press(KEY.ctrlC, 'call_tool tool_name=shop_list_o', KEY.tab);
    await repl.until('tool_name=shop_list_orders');
    repl.press('tool_args.sta', KEY.tab);
    expect(await repl.until('status=')).toContain('> call_tool tool_name=shop_list_orders tool_args.status=');
  });

  test('Ctrl-R finds a line of the history', async () => {
    const place = await samples();
    place.write('.toolfold/state/history', 'config get mode\nsearch refund\nconfig get proxyStyle\nsearch coupon\n');
    const repl = terminalIn(place, ['repl'], { columns: 120, rows: 40 });
    async function shows(keys, line) {
      repl.press(keys);
      await repl.until((screen) => screen.trimEnd().endsWith(line));
    }
    await shows(`draft${KEY.ctrlR}GET`, "'GET': config get proxyStyle");
    await shows(KEY.ctrlR, "'GET': config get mode");
    await shows(KEY.ctrlR, "(no older match) 'GET': config get mode");
    await shows('x', "(no match) 'GETx':");
    await shows(KEY.backspace, "'GET': config get proxyStyle");
    await shows(KEY.ctrlG, 'tokens > draft');
    await shows(`${KEY.ctrlR}ref${KEY.right} --limit 1`, 'tokens > search refund --limit 1');
    repl.press(KEY.ctrlC, KEY.ctrlR, 'mode', KEY.enter);
    expect(await repl.until(/^auto$/m)).toContain('tokens > config get mode\nauto');
  });

  test('history lasts, without secrets', async () => {
    const place = await samples();
    const first = terminalIn(place, ['repl']);
    first.press('call notes_list_notes password=hunter2hunter2', KEY.enter, 'exit', KEY.enter);
    await first.exited;
    expect(place.read('.toolfold/state/history')).not.toContain('hunter2');
    const second = terminalIn(place, ['repl'], { columns: 120, rows: 24 });
    second.press(KEY.up);
    await second.until(/> call notes_list_notes '?password=\*\*\*/);
  });

  test('a line can ask a question, and Ctrl-C ends that line alone', async () => {
    const place = await samples();
    await place.text('govern', 'notes_delete_note', '--confirm');
    const repl = spawnedTerminalIn(place, ['repl'], { columns: 120, rows: 40 });
    repl.press('call notes_delete_note title=returns', KEY.enter);
    await repl.until('[y/N]');
    repl.press(KEY.ctrlC);
    await repl.until(/Interrupted[\s\S]*tokens >/);
    repl.press('call_tool {"tool_name": "notes_delete_note", "tool_args": {"title": "returns"}}', KEY.enter);
    await repl.until(/Interrupted[\s\S]*\[y\/N\]/);
    repl.press('y', KEY.enter);
    expect(await repl.until('Total:')).toContain('"deleted":true');
  });
});
