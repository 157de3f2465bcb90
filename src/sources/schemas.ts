// Each kind's entry under `sources` in toolfold.json. They are apart from kinds.ts, as most commands validate nothing.
export { schema as declared } from './declared/config.ts';
export { schema as graphql } from './graphql/config.ts';
export { schema as mcp } from './mcp/config.ts';
export { schema as openapi } from './openapi/config.ts';
export { schema as skill } from './skill/config.ts';
