import type { Catalog, CatalogSource } from '../../catalog/catalog.ts';
import type { Tool } from '../../catalog/tool.ts';
import { collectionsOf, itemFields, listsIn, nounOf } from './collections.ts';
import type { SchemaField } from './field.ts';

/** How the name of an id ends, as in `file_id`, `petId` and `issue_number`. */
const ID_ENDING = /(?:^|[_-])(?:id|gid|sid|uuid|number)$|(?<=[a-z])I[dD]$/;

const toolFor = (source: CatalogSource, wanted: string) =>
  source.candidates('endpoint', wanted.toLowerCase()).find(({ endpoint }) => endpoint === wanted);

/** `/pets/{id}` takes its id from `GET /pets`, if what that lists has such a field. */
function byPath(source: CatalogSource, { endpoint = '' }: Tool, name: string): Tool | undefined {
  const [, collection, segment = ''] = /^\S+ (.*\/([^/{}]+))\/$/.exec(endpoint.split(`{${name}}`)[0] ?? '') ?? [];
  const ending = ID_ENDING.exec(name)?.[0].replace(/^[_-]/, '');
  if (!collection || (!ending && nounOf(name) !== nounOf(segment))) return undefined;
  const lister = ['', '/', '/list', '/json'].map((end) => toolFor(source, `GET ${collection}${end}`)).find(Boolean);
  const lists = lister && listsIn(source.snapshot, lister.index);
  const wanted = [name, ending ?? 'id'].map((each) => each.toLowerCase());
  const hasField = (list: SchemaField) => itemFields(list).some((field) => wanted.includes(field.toLowerCase()));
  return (lists ? lists.some(hasField) : ending) ? lister : undefined;
}

/** Words that an API uses for many things, so a list of that name is no evidence. */
const VAGUE = /^(?:|kei|field|valu|name|type|token|item|object|resourc|entri|messag|content)$/;

/** `channel` or `channel_id` comes from the one tool that lists channels. */
function byResponse(source: CatalogSource, { name, schema }: SchemaField): Tool | undefined {
  const description = String(schema.description);
  const mayBeId =
    schema.type === 'string' &&
    !schema.enum &&
    !name.endsWith('s') &&
    (/\bid\b/i.test(description) || !/\bname\b/i.test(description));
  const noun = nounOf(name.replace(ID_ENDING, ''));
  if (!(ID_ENDING.test(name) ? !name.endsWith('number') : mayBeId) || VAGUE.test(noun)) return undefined;
  const listers = collectionsOf(source.snapshot).flatMap(
    ([each, index]) => (each === noun && source.toolAt(index)) || [],
  );
  const plain = listers.length > 1 ? listers.filter(({ remoteName }) => /list/i.test(remoteName)) : listers;
  return plain.length === 1 ? plain[0] : undefined;
}

/** For each required id whose origin is sure, a line that names the visible tool which gives it. */
export function idSourceLines(catalog: Catalog, tool: Tool, input: SchemaField): string[] {
  const source = catalog.source(tool.source);
  const { endpoint = '' } = tool;
  const linked = new Map(Object.entries(source.snapshot.info.links?.[endpoint] ?? {}));
  const required = input.fields
    .flatMap((field) => (field.name === 'body' ? field.fields : field))
    .filter(({ isRequired }) => isRequired);
  return required.flatMap((field) => {
    const link = linked.get(field.name);
    const isInPath = endpoint.includes(`{${field.name}}`);
    const giver = link
      ? toolFor(source, link)
      : isInPath
        ? byPath(source, tool, field.name)
        : byResponse(source, field);
    return giver && giver.name !== tool.name && giver.exposure !== 'hidden' ? `${field.name}: from ${giver.name}` : [];
  });
}
