import type { Runtime } from '../gateway/runtime.ts';

/** For `Gateway.open`. Nothing more of the model loop loads until a skill asks a model. */
export const answerStep: Runtime['answerStep'] = async (lens, request) =>
  (await import('./step.ts')).runStep(lens, request);
