import { withDeadline } from '../call/protect/deadline.ts';
import type { CatalogSource } from '../catalog/catalog.ts';
import { asToolfoldError, type ErrorReport } from '../core/errors.ts';
import type { Lens } from './lens.ts';

const TIMEOUT_HINT = 'Check that it is up, and that this machine can reach it. Allow more time with --timeout.';

export interface Diagnosis {
  source: string;
  kind: string;
  ok: boolean;
  elapsedMs: number;
  /** What was found, for a source that works. */
  detail?: string;
  error?: ErrorReport;
}

interface Options {
  /** Default: each source's own. */
  timeoutMs?: number;
  signal?: AbortSignal;
}

async function diagnose(lens: Lens, { name, config, problem }: CatalogSource, options: Options): Promise<Diagnosis> {
  const { catalog, connections, runtime } = lens;
  const started = performance.now();
  const timeoutMs = options.timeoutMs ?? config.policy?.timeoutMs ?? catalog.config.policy?.timeoutMs;
  const outcome = await withDeadline({ timeoutMs }, options.signal, async ({ signal }) => {
    if (problem) throw problem;
    return connections.use(catalog, name, {}, (connection) => connection.probe(signal));
  }).then(
    (detail) => ({ ok: true, detail }),
    (thrown) => {
      const error = asToolfoldError(thrown).toJSON();
      return { ok: false, error: error.code === 'timeout' ? { ...error, hint: TIMEOUT_HINT } : error };
    },
  );
  const elapsedMs = Math.round(performance.now() - started);
  return { source: name, kind: config.kind, ...runtime.secrets.maskDeep(outcome), elapsedMs };
}

/** Tries the connection and credentials of every enabled source, all at once. No tool that writes is called. */
export function doctor(lens: Lens, options: Options = {}): Promise<Diagnosis[]> {
  const enabled = lens.catalog.sources.filter(({ config }) => config.enabled !== false);
  return Promise.all(enabled.map((source) => diagnose(lens, source, options)));
}
