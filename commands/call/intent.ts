import { ToolfoldError } from '../../src/core/errors.ts';
import type { ScopedGateway } from '../../src/gateway/scoped-gateway.ts';
import { search } from '../../src/gateway/search.ts';
import { clearWinner } from '../../src/search/find.ts';

const CANDIDATES = 5;

/** The name of the one tool that the words clearly ask for, if it only reads. Otherwise the error lists the candidates. */
export async function toolForIntent(scoped: ScopedGateway, words: string, signal: AbortSignal): Promise<string> {
  const found = await search(scoped, words, { limit: CANDIDATES, signal });
  const winner = clearWinner(found);
  if (winner && [winner, ...(winner.versions ?? [])].every(({ risk }) => risk === 'read')) return winner.name;
  if (found.hits.length === 0) {
    throw new ToolfoldError('unknown_tool', 'No tool matches those words.', { hint: 'Try other words.' });
  }
  const why = winner ? `The best match, ${winner.name}, can change things` : 'No tool is a clear match';
  const candidates = found.hits.map(({ tool }) => `\n- ${tool.name} (${tool.risk}): ${tool.summary}`).join('');
  throw new ToolfoldError('unknown_tool', `${why}, so none was run. The candidates:${candidates}`, {
    hint: 'Call one by its name.',
  });
}
