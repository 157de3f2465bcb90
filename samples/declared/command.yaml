name: count_words
description: Count the words and lines of a text
group: text
risk: read
input_schema:
  type: object
  properties:
    text: { type: string }
    shortest: { type: integer, default: 1, description: Words with fewer letters are not counted }
  required: [text]
route:
  connector: command
  command: [node, _count-words.mjs, "{{ shortest }}"]
  stdin: "{{ text }}"
  parse: json
