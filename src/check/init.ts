import { ToolfoldError } from '../core/errors.ts';
import type { Gateway } from '../gateway/gateway.ts';
import { foldOf } from '../gateway/view.ts';
import type { Tokenizer } from '../view/tokens.ts';
import { type Checks, LINT_RULES } from '../workspace/config/checks.ts';
import { DATA_DIR } from '../workspace/layout.ts';
import { type CheckOptions, runChecks } from './check.ts';
import { DEFAULT_GROWTH } from './growth.ts';

const HEADROOM = 1.1;

/** A tenth more, rounded up to two significant digits. */
function withHeadroom(tokens: number): number {
  const step = 10 ** Math.max(1, String(Math.ceil(tokens * HEADROOM)).length - 2);
  return Math.ceil((tokens * HEADROOM) / step) * step;
}

/** Saves checks that pass today, and fail when things get worse. The snapshot is left for the first run to write. */
export async function initChecks(
  gateway: Gateway,
  tokenizer: Tokenizer | undefined,
  options: CheckOptions,
): Promise<Checks> {
  if (Object.keys(gateway.state.config.checks ?? {}).length > 0) {
    const hint = 'Edit them, or remove them first with `toolfold config unset checks`.';
    throw new ToolfoldError('usage', 'toolfold.json already has checks.', { hint });
  }
  const budgets = { maxTokens: 0, maxSourceTokens: { '*': 0 }, maxDetailTokens: 0, maxTripTokens: 0 };
  const { checks: measured } = await runChecks(
    gateway,
    { ...budgets, maxUnfindable: 0, lint: true, tokenizer },
    options,
  );
  const unreadable = measured.find(({ name }) => name === 'sources');
  if (unreadable)
    throw new ToolfoldError('invalid_file', unreadable.findings?.join('\n') ?? '', { hint: unreadable.hint });

  const today = (check: string) => Number(measured.find(({ name }) => name === check)?.actual ?? 0);
  const scoped = gateway.scoped();
  const sources = [...new Set(scoped.catalog.tools.map(({ source }) => source))];
  const allowed = LINT_RULES.map((rule) => [rule, today(`lint:${rule}`)] as const).filter(([, count]) => count > 0);
  const checks: Checks = {
    maxTokens: withHeadroom(today('view')),
    maxSourceTokens: Object.fromEntries(sources.map((name) => [name, withHeadroom(today(`source:${name}`))])),
    maxDetailTokens: withHeadroom(today('detail')),
    maxTripTokens: withHeadroom(today('trip')),
    maxGrowth: DEFAULT_GROWTH,
    stage: (await foldOf(scoped)).stage,
    maxUnfindable: today('unfindable'),
    snapshots: [{ file: `${DATA_DIR}/view.txt` }],
    lint: allowed.length > 0 ? { rules: Object.fromEntries(allowed) } : true,
    tokenizer,
  };
  await gateway.update(({ config }) => {
    config.checks = checks;
  });
  return checks;
}
