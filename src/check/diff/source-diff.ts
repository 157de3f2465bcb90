import type { CatalogSource } from '../../catalog/catalog.ts';
import type { Tool } from '../../catalog/tool.ts';
import { stringifyJson } from '../../core/json.ts';
import type { Snapshot } from '../../core/snapshot.ts';
import { kindOf } from '../../workspace/config/source.ts';
import { type CompareSchemas, type SchemaChange, schemaComparer } from './schema-changes.ts';

export interface ToolDiff {
  name: string;
  summary: string;
  /** The model does not get it, so no change of it breaks anything. */
  hidden: boolean;
  breaking: boolean;
  changes: SchemaChange[];
}

export interface SourceDiff {
  added: ToolDiff[];
  removed: ToolDiff[];
  changed: ToolDiff[];
  /** Of the source itself. */
  changes: SchemaChange[];
}

const note = (text: string, breaking = false): SchemaChange => ({ text, breaking });

const reworded = (what: string, before = '', after = ''): SchemaChange[] =>
  before === after ? [] : [{ ...note(`the ${what} changed`), before, after }];

/** The snapshot's own account of a tool, which no override covers up. */
const savedAs = (snapshot: Snapshot, { index }: Tool) => ({ ...snapshot.tools[index], ...snapshot.definition(index) });

const TRAITS = ['endpoint', 'risk', 'deprecated', 'group', 'version', 'idempotent', 'canary', 'uses'] as const;
const WORKINGS = ['binding', 'routes', 'policy', 'locations', 'annotations'] as const;

function toolChanges(from: Snapshot, old: Tool, to: Snapshot, tool: Tool, compare: CompareSchemas): SchemaChange[] {
  const [was, is] = [savedAs(from, old), savedAs(to, tool)];
  const differs = (key: keyof typeof was) => stringifyJson(was[key]) !== stringifyJson(is[key]);
  const inSchema = (direction: 'input' | 'output') => {
    const [before, after] = [was[`${direction}Schema`], is[`${direction}Schema`]];
    if (before && after) return compare(before, after, direction);
    return before === after ? [] : [note(`the ${direction} schema ${before ? 'was removed' : 'is new'}`, !after)];
  };
  const changes = [
    ...(old.exposure !== 'hidden' && tool.exposure === 'hidden' ? [note(`it is now hidden: ${tool.rule}`, true)] : []),
    ...reworded('description', was.description, is.description),
    ...TRAITS.filter(differs).map((key) => note(`${key}: ${was[key] ?? 'none'} → ${is[key] ?? 'none'}`)),
    ...inSchema('input'),
    ...inSchema('output'),
  ];
  return changes.length === 0 && WORKINGS.some(differs) ? [note('the way it is called changed')] : changes;
}

/** A lone tool keeps its label from version to version, so that a new version reads as a change. */
const byLabel = ({ tools }: CatalogSource) =>
  new Map(
    tools.flatMap((tool) => [
      [tool.name, tool] as const,
      ...(tool.versions ?? [])
        .filter(({ index }) => index !== tool.index)
        .map((other) => [`${tool.name}@${other.version}`, other] as const),
    ]),
  );

/** How one source's tools differ between two catalogs. Their order does not count. */
export function diffSource(before: CatalogSource, after: CatalogSource): SourceDiff {
  const diff: SourceDiff = { added: [], removed: [], changed: [], changes: [] };
  const [from, to] = [before.snapshot, after.snapshot];
  if (from.bytes.equals(to.bytes)) return diff;
  const [had, has] = [byLabel(before), byLabel(after)];
  const compare = schemaComparer(from, to);
  const entry = (name: string, { summary, exposure }: Tool) => ({ name, summary, hidden: exposure === 'hidden' });

  for (const [name, tool] of has)
    if (!had.has(name)) diff.added.push({ ...entry(name, tool), breaking: false, changes: [] });
  for (const [name, old] of had) {
    const tool = has.get(name);
    const wasVisible = old.exposure !== 'hidden';
    if (!tool) {
      diff.removed.push({ ...entry(name, old), breaking: wasVisible, changes: [] });
      continue;
    }
    const changes = toolChanges(from, old, to, tool, compare)
      .map((change) => ({ ...change, breaking: change.breaking && wasVisible }))
      .sort((a, b) => Number(b.breaking) - Number(a.breaking));
    if (changes[0]) diff.changed.push({ ...entry(name, tool), breaking: changes[0].breaking, changes });
  }
  if (before.problem) return diff;
  diff.changes = [
    ...reworded("source's title", from.info.title, to.info.title),
    ...reworded("source's description", from.info.description, to.info.description),
    ...kindOf(after.config)
      .diff(from.info, to.info)
      .map((change) => note(change)),
  ];
  return diff;
}

export const sizeOf = ({ added, removed, changed, changes }: SourceDiff): number =>
  added.length + removed.length + changed.length + changes.length;
