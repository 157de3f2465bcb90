import type { Command } from 'commander';
import type { Catalog } from '../src/catalog/catalog.ts';
import type { Tool } from '../src/catalog/tool.ts';
import { plural } from '../src/core/text.ts';
import { EXPOSURES, RISKS } from '../src/core/tool.ts';
import { applyOverride, type OverrideTarget, overruled, targetsOf } from '../src/gateway/manage/govern.ts';
import { foldOf, planOf } from '../src/gateway/view.ts';
import { directWarning } from '../src/view/direct.ts';
import type { Override } from '../src/workspace/config/override.ts';
import { fixedValues } from './govern/fixed-values.ts';
import { choiceOption, collect, collectPair, type ScopeFlags, sourceOption } from './support/options.ts';
import type { Session } from './support/session.ts';
import { table } from './support/table.ts';

export const examples = [
  'govern shop_refund_order --risk destructive --confirm',
  "govern 'DELETE *' --exposure hidden",
  'govern shop_list_orders --fix customer_id=1 --keyword purchases',
  'govern shop --defaults --exposure proxy-only',
  'govern shop_refund_order --reset',
];

interface Options extends ScopeFlags, Pick<Override, 'exposure' | 'risk' | 'confirm' | 'description' | 'group'> {
  keyword?: string[];
  fix?: Record<string, string>;
  useVersion?: string;
  defaults?: boolean;
  reset?: boolean;
}

export function define(command: Command, session: Session): void {
  command
    .argument('<tool|glob>', 'with no option, shows how these tools are governed')
    .addOption(choiceOption('--exposure <exposure>', 'how the model gets the tool', EXPOSURES))
    .addOption(choiceOption('--risk <risk>', 'in place of what the source says', RISKS))
    .option('--confirm', 'a person must agree to each call')
    .option('--no-confirm', 'no one need agree')
    .option('--description <text>', "in place of the source's")
    .option('--group <name>', "in place of the source's")
    .option('--keyword <word>', 'one more word that finds the tool (repeatable)', collect)
    .option('--fix <key=value>', 'an argument that the model neither sees nor overrides (repeatable)', collectPair)
    .option('--use-version <version>', 'in place of the highest')
    .option('--defaults', 'take a source, and set the defaults of all its tools')
    .option('--reset', 'first remove what was set for this tool or glob')
    .addOption(sourceOption())
    .action(async (text: string, options: Options) => {
      const { catalog } = await session.scoped(options);
      const targets: OverrideTarget[] = options.defaults
        ? [{ source: text, tools: catalog.source(text).tools }]
        : targetsOf(catalog, text);
      const {
        exposure,
        risk,
        confirm,
        description,
        group,
        keyword: keywords,
        useVersion: version,
        fix,
        reset,
      } = options;
      const governed = targets.flatMap(({ tools }) => tools);
      const fixed = fix && (await fixedValues(session, catalog, governed, fix));
      const change: Override = { exposure, risk, confirm, description, group, keywords, version, fixed };
      if (reset || Object.values(change).some((value) => value !== undefined)) {
        await (await session.gateway()).update((draft) => {
          for (const target of targets) applyOverride(draft, target, change, reset);
        });
      }
      await report(session, new Set(governed.map(({ name }) => name)), change);
    });
}

async function report(session: Session, names: Set<string>, change: Override): Promise<void> {
  const { out } = session;
  const scoped = await session.scoped();
  const governed = scoped.catalog.all.filter(({ name }) => names.has(name));
  const { stage } = await foldOf(scoped);
  const warnings = [
    overruled(governed, change) ?? [],
    directWarning(scoped.catalog, await planOf(scoped)) ?? [],
  ].flat();
  for (const warning of warnings) out.warn(warning);

  const tools = governed.map((tool) => rowOf(scoped.catalog, tool));
  await out.result({ ok: true, tools, stage, warnings }, ({ bold }) =>
    table(out, tools, [
      { head: 'name', cell: ({ name }) => name, paint: bold },
      { head: 'exposure', cell: ({ exposure }) => exposure },
      { head: 'risk', cell: ({ risk }) => risk },
      { head: 'confirm', cell: ({ confirm }) => (confirm ? 'yes' : 'no') },
      { head: 'fixed', cell: ({ fixed }) => fixed.join(', '), flexible: true },
      { head: 'rule', cell: ({ rule }) => rule, flexible: true },
    ]),
  );
  if (!out.isJson && out.columns !== undefined)
    out.note(`${plural(tools.length, 'tool')}. The catalog is at stage ${stage}.`);
}

function rowOf(catalog: Catalog, tool: Tool) {
  const { name, exposure, risk, confirm, group, summary: description, version, rule, override } = tool;
  const fixed = catalog.fixedArguments(tool).map(({ path }) => path.join('.'));
  return { name, exposure, risk, confirm, group, description, version, keywords: override.keywords ?? [], fixed, rule };
}
