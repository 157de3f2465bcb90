openapi: 3.1.0
info:
  title: Corner Shop
  description: Products, customers, orders and refunds.
  version: 1.0.0
servers:
  - url: http://127.0.0.1:4010
paths:
  /products:
    get:
      operationId: list_products
      summary: List products
      tags: [products]
      parameters:
        - { name: q, in: query, description: Words in the name, schema: { type: string } }
        - $ref: "#/components/parameters/limit"
      responses:
        "200":
          description: The products
          content: { application/json: { schema: { type: array, items: { $ref: "#/components/schemas/Product" } } } }
    post:
      operationId: create_product
      summary: Create a product
      tags: [products]
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/Product" } } }
      responses: { "201": { $ref: "#/components/responses/Product" } }
  /products/{id}:
    parameters: [{ $ref: "#/components/parameters/id" }]
    get:
      operationId: get_product
      summary: Get a product
      tags: [products]
      responses: { "200": { $ref: "#/components/responses/Product" } }
    put:
      operationId: update_product
      summary: Update a product
      tags: [products]
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/Product" } } }
      responses: { "200": { $ref: "#/components/responses/Product" } }
    delete:
      operationId: delete_product
      summary: Delete a product
      tags: [products]
      responses: { "204": { description: Deleted } }
  /customers:
    get:
      operationId: list_customers
      summary: List customers
      tags: [customers]
      parameters:
        - $ref: "#/components/parameters/limit"
      responses:
        "200":
          description: The customers
          content: { application/json: { schema: { type: array, items: { $ref: "#/components/schemas/Customer" } } } }
    post:
      operationId: create_customer
      summary: Create a customer
      tags: [customers]
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/Customer" } } }
      responses: { "201": { $ref: "#/components/responses/Customer" } }
  /customers/{id}:
    parameters: [{ $ref: "#/components/parameters/id" }]
    get:
      operationId: get_customer
      summary: Get a customer
      tags: [customers]
      responses: { "200": { $ref: "#/components/responses/Customer" } }
    put:
      operationId: update_customer
      summary: Update a customer
      tags: [customers]
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/Customer" } } }
      responses: { "200": { $ref: "#/components/responses/Customer" } }
    delete:
      operationId: delete_customer
      summary: Delete a customer
      tags: [customers]
      responses: { "204": { description: Deleted } }
  /orders:
    get:
      operationId: list_orders
      summary: List orders
      tags: [orders]
      parameters:
        - { name: status, in: query, schema: { $ref: "#/components/schemas/Status" } }
        - { name: customer_id, in: query, schema: { type: integer } }
        - $ref: "#/components/parameters/limit"
      responses:
        "200":
          description: The orders
          content: { application/json: { schema: { type: array, items: { $ref: "#/components/schemas/Order" } } } }
    post:
      operationId: create_order
      summary: Place an order
      tags: [orders]
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/Order" } } }
      responses: { "201": { $ref: "#/components/responses/Order" } }
  /orders/{id}:
    parameters: [{ $ref: "#/components/parameters/id" }]
    get:
      operationId: get_order
      summary: Get an order
      tags: [orders]
      responses: { "200": { $ref: "#/components/responses/Order" } }
  /orders/{id}/ship:
    parameters: [{ $ref: "#/components/parameters/id" }]
    post:
      operationId: ship_order
      summary: Mark an order as shipped
      tags: [orders]
      responses: { "200": { $ref: "#/components/responses/Order" } }
  /orders/{id}/cancel:
    parameters: [{ $ref: "#/components/parameters/id" }]
    post:
      operationId: cancel_order
      summary: Cancel an order that has not shipped
      tags: [orders]
      responses: { "200": { $ref: "#/components/responses/Order" } }
  /orders/{id}/refund:
    parameters: [{ $ref: "#/components/parameters/id" }]
    post:
      operationId: refund_order
      summary: Refund an order
      tags: [orders]
      description: Gives the customer their money back. An order can be refunded once.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                reason: { type: string, enum: [damaged, late, unwanted] }
      responses: { "200": { $ref: "#/components/responses/Order" } }
  /coupons:
    get:
      operationId: list_coupons
      summary: List coupons
      tags: [coupons]
      parameters:
        - $ref: "#/components/parameters/limit"
      responses:
        "200":
          description: The coupons
          content: { application/json: { schema: { type: array, items: { $ref: "#/components/schemas/Coupon" } } } }
    post:
      operationId: create_coupon
      summary: Create a coupon
      tags: [coupons]
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/Coupon" } } }
      responses: { "201": { $ref: "#/components/responses/Coupon" } }
  /coupons/{id}:
    parameters: [{ $ref: "#/components/parameters/id" }]
    get:
      operationId: get_coupon
      summary: Get a coupon
      tags: [coupons]
      responses: { "200": { $ref: "#/components/responses/Coupon" } }
    put:
      operationId: update_coupon
      summary: Update a coupon
      tags: [coupons]
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/Coupon" } } }
      responses: { "200": { $ref: "#/components/responses/Coupon" } }
    delete:
      operationId: delete_coupon
      summary: Delete a coupon
      tags: [coupons]
      responses: { "204": { description: Deleted } }
  /reviews:
    get:
      operationId: list_reviews
      summary: List reviews
      tags: [reviews]
      parameters:
        - { name: product_id, in: query, schema: { type: integer } }
        - $ref: "#/components/parameters/limit"
      responses:
        "200":
          description: The reviews
          content: { application/json: { schema: { type: array, items: { $ref: "#/components/schemas/Review" } } } }
    post:
      operationId: create_review
      summary: Write a review of a product
      tags: [reviews]
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/Review" } } }
      responses: { "201": { $ref: "#/components/responses/Review" } }
  /reviews/{id}:
    parameters: [{ $ref: "#/components/parameters/id" }]
    get:
      operationId: get_review
      summary: Get a review
      tags: [reviews]
      responses: { "200": { $ref: "#/components/responses/Review" } }
    put:
      operationId: update_review
      summary: Update a review
      tags: [reviews]
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/Review" } } }
      responses: { "200": { $ref: "#/components/responses/Review" } }
    delete:
      operationId: delete_review
      summary: Delete a review
      tags: [reviews]
      responses: { "204": { description: Deleted } }
