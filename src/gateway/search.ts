import { CatalogIndex } from '../search/catalog-index.ts';
import { type Found, find, type SearchOptions } from '../search/find.ts';
import { searchText } from '../view/search-reply.ts';
import type { Lens } from './lens.ts';

/** The characters of a query that are read. */
const LONGEST_QUERY = 2000;
const PAGE_SIZE = 8;

interface Options extends SearchOptions {
  /** Ends the wait for an embeddings endpoint. */
  signal?: AbortSignal;
}

/** The visible tools that best match a query. The first search of a source builds its index. */
export async function search(lens: Lens, query: string, options: Options = {}): Promise<Found> {
  const { catalog, runtime } = lens;
  const text = query.slice(0, LONGEST_QUERY);
  const index = lens.memo('search index', () => new CatalogIndex(catalog, runtime.workspace.cache));
  const isSemantic = catalog.config.embeddings?.url && !options.typing && text.trim() !== '';
  const meaning = isSemantic ? await (await import('./meaning.ts')).meaningOf(lens, text, options.signal) : undefined;
  return find(index, text, options, meaning);
}

interface PageOptions extends Omit<Options, 'offset'> {
  /** From 1. */
  page?: number;
}

/** What the search proxy tool returns. */
export async function searchReply(lens: Lens, query: string, options: PageOptions = {}): Promise<string> {
  const { page = 1, limit = PAGE_SIZE, allWords } = options;
  const found = await search(lens, query, { ...options, limit, offset: (page - 1) * limit });
  return searchText(found, { page, pages: Math.ceil(found.total / limit), allWords });
}
