// One line for each kind of source, exported under the value of its `kind` key.
export { declared } from './declared/kind.ts';
export { graphql } from './graphql/kind.ts';
export { mcp } from './mcp/kind.ts';
export { openapi } from './openapi/kind.ts';
export { skill } from './skill/kind.ts';
