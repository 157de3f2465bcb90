import type { Layout } from '../../view/plan.ts';
import type { Trial } from './trial.ts';

/** How one stage did. Turns and tokens are means over its tasks. */
export interface Score {
  stage: Layout;
  passed: number;
  tasks: number;
  turns: number;
  tokens: number;
}

export function scoreOf(stage: Layout, all: readonly Trial[]): Score {
  const trials = all.filter((trial) => trial.stage === stage);
  const mean = (field: 'turns' | 'tokens') => trials.reduce((sum, trial) => sum + trial[field], 0) / trials.length;
  return {
    stage,
    passed: trials.filter(({ ok }) => ok).length,
    tasks: trials.length,
    turns: Math.round(mean('turns') * 10) / 10,
    tokens: Math.round(mean('tokens')),
  };
}

/** The stage that passed the most tasks, and among equals spent the fewest tokens. */
export const bestOf = (scores: readonly Score[]): Layout | undefined =>
  scores.filter(({ passed }) => passed > 0).sort((a, b) => b.passed - a.passed || a.tokens - b.tokens)[0]?.stage;
