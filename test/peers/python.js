// The official Python SDK's server behind toolfold, and its client in front. See .ci/peers.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { BIN, fromRoot, workspace } from '../bench/workspaces.js';

test("Python's client gets the tools, instructions, resources and prompts of Python's server", async () => {
  const w = workspace();
  await w.run('add-mcp', 'py', '--', 'python', fromRoot('test/peers/server.py'));
  const seen = JSON.parse(
    execFileSync('python', [fromRoot('test/peers/client.py'), process.execPath, BIN, 'serve', '--workspace', w.dir]),
  );
  assert.match(seen.instructions, /Weights are in grams/);
  delete seen.instructions;
  assert.deepEqual(seen, {
    tools: ['py_weigh'],
    weight: { grams: 42 },
    isError: true,
    note: 'Note 7',
    prompt: 'Review the crate',
  });
});
