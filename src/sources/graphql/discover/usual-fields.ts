import {
  type GraphQLNamedType,
  getNamedType,
  getNullableType,
  isInterfaceType,
  isLeafType,
  isListType,
  isObjectType,
  isRequiredArgument,
  isUnionType,
} from 'graphql';
import { PAGE_INFO } from '../binding.ts';
import type { Field } from './json-schemas.ts';

const MOST_FIELDS = 20;
const MOST_INNER_FIELDS = 10;
const MOST_OPTIONS = 10;
/** What tells one thing from another comes first, in a type that has too many fields. */
const TELLING = /^(?:id|name|title|number|login|key|slug|url|state|status|description|createdAt|updatedAt)$/;

function fieldsOf(type: GraphQLNamedType): Field[] {
  const all = isObjectType(type) || isInterfaceType(type) ? Object.values(type.getFields()) : [];
  return all.filter(({ args, deprecationReason }) => !deprecationReason && !args.some(isRequiredArgument));
}

function leavesOf(type: GraphQLNamedType, most: number): Field[] {
  const leaves = fieldsOf(type).filter((field) => isLeafType(getNamedType(field.type)));
  const rank = ({ name }: Field) => Number(!TELLING.test(name));
  return leaves.length > most ? leaves.toSorted((a, b) => rank(a) - rank(b)).slice(0, most) : leaves;
}

const inside = (type: GraphQLNamedType, name: string) => {
  const field = fieldsOf(type).find((each) => each.name === name);
  return field && getNamedType(field.type);
};

/** Whether a type is a Relay connection that says where its next page starts. */
export function isConnection(type: GraphQLNamedType): boolean {
  const info = inside(type, 'pageInfo');
  return Boolean(info && inside(info, 'hasNextPage') && inside(info, 'endCursor'));
}

function shallow(type: GraphQLNamedType, most: number): string {
  const names = (fields: Field[]) => fields.map(({ name }) => name).join(' ');
  if (!isUnionType(type)) {
    const leaves = names(leavesOf(type, most));
    return isObjectType(type) && leaves !== '' ? leaves : `__typename ${leaves}`.trim();
  }
  // A query is invalid if two options give one name different types.
  const types = new Map<string, string>();
  const agrees = ({ name, type: own }: Field) =>
    types.set(name, types.get(name) ?? String(own)).get(name) === String(own);
  const options = type
    .getTypes()
    .slice(0, MOST_OPTIONS)
    .flatMap((option) => {
      const leaves = names(leavesOf(option, MOST_INNER_FIELDS).filter(agrees));
      return leaves === '' ? [] : `... on ${option.name} { ${leaves} }`;
    });
  return ['__typename', ...options].join(' ');
}

/** The selection for a call that gives none: a type's plain fields, and one level more where it only wraps others. */
export function usualFields(type: GraphQLNamedType, roots: readonly GraphQLNamedType[]): string {
  if (isConnection(type)) {
    const edge = inside(type, 'edges');
    const [node, listed] = [edge && inside(edge, 'node'), inside(type, 'nodes')];
    const items = node
      ? `edges { node { ${shallow(node, MOST_FIELDS)} } }`
      : listed && `nodes { ${shallow(listed, MOST_FIELDS)} }`;
    if (items) return [...leavesOf(type, MOST_INNER_FIELDS).map(({ name }) => name), items, PAGE_INFO].join(' ');
  }
  const leaves = leavesOf(type, Infinity);
  const isWrapper = leaves.length <= MOST_INNER_FIELDS && !leaves.some(({ name }) => /^(?:id|name|title)$/.test(name));
  const wrapped = (isWrapper ? fieldsOf(type) : []).filter((field) => {
    const inner = getNamedType(field.type);
    const isPaged = isConnection(inner) || (isListType(getNullableType(field.type)) && field.args.length > 0);
    return !isLeafType(inner) && !isPaged && !roots.includes(inner);
  });
  const parts = wrapped
    .slice(0, MOST_OPTIONS)
    .map((field) => `${field.name} { ${shallow(getNamedType(field.type), MOST_INNER_FIELDS)} }`);
  return [...(leaves.length > 0 || parts.length === 0 ? [shallow(type, MOST_FIELDS)] : []), ...parts].join(' ');
}
