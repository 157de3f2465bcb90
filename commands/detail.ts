import type { Command } from 'commander';
import { detailJson, detailReply } from '../src/gateway/detail.ts';
import { type DetailOptions, detailText } from '../src/view/detail/detail.ts';
import { exactSchema } from '../src/view/detail/exact.ts';
import { partAt } from '../src/view/detail/path.ts';
import { subjectOf } from '../src/view/detail/subject.ts';
import { callCommand, detailReport } from './support/detail-report.ts';
import { type ScopeOptions, tenantOption } from './support/options.ts';
import type { Session } from './support/session.ts';

export const examples = [
  'detail shop_create_order',
  'detail "POST /orders" --llm',
  'detail shop_create_order --path body.items',
  'detail shop_create_order --schema',
];

interface Options extends DetailOptions, ScopeOptions {
  llm?: boolean;
}

async function run(session: Session, spelling: string, { llm, path, schema, ...scope }: Options): Promise<void> {
  const { out } = session;
  const lens = await session.lens(scope);
  if (llm) {
    const text = await detailReply(lens, spelling, { path, schema });
    return out.result({ text }, () => text);
  }
  const { catalog } = lens;
  const subject = subjectOf(catalog, catalog.lookup.get(spelling));
  const { field } = partAt(subject, path ?? '');
  if (schema) return out.json(exactSchema(field), out.isJson ? undefined : 2);
  if (path && out.isJson) return out.json({ name: subject.tool.name, path, schema: exactSchema(field) });
  if (path) return out.print(detailText(subject, { path }, () => true));
  if (out.isJson) return out.json({ ...detailJson(lens, spelling), command: callCommand(subject) });
  out.print(detailReport(catalog, subject, await out.style()));
}

export function define(command: Command, session: Session): void {
  command
    .argument('<tool>', 'its name, its remote name, or METHOD /path')
    .option('--path <path>', 'open one part, such as body.items or response')
    .option('--schema', 'print the exact JSON Schema of the arguments, or of --path')
    .option('--llm', 'print what a model would get')
    .addOption(tenantOption())
    .action((spelling: string, options: Options) => run(session, spelling, options));
}
