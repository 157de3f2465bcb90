import type { Stage } from '../core/tool.ts';
import type { ScopedGateway } from '../gateway/scoped-gateway.ts';
import { foldOf } from '../gateway/view.ts';
import { type CheckResult, verdict } from './result.ts';

export async function checkStage(scoped: ScopedGateway, expected: Stage): Promise<CheckResult> {
  const { stage, reason } = await foldOf(scoped);
  const result = { name: 'stage', ...verdict(stage === expected), actual: stage, limit: expected, message: stage };
  if (result.ok) return result;
  const hint = `If that is meant, set checks.stage (--expect-stage) to ${stage}. \`toolfold mode\` shows each stage.`;
  return { ...result, message: `${stage}, expected ${expected}`, findings: [reason], hint };
}
