import { configJsonSchema } from '../../src/workspace/config/json-schema.ts';
import { schemaSections } from './schema-sections.js';

export const settingsPage = () => [
  '# Settings',
  'These are the keys of `toolfold.json`. Edit the file, which may hold comments, or use `toolfold config set KEY VALUE`.\nA key is a dotted path, such as `sources.shop.policy.timeoutMs`; put a part that holds a dot in double quotes.',
  ...schemaSections(configJsonSchema('inline'), 'Top level'),
];
