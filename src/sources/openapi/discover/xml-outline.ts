import type { JsonObject } from '../../../core/json.ts';
import { type ApiDocument, lastNameOf } from './document.ts';
import { flagOf, listOf, objectOf, textOf, textsOf } from './fields.ts';
import { isReferrer } from './scan.ts';

const MOST_NODES = 40;

/** The XML that a schema describes, with types in place of values: `<pet id="integer"><name>string</name></pet>`. */
export function xmlOutline(document: ApiDocument, root: unknown): string | undefined {
  let room = MOST_NODES;

  function element(fallbackName: string, node: unknown, around: JsonObject[]): string {
    const schema = document.object(node);
    const xml = objectOf(schema.xml);
    if (room-- <= 0) return room === -1 ? '…' : '';
    if (schema.type === 'array') {
      const isWrapped = flagOf(xml.wrapped) || xml.nodeType === 'element' || around.length === 0;
      const itemName = (isWrapped && textOf(xml.name)) || fallbackName;
      const item = around.includes(schema) ? '…' : element(itemName, schema.items, [...around, schema]);
      return isWrapped ? tag(fallbackName, xml, '', item) : item;
    }
    const properties = propertiesOf(document, schema);
    if (properties.length === 0) return tag(fallbackName, xml, '', placeholderOf(schema));
    if (around.includes(schema)) return tag(fallbackName, xml, '', '…');

    let [attributes, content] = ['', ''];
    for (const [key, property] of properties) {
      const inner = document.object(property);
      const own = objectOf(inner.xml);
      if (flagOf(inner.readOnly)) continue;
      if (flagOf(own.attribute) || own.nodeType === 'attribute') {
        attributes += ` ${nameOf(key, own)}="${placeholderOf(inner)}"`;
      } else content += own.nodeType === 'text' ? placeholderOf(inner) : element(key, property, [...around, schema]);
    }
    return tag(fallbackName, xml, attributes, content);
  }

  const schema = document.object(root);
  const name = textOf(objectOf(schema.xml).name) ?? (isReferrer(root) ? lastNameOf(root.$ref) : undefined);
  // With no name for its root element, the document does not say what to send.
  return name === undefined ? undefined : element(name, root, []);
}

const placeholderOf = (schema: JsonObject) =>
  textsOf(schema.enum).slice(0, 5).join('|') || (textsOf(schema.type)[0] ?? '…');

const nameOf = (fallbackName: string, { name, prefix }: JsonObject) =>
  [...textsOf(prefix), textOf(name) ?? fallbackName].join(':');

function tag(fallbackName: string, xml: JsonObject, attributes: string, content: string): string {
  const name = nameOf(fallbackName, xml);
  const namespace = textOf(xml.namespace);
  const declared = namespace ? ` ${['xmlns', ...textsOf(xml.prefix)].join(':')}="${namespace}"` : '';
  return `<${name}${declared}${attributes}>${content}</${name}>`;
}

const propertiesOf = (document: ApiDocument, schema: JsonObject) =>
  [...listOf(schema.allOf), schema].flatMap((part) => Object.entries(objectOf(document.object(part).properties)));
