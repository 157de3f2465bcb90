import { profileOf } from '../../view/profiles.ts';
import { type ProxyTool, READS_CATALOG } from './proxy.ts';

export const searchProxy: ProxyTool = {
  role: 'search',
  names: { api: 'search_apis', tool: 'search_tools' },
  description: ({ noun }) => `Find ${noun}s by keywords, best first.`,
  arguments: () => ({
    query: { schema: { type: 'string' }, required: true },
    all_words: { schema: { type: 'boolean' }, description: 'Require every word' },
    page: { schema: { type: 'integer' } },
  }),
  isOffered: (catalog, stage) => stage === 'LIST' || stage === 'SEARCH' || Boolean(stage && profileOf(catalog)),
  annotations: () => READS_CATALOG,

  async handle(scoped, args) {
    const { searchReply } = await import('../search.ts');
    const options = { allWords: args.flag('all_words'), page: args.count('page') || undefined };
    return { text: await searchReply(scoped, args.requiredText('query'), options), isError: false };
  },
};
