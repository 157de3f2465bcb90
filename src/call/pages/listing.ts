import { ArgumentSchema } from '../arguments/place.ts';
import type { Call } from '../context.ts';
import { fieldAt } from './fields.ts';
import type { Listing } from './page.ts';

/** What a tool's definition and its user say of its pages. A fixed argument is not in the schema, so it never pages. */
export function listingOf({ host, tool, definition }: Call): Listing {
  const { inputSchema, locations = {} } = definition;
  const schema = ArgumentSchema.of(inputSchema, host.catalog.schemas(tool));
  const inBody = locations.body === 'body' ? schema.child('body').names : [];
  const paths = [
    ...schema.names.filter((name) => locations[name] !== 'path').map((name) => [name]),
    ...inBody.map((name) => ['body', name]),
  ];
  const stated = tool.override.paging ?? {};
  if (stated.argument) paths.push(stated.argument.split('.'));
  return {
    schema,
    places: paths.map((path) => fieldAt(path, undefined)),
    query: schema.names.filter((name) => locations[name] === 'query'),
    stated,
  };
}
