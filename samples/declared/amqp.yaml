# Works with RabbitMQ. Run `npm install amqplib`, and set AMQP_URL.
name: quote_shipping
description: Ask the shipping service what a parcel costs
input_schema:
  type: object
  properties:
    grams: { type: integer }
    queue: { type: string, default: quotes }
  required: [grams]
route:
  connector: amqp
  connection: ${AMQP_URL}
  routing_key: "shipping.{{ queue }}"
  message: { grams: "{{ grams }}" }
  reply: true # without this, the call ends once the broker has confirmed the message
