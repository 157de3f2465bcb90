# Works with any PostgreSQL database. Run `npm install pg`, and set DATABASE_URL.
name: list_columns
description: List the columns of a database table
group: schemas
input_schema:
  type: object
  properties:
    table: { type: string }
  required: [table]
route:
  connector: sql
  connection: ${DATABASE_URL}
  query: |
    SELECT column_name AS name, data_type AS type
    FROM information_schema.columns
    WHERE table_name = {{ table }}
    ORDER BY ordinal_position
  select: body.rows
