import type { Catalog } from '../../catalog/catalog.ts';
import type { Tool } from '../../catalog/tool.ts';
import type { JsonSchema } from '../../core/tool.ts';
import { type Direction, lookupFor } from '../../schema/resolve.ts';
import { inEdition } from '../editions.ts';
import { instructionsOf } from '../server-instructions.ts';
import { SchemaField } from './field.ts';
import { idSourceLines } from './id-sources.ts';

/** A tool, ready to be described. */
export interface DetailSubject {
  tool: Tool;
  /** As a field, so that a path can open it as it opens the others. */
  description: SchemaField;
  /** Those of the tool's server. */
  instructions: SchemaField | undefined;
  input: SchemaField;
  output: SchemaField | undefined;
  /** From edition 2: where its required ids come from. */
  idSources(): string[];
}

export function subjectOf(catalog: Catalog, tool: Tool): DetailSubject {
  const { description, inputSchema, outputSchema } = catalog.definition(tool);
  const root = (name: string, schema: JsonSchema, direction: Direction) =>
    new SchemaField(
      schema,
      { lookup: lookupFor(schema, catalog.schemas(tool)), direction, isConcise: inEdition(catalog, { since: 2 }) },
      { name, role: 'root' },
    );
  const input = root('', inputSchema, 'input');
  /** An argument keeps its name in a path, so these give way. */
  const free = (name: string): string => (input.fields.some((field) => field.name === name) ? free(`_${name}`) : name);
  const instructions = instructionsOf(catalog, tool.source);
  let idSources: string[] | undefined;
  return {
    tool,
    idSources: () => (idSources ??= inEdition(catalog, { since: 2 }) ? idSourceLines(catalog, tool, input) : []),
    instructions: instructions ? root(free('instructions'), { description: instructions }, 'output') : undefined,
    description: root(free('description'), { description }, 'output'),
    input,
    output: outputSchema && root(free('response'), outputSchema, 'output'),
  };
}
