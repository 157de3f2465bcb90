import type { Command } from 'commander';
import { ToolfoldError } from '../src/core/errors.ts';
import { search, searchReply } from '../src/gateway/search.ts';
import type { Found } from '../src/search/find.ts';
import { integerFrom, type ScopeOptions, sourceOption } from './support/options.ts';
import type { Session } from './support/session.ts';
import { table } from './support/table.ts';

export const examples = ['search refund an order', 'search order --llm', 'search --batch queries.txt --limit 5'];

interface Options extends ScopeOptions {
  limit?: number;
  allWords?: boolean;
  batch?: string;
  llm?: boolean;
}

const jsonOf = ({ hits, total }: Found) => ({
  results: hits.map(({ tool: { name, remoteName, endpoint, summary }, score }) => ({
    name,
    remoteName,
    endpoint,
    description: summary,
    score,
  })),
  total,
});

export function define(command: Command, session: Session): void {
  command
    .argument('[words...]', 'what the tool should do')
    .option('--limit <n>', 'the most results', integerFrom(1))
    .option('--all-words', 'only tools that hold every word')
    .option('--batch <file>', 'one query a line in, one JSON object a line out; - is standard input')
    .option('--llm', 'print what a model would get')
    .addOption(sourceOption())
    .action(async (words: string[], options: Options) => {
      const { out } = session;
      const lens = await session.lens(options);
      if (options.batch !== undefined) {
        const text = await (await import('./support/input.ts')).readInput(session, options.batch);
        for (const query of text.replace(/\n$/, '').split('\n'))
          out.json(jsonOf(await search(lens, query, options)), 0);
        return;
      }
      if (words.length === 0) throw new ToolfoldError('usage', 'Give words to search for.');
      if (options.llm) return out.print(await searchReply(lens, words.join(' '), options));
      const found = await search(lens, words.join(' '), options);
      await out.result(jsonOf(found), () =>
        table(out, found.hits, [
          { head: 'tool', cell: ({ tool }) => tool.name },
          { head: 'description', cell: ({ tool }) => tool.summary, flexible: true },
        ]),
      );
    });
}
