import { CatalogIndex } from '../search/catalog-index.ts';
import { find, type RankingOptions, type SearchHits } from '../search/find.ts';
import { searchText } from '../view/search-reply.ts';
import type { ScopedGateway } from './scoped-gateway.ts';

/** The characters of a query that are read. */
const LONGEST_QUERY = 2000;
const PAGE_SIZE = 8;

interface GatewaySearchOptions extends RankingOptions {
  /** Ends the wait for an embeddings endpoint. */
  signal?: AbortSignal;
}

/** The visible tools that best match a query. The first search of a source builds its index. */
export async function search(
  scoped: ScopedGateway,
  query: string,
  options: GatewaySearchOptions = {},
): Promise<SearchHits> {
  const { catalog, runtime } = scoped;
  const text = query.slice(0, LONGEST_QUERY);
  const index = scoped.memo('search index', () => new CatalogIndex(catalog, runtime.workspace.cache));
  const isSemantic = catalog.config.embeddings?.url && !options.typing && text.trim() !== '';
  const embedding = isSemantic
    ? await (await import('./embeddings.ts')).embeddingScoresOf(scoped, text, options.signal)
    : undefined;
  return find(index, text, options, embedding);
}

interface SearchPageOptions extends Omit<GatewaySearchOptions, 'offset'> {
  /** From 1. */
  page?: number;
}

/** What the search proxy tool returns. */
export async function searchReply(
  scoped: ScopedGateway,
  query: string,
  options: SearchPageOptions = {},
): Promise<string> {
  const { page = 1, limit = PAGE_SIZE, allWords } = options;
  const found = await search(scoped, query, { ...options, limit, offset: (page - 1) * limit });
  return searchText(found, { page, pages: Math.ceil(found.total / limit), allWords });
}
