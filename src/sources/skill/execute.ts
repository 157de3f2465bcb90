import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { propertiesOf } from '../../schema/keywords.ts';
import { withDefaults } from '../defaults.ts';
import type { Invocation } from '../source.ts';
import type { Injected } from './format.ts';
import { Journal } from './journal.ts';
import { noModel, SkillRun } from './run.ts';
import type { Skill } from './skill.ts';
import { asksModel } from './steps.ts';

/** Runs a skill once, in a temporary folder of its own if it asks for one. */
export async function runSkill(skill: Skill, invocation: Invocation): Promise<unknown> {
  const { summary, definition, steps, injected, concurrency } = skill;
  const { args, requestId, signal, askModel } = invocation;
  // Better now than after the steps before it have changed something.
  if (!askModel && asksModel(steps, true)) throw noModel(summary.remoteName);
  signal.throwIfAborted();

  const folder = injected.includes('temp_dir') ? fs.mkdtempSync(path.join(os.tmpdir(), 'toolfold-run-')) : undefined;
  const now = new Date().toISOString();
  const supplied: Record<Injected, unknown> = {
    current_date: now.slice(0, 10),
    current_time: now,
    request_id: requestId,
    temp_dir: folder,
  };
  // An argument that is no input must not pass for the result of a step that was skipped.
  const inputs = Object.entries(withDefaults(args, definition.inputSchema)).filter(([name]) =>
    Object.hasOwn(propertiesOf(definition.inputSchema), name),
  );
  const values = new Map([...inputs, ...injected.map((name) => [name, supplied[name]] as const)]);

  const journal = new Journal(summary.remoteName);
  const ended = new AbortController();
  try {
    return await new Promise((resolve, reject) => {
      // The report is made at once, while the journal still says what is under way.
      signal.addEventListener('abort', () => reject(journal.report(signal.reason)), { signal: ended.signal });
      const run = new SkillRun(invocation, journal, concurrency);
      run.steps(steps, values).then(resolve, (error) => reject(journal.report(error)));
    });
  } finally {
    ended.abort();
    if (folder) fs.rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
