# Needs the sample shop as `shop`, and the official @modelcontextprotocol/server-memory as `memory`.
id: remember_order
version: 1.0.0
description: Save an order and its products in the knowledge graph
tools_required: [api:shop:get_order, api:shop:get_product, mcp:memory:create_entities]
context:
  required_inputs:
    order_id: { type: integer }
  auto_inject: [current_date]
steps:
  - call: api:shop:get_order
    params: { id: "{order_id}" }
  - id: products
    for_each: "{get_order.items}"
    call: api:shop:get_product
    params: { id: "{item.product_id}" }
  - call: mcp:memory:create_entities
    params:
      entities:
        - name: Order {order_id}
          entityType: order
          observations:
            - It holds {products|map(attribute='name')|join(', ')}.
            - On {current_date} it was {get_order.status}.
  - complete:
      template: { saved: "{create_entities.entities.0.name}", products: "{products.length}" }
