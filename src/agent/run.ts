import type { Scope } from '../catalog/scope.ts';
import type { Runs } from '../gateway/runs/runs.ts';
import type { ScopedGateway } from '../gateway/scoped-gateway.ts';
import type { ViewOptions } from '../gateway/view.ts';

/** Does one task in a run of its own, which ends with it. */
export async function inRun<T>(
  runs: Runs,
  scope: Scope,
  options: ViewOptions,
  work: (scoped: ScopedGateway) => Promise<T>,
): Promise<T> {
  const run = await runs.start(scope, options);
  try {
    return await runs.use(run, scope.tenant, work);
  } finally {
    // The task's outcome matters more, and a run that is left expires.
    await runs.end(run, scope.tenant).catch(() => undefined);
  }
}
