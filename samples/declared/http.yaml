# Calls the sample shop. Start it with `node samples/shop/server.js`.
name: find_products
description: Find products by words in their name
group: shop
input_schema:
  type: object
  properties:
    words: { type: array, items: { type: string } }
    limit: { type: integer, default: 5 }
  required: [words]
output_schema:
  type: array
  items:
    type: object
    properties: { name: { type: string }, stock: { type: integer } }
route:
  connector: http
  endpoint: ${SHOP_URL:-http://127.0.0.1:4010}/products
  query:
    q: "{{ words|join(' ') }}"
    limit: "{{ limit }}"
policy:
  timeout_ms: 3000
