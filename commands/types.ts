import type { Command } from 'commander';
import { declarationsOf } from '../src/view/typescript.ts';
import { readOnlyOption, type ScopeFlags, sourceOption, tenantOption } from './support/options.ts';
import type { Session } from './support/session.ts';

export const examples = ['types > tools.d.ts', 'types --source shop --read-only > shop.d.ts'];

export function define(command: Command, session: Session): void {
  command
    .addOption(sourceOption())
    .addOption(tenantOption())
    .addOption(readOnlyOption())
    .action(async (options: ScopeFlags) => {
      const text = declarationsOf((await session.scoped(options)).catalog);
      await session.out.result({ text }, () => text);
    });
}
