import { asToolfoldError } from '../core/errors.ts';
import type { EmbeddingScores } from '../search/ranking.ts';
import { embedder } from '../search/semantic/endpoint.ts';
import { SemanticIndex } from '../search/semantic/semantic-index.ts';
import type { ScopedGateway } from './scoped-gateway.ts';

const WEIGHT = 0.5;
/** How long an endpoint that failed is left alone, so that each search does not wait for it. */
const PAUSE_MS = 30_000;

/** Asks the embeddings endpoint. If that fails it warns and gives nothing, and the search goes by words alone. */
export async function embeddingScoresOf(
  scoped: ScopedGateway,
  query: string,
  signal?: AbortSignal,
): Promise<EmbeddingScores | undefined> {
  const { catalog, runtime } = scoped;
  const config = catalog.config.embeddings ?? {};
  const semantic = scoped.memo('semantic search', () => ({
    index: new SemanticIndex(catalog, runtime.workspace.cache, config),
    pausedUntil: 0,
  }));
  if (Date.now() < semantic.pausedUntil) return undefined;
  try {
    await runtime.secrets.unlock();
    const similarities = await semantic.index.similarities(query, embedder(config, runtime.secrets, signal));
    return { similarities, weight: config.weight ?? WEIGHT };
  } catch (thrown) {
    signal?.throwIfAborted();
    semantic.pausedUntil = Date.now() + PAUSE_MS;
    const { message, hint } = asToolfoldError(thrown).toJSON();
    runtime.onWarning(
      runtime.secrets.mask(`Searching by words alone, as embeddings failed: ${message} ${hint}`.trim()),
    );
    return undefined;
  }
}
