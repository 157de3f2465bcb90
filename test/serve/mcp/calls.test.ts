import { describe, expect, test } from 'vitest';
import { workspace } from '../../support/cli.ts';
import { connect, WAYS } from '../../support/mcp/clients.ts';
import { MODERN, scripted } from '../../support/mcp/servers.ts';

async function withUpstream() {
  const [w, upstream] = [workspace(), scripted()];
  await w.text('add-mcp', 's', '--', ...upstream.command);
  await w.text('mode', 'full');
  const calls = (name) => upstream.received('tools/call').filter(({ params }) => params.name === name);
  return { w, upstream, calls };
}

describe.each(WAYS)('the $sdk client over $over', (way) => {
  test('gets blocks and progress, cancels, and outlasts the death of an upstream server', async () => {
    const { w, upstream, calls } = await withUpstream();
    const { text, result } = await connect(w, { ...way, isSpawned: true });
    expect(upstream.running()).toEqual([]);

    const image = { type: 'image', mimeType: 'image/png', data: 'iVBORw0KGgo=' };
    const given = { content: [{ type: 'text', text: 'A chart' }, image], structuredContent: { rows: 2 } };
    expect(await result('s_give', { result: given })).toMatchObject({
      content: [{ text: expect.stringContaining('A chart') }, image],
      structuredContent: { rows: 2 },
    });

    const [steps, cancelling] = [[], new AbortController()];
    const onprogress = ({ progress, total }) => steps.push(`${progress}/${total}`) === 2 && cancelling.abort();
    await expect(text('s_wait', { ms: 20, steps: 5000 }, { onprogress, signal: cancelling.signal })).rejects.toThrow();
    expect(steps.slice(0, 2)).toEqual(['1/5000', '2/5000']);
    await expect.poll(() => upstream.received('notifications/cancelled')).toHaveLength(1);

    const pid = await text('s_pid');
    const doomed = result('s_wait', { ms: 60_000 });
    await expect.poll(() => calls('wait')).toHaveLength(2);
    expect(upstream.running()).toEqual([Number(pid)]);
    process.kill(Number(pid), 'SIGKILL');
    expect(await doomed).toMatchObject({ isError: true });
    expect(await text('s_echo', { message: 'back' })).toBe('back');
  });

  test("puts confirmations and upstream servers' questions to its user, and no call runs twice", async () => {
    const { w, calls } = await withUpstream();
    await w.text('add-mcp', 'm', '--', ...MODERN);
    await w.text('govern', 's_ask', '--confirm');
    const actions = ['decline', 'cancel'];
    const answer = () => ({ action: actions.shift() ?? 'accept', content: { name: 'Ada', confirm: true } });
    const { text, heard } = await connect(w, { ...way, answer });
    const args = { message: 'Your name?' };

    expect([await text('s_ask', args), await text('s_ask', args)]).toEqual(
      Array(2).fill(expect.stringContaining('declined')),
    );
    expect(calls('ask')).toEqual([]);
    expect([await text('s_ask', args), await text('m_greet')]).toEqual(['Ada', 'Hello, Ada']);
    expect(calls('ask')).toHaveLength(1);
    expect(heard.questions.slice(2)).toEqual([
      'Run s_ask (risk: write) with these arguments?\n{\n  "message": "Your name?"\n}',
      'Your name?',
      'Who are you?',
    ]);
  });

  test('is refused a call that needs confirmation if it cannot ask, whatever the arguments say', async () => {
    const { w, calls } = await withUpstream();
    await w.text('govern', 's_count', '--confirm', '--exposure', 'proxy-only');
    const { text } = await connect(w, way);
    const yes = { confirm: true, yes: true };
    expect(await text('call_tool', { tool_name: 's_count', tool_args: yes })).toContain('needs_confirmation');
    expect(await text('call_tool', { tool_name: 's_count', ...yes })).toMatch(/^Error/);
    expect(calls('count')).toEqual([]);
    expect(await text('s_ask', { message: 'Your name?' })).toBe('cancel');
  });
});
