// The view as a vitest snapshot, for a project that keeps its snapshots there. `vitest -u` accepts a change.
import { execFileSync } from 'node:child_process';
import { createRequire } from 'node:module';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';

const installed = createRequire(path.resolve('package.json')).resolve('toolfold/package.json');
const bin = path.join(path.dirname(installed), 'bin/toolfold.js');
const workspace = fileURLToPath(new URL('.', import.meta.url));

const toolfold = (...args) => execFileSync(process.execPath, [bin, ...args, '--workspace', workspace]).toString();

test('the model is given the view that was reviewed', async () => {
  await expect(toolfold('render-instruction')).toMatchFileSnapshot('__snapshots__/view.txt');
});

// To add a call to the file, run it with --record.
test('a recorded call gives the model the same reply, with no server', () => {
  const reply = toolfold('call', 'status_get_outages', '--llm', '--replay', path.join(workspace, 'calls.jsonl'));
  expect(reply).toContain('Email is delayed.');
});
