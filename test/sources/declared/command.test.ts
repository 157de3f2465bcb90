import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { localGateway, toolWith } from '../../support/local.ts';

async function script(code, args = [], route = {}, policy = {}) {
  const g = await localGateway();
  g.write('run.cjs', code);
  const command = [process.execPath, 'run.cjs', ...args];
  await g.add(
    's.json',
    toolWith({ connector: 'command', command, ...route }, ['a', 'b', 'c'], { policy: { retry_times: 0, ...policy } }),
  );
  return g;
}

const ARGV = 'console.log(JSON.stringify(process.argv.slice(2)))';

test('a value is one argument, a list is several, and an absent value is none', async () => {
  const { result } = await script(ARGV, ['{{ a }}', '{{ b }}', '{{ c }}', '{% if c %}--c{% endif %}', '--a={{ a }}']);
  const a = '$(echo x); `y` "z" ${HOME} *';
  expect(await result('t', { a, b: [-1, ''] })).toEqual([a, '-1', '', `--a=${a}`]);
});

test('a value cannot pass for an option, except after --', async () => {
  const { attempt, result } = await script(ARGV, ['{{ c }}{{ a }}', '--', '{{ b }}']);
  expect((await attempt('t', { a: '--force' })).error.code).toBe('invalid_arguments');
  expect(await result('t', { b: '--force' })).toEqual(['', '--', '--force']);
});

test('stdin and env carry values, and plain output stays text', async () => {
  const code = 'console.log(require("fs").readFileSync(0, "utf8") + process.env.B)';
  const { result } = await script(code, [], { stdin: '{{ a }}', env: { B: '{{ b }}' } });
  expect(await result('t', { a: '00', b: 7 })).toBe('007');
});

test('a failure gives the exit code and the end of stderr', async () => {
  const { attempt } = await script('console.error("no such shelf"); process.exit(3)');
  expect((await attempt('t')).error.message).toMatch(/exited with code 3: no such shelf$/);
});

test('a program that is not there is named', async () => {
  const { attempt } = await script('', [], { command: ['./no-such-program'] });
  expect((await attempt('t')).error.message).toContain('Cannot start ./no-such-program: there is no such program');
});

test('endless output is refused, and the program is ended', async () => {
  const code =
    'require("fs").writeFileSync("pid", `${process.pid}`); process.stdout.on("error", () => {}); setInterval(() => console.log("x".repeat(999)), 1)';
  const { attempt, read } = await script(code, [], {}, { max_response_bytes: 5000 });
  expect((await attempt('t')).error.code).toBe('too_large');
  await expect.poll(() => isRunning(read('pid'))).toBe(false);
});

test('a cancellation ends the program', async () => {
  const { attempt, read, dir } = await script(
    'require("fs").writeFileSync("pid", `${process.pid}`); setInterval(() => {}, 99)',
  );
  const stop = new AbortController();
  const pending = attempt('t', {}, { signal: stop.signal });
  await expect.poll(() => fs.existsSync(path.join(dir, 'pid')) && read('pid')).toBeTruthy();
  stop.abort();
  expect((await pending).error.code).toBe('cancelled');
  await expect.poll(() => isRunning(read('pid'))).toBe(false);
});

function isRunning(pid) {
  try {
    return process.kill(Number(pid), 0);
  } catch {
    return false;
  }
}
