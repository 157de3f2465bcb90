// Turns a JSON Schema into one table for each object in it. An object that is used in several places is described once.
import { code, table } from './markdown.js';

const variantsOf = (schema) => (schema.oneOf ?? schema.anyOf ?? schema.allOf)?.flatMap(variantsOf) ?? [schema];
const anchorOf = (title) =>
  title
    .toLowerCase()
    .replace(/[^\w -]/g, '')
    .replaceAll(' ', '-');

/** The key that tells the variants of a union apart, such as a source's `kind`. */
const tagOf = (objects) =>
  Object.keys(objects[0].properties).find((key) =>
    objects.every(({ properties }) => properties[key]?.const !== undefined),
  );

export function schemaSections(root, rootTitle, rootPath = '') {
  const titles = new Map();
  const sections = [];

  /** Queues a table for the objects that a key can hold, and links to it. */
  function link(objects, path) {
    const identity = JSON.stringify(objects.map(({ properties }) => properties));
    if (!titles.has(identity)) {
      titles.set(identity, path);
      sections.push({ title: path, path: `${path}.`, objects });
    }
    return `[object](#${anchorOf(titles.get(identity))})`;
  }

  function typeOf(schema, path) {
    const variants = variantsOf(schema);
    const objects = variants.filter(({ properties }) => properties);
    const others = variants.filter(({ properties }) => !properties).map((variant) => simpleTypeOf(variant, path));
    return [...new Set(others), ...(objects.length > 0 ? [link(objects, path)] : [])].join(' or ');
  }

  function simpleTypeOf({ const: only, enum: choices, type, items, additionalProperties: values }, path) {
    if (choices || only !== undefined) return (choices ?? [only]).map(code).join(', ');
    if (type === 'array') return `list of ${typeOf(items ?? {}, `${path}[]`)}`;
    if (type === 'object' && values) return `map of ${typeOf(values, `${path}.NAME`)}`;
    return [type ?? 'any'].flat().join(' or ');
  }

  const keysTable = (entries, required, path) =>
    table(
      ['Key', 'Value', 'Meaning'],
      entries.map(([key, schema]) => [
        code(key),
        typeOf(schema, path + key),
        [required.includes(key) && 'Required.', schema.description].filter(Boolean).join(' '),
      ]),
    );

  /** The keys that all variants share come first, and then each variant's own. */
  function blocksOf({ title, path, objects }) {
    const isShared = ([key, schema]) =>
      objects.every(({ properties }) => JSON.stringify(properties[key]) === JSON.stringify(schema));
    const shared = Object.entries(objects[0].properties).filter(isShared);
    const tag = objects.length > 1 && tagOf(objects);
    const variants = objects.flatMap(({ properties, required = [] }, index) => {
      const own = Object.entries(properties).filter((entry) => !isShared(entry) && entry[0] !== tag);
      if (own.length === 0 && !tag) return [];
      const lead = tag ? `With ${code(`"${tag}": ${JSON.stringify(properties[tag].const)}`)}` : `Form ${index + 1}`;
      return own.length > 0 ? [`${lead}:`, keysTable(own, required, path)] : [`${lead}, there are no other keys.`];
    });
    return [
      `## ${title}`,
      ...(shared.length > 0 ? [keysTable(shared, objects[0].required ?? [], path)] : []),
      ...variants,
    ];
  }

  sections.push({ title: rootTitle, path: rootPath, objects: variantsOf(root) });
  const blocks = [];
  // Describing a section adds those that it links to.
  for (const section of sections) blocks.push(...blocksOf(section));
  return blocks;
}
