import { toJSONSchema } from 'zod/v4/core';
import { taskSchema } from '../../src/agent/eval/tasks.ts';
import { toolSchema } from '../../src/sources/declared/routed-tool.ts';
import { skillSchema, stepSchema } from '../../src/sources/skill/format.ts';
import { FILTER_NAMES } from '../../src/sources/template-filters.ts';
import { code } from './markdown.js';
import { schemaSections } from './schema-sections.js';

const sections = (schema, name) => schemaSections(toJSONSchema(schema, { unrepresentable: 'any' }), name, `${name}.`);

export const filesPage = () => [
  '# Files of tools, skills and tasks',
  'These files are YAML or JSON. One of `add-tools` or `add-skills` holds one record, a list, or a list under `tools` or\n`skills`. One of `eval` holds a list under `tasks`. [Write your own tools](../own-tools.md) has examples.',
  `Templates and bindings take these filters: ${FILTER_NAMES.toSorted().map(code).join(', ')}.`,
  ...sections(toolSchema, 'tool'),
  ...sections(skillSchema, 'skill'),
  ...sections(stepSchema, 'step'),
  ...sections(taskSchema, 'task'),
];
