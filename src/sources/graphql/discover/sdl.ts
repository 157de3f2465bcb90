import {
  type GraphQLArgument,
  type GraphQLInputField,
  type GraphQLNamedType,
  type GraphQLSchema,
  getNullableType,
  isEnumType,
  isInputObjectType,
  isScalarType,
  isSpecifiedDirective,
  isUnionType,
} from 'graphql';

/** One that has a default need not be given, which is all that checking a query has to know of it. */
const inputText = ({ name, type, defaultValue }: GraphQLArgument | GraphQLInputField) =>
  `${name}:${defaultValue === undefined ? type : getNullableType(type)}`;

const within = (brackets: string, parts: string[]) =>
  parts.length > 0 ? brackets[0] + parts.join(' ') + brackets[1] : '';

function typeText(type: GraphQLNamedType): string {
  if (isScalarType(type)) return `scalar ${type}`;
  if (isEnumType(type))
    return `enum ${type}${within(
      '{}',
      type.getValues().map(({ name }) => name),
    )}`;
  if (isUnionType(type)) return `union ${type}${type.getTypes().length > 0 ? `=${type.getTypes().join('|')}` : ''}`;
  if (isInputObjectType(type)) return `input ${type}${within('{}', Object.values(type.getFields()).map(inputText))}`;
  const fields = Object.values(type.getFields()).map(
    (field) => `${field.name}${within('()', field.args.map(inputText))}:${field.type}`,
  );
  const interfaces = type.getInterfaces().length > 0 ? ` implements ${type.getInterfaces().join('&')}` : '';
  return `${'resolveType' in type ? 'interface' : 'type'} ${type}${interfaces}${within('{}', fields)}`;
}

/** The schema with only what checks a query. `printSchema` keeps descriptions, and fails on some default values. */
export function sdlOf(schema: GraphQLSchema, types: readonly GraphQLNamedType[]): string {
  const roots = Object.entries({ query: schema.getQueryType(), mutation: schema.getMutationType() });
  const directives = schema.getDirectives().filter((directive) => !isSpecifiedDirective(directive));
  return [
    `schema${within(
      '{}',
      roots.flatMap(([operation, type]) => (type ? `${operation}:${type}` : [])),
    )}`,
    ...directives.map(
      ({ name, args, locations }) => `directive@${name}${within('()', args.map(inputText))} on ${locations.join('|')}`,
    ),
    ...types.map(typeText),
  ].join(' ');
}
