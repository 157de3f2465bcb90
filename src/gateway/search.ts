import { CatalogIndex } from '../search/catalog-index.ts';
import { type Found, find, type SearchOptions } from '../search/find.ts';
import { searchText } from '../view/search-reply.ts';
import type { Lens } from './lens.ts';

const PAGE_SIZE = 8;

/** The visible tools that best match a query. The first search of a source builds its index. */
export async function search(lens: Lens, query: string, options: SearchOptions = {}): Promise<Found> {
  const index = lens.memo('search index', () => new CatalogIndex(lens.catalog, lens.runtime.workspace.cache));
  return find(index, query, options);
}

export interface PageOptions extends Omit<SearchOptions, 'offset'> {
  /** From 1. */
  page?: number;
}

/** What the search proxy tool returns. */
export async function searchReply(lens: Lens, query: string, options: PageOptions = {}): Promise<string> {
  const { page = 1, limit = PAGE_SIZE } = options;
  const offset = (page - 1) * limit;
  return searchText(await search(lens, query, { ...options, limit, offset }), page, offset);
}
