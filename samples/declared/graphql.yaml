# Works with any GraphQL server that allows introspection. Set GRAPHQL_URL to its endpoint.
name: describe_type
description: List the fields of a GraphQL type
group: schemas
input_schema:
  type: object
  properties:
    name: { type: string, default: Query }
route:
  connector: graphql
  endpoint: ${GRAPHQL_URL}
  query: |
    query ($name: String!) {
      __type(name: $name) { name fields { name description } }
    }
  error_rules:
    - when: body.__type is none
      message: There is no type of that name.
  select: body.__type
