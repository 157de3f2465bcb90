import type { Runtime } from '../gateway/runtime.ts';

/** For `Gateway.open`. Nothing more of the model loop loads until a skill asks a model. */
export const answerStep: Runtime['answerStep'] = async (scoped, request) =>
  (await import('./step.ts')).runStep(scoped, request);