components:
  parameters:
    id: { name: id, in: path, required: true, schema: { type: integer } }
    limit: { name: limit, in: query, schema: { type: integer, minimum: 1, default: 20 } }
  responses:
    Product:
      description: The product
      content: { application/json: { schema: { $ref: "#/components/schemas/Product" } } }
    Customer:
      description: The customer
      content: { application/json: { schema: { $ref: "#/components/schemas/Customer" } } }
    Order:
      description: The order
      content: { application/json: { schema: { $ref: "#/components/schemas/Order" } } }
    Coupon:
      description: The coupon
      content: { application/json: { schema: { $ref: "#/components/schemas/Coupon" } } }
    Review:
      description: The review
      content: { application/json: { schema: { $ref: "#/components/schemas/Review" } } }
  schemas:
    Status: { type: string, enum: [paid, shipped, cancelled, refunded] }
    Product:
      type: object
      required: [name, price_cents]
      properties:
        id: { type: integer, readOnly: true }
        name: { type: string }
        price_cents: { type: integer, minimum: 0 }
        stock: { type: integer, description: How many are on the shelf }
        tags: { type: array, items: { type: string } }
    Customer:
      type: object
      required: [name]
      properties:
        id: { type: integer, readOnly: true }
        name: { type: string }
        email: { type: string, format: email }
    Order:
      type: object
      required: [customer_id, items]
      properties:
        id: { type: integer, readOnly: true }
        customer_id: { type: integer }
        items:
          type: array
          items:
            type: object
            required: [product_id, quantity]
            properties:
              product_id: { type: integer }
              quantity: { type: integer, minimum: 1 }
        status: { $ref: "#/components/schemas/Status", readOnly: true }
        total_cents: { type: integer, readOnly: true }
    Coupon:
      type: object
      required: [code, percent_off]
      properties:
        id: { type: integer, readOnly: true }
        code: { type: string }
        percent_off: { type: integer, minimum: 1, maximum: 100 }
        expires: { type: string, format: date }
    Review:
      type: object
      required: [product_id, stars]
      properties:
        id: { type: integer, readOnly: true }
        product_id: { type: integer }
        stars: { type: integer, minimum: 1, maximum: 5 }
        text: { type: string }
