import type { Found } from '../search/find.ts';

/** What a model gets from the search proxy tool: one line a hit. */
export function searchText({ hits, total }: Found, page: number, offset: number): string {
  if (hits.length === 0) return 'No tool matches. Try other words.';
  const lines = hits.map(({ tool }) => `${tool.name}: ${tool.summary}`);
  const left = total - offset - hits.length;
  return [...lines, ...(left > 0 ? [`${left} weaker matches: use page ${page + 1}, or other words.`] : [])].join('\n');
}
