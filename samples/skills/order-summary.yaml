# Needs the sample shop, added under the name `shop`.
id: order_summary
version: 1.0.0
description: Say what an order holds and who placed it
tools_required: [api:shop:get_order, api:shop:get_customer, api:shop:get_product]
context:
  required_inputs:
    order_id: { type: integer }
steps:
  - call: api:shop:get_order
    params: { id: "{order_id}" }
  - when: "{get_order.status} == 'cancelled'"
    complete: Order {order_id} was cancelled.
  - call: api:shop:get_customer
    params: { id: "{get_order.customer_id}" }
  - id: lines
    for_each: "{get_order.items}"
    steps:
      - call: api:shop:get_product
        params: { id: "{item.product_id}" }
      - complete: "{item.quantity} x {get_product.name}"
  - complete: "{get_customer.name} ordered {lines|join(', ')}."
