import type { Command } from 'commander';
import { type LoopLimits, MAX_STEPS, MAX_TOKENS } from '../../src/agent/loop.ts';
import { integerFrom, readOnlyOption, type ScopeFlags, sourceOption, tenantOption } from '../support/options.ts';

export interface ModelOptions extends LoopLimits, ScopeFlags {
  model?: string;
  yes?: boolean;
}

/** The options that `ask` and `eval` share. */
export const withModelOptions = (command: Command): Command =>
  command
    .option('-m, --model <group>', 'the model group; by default `default`, else the first')
    .option('--max-steps <n>', 'the most turns of the model for a task', integerFrom(1), MAX_STEPS)
    .option('--max-tokens <n>', 'the most tokens read and written for a task', integerFrom(1), MAX_TOKENS)
    .option('-y, --yes', 'agree to every call that needs confirmation')
    .addOption(readOnlyOption())
    .addOption(sourceOption())
    .addOption(tenantOption());
