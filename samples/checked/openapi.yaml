openapi: 3.1.0
info: { title: Helpdesk, version: 1.0.0, description: Support tickets and a knowledge base }
servers: [{ url: "https://helpdesk.example" }]
paths:
  /tickets:
    get:
      operationId: list_tickets
      summary: List support tickets, newest first
      tags: [tickets]
    post:
      operationId: open_ticket
      summary: Open a ticket for a problem that a customer reports
      tags: [tickets]
      requestBody:
        { required: true, content: { application/json: { schema: { $ref: "#/components/schemas/Ticket" } } } }
  /tickets/{id}:
    parameters: [{ $ref: "#/components/parameters/id" }]
    get:
      operationId: get_ticket
      summary: Get a ticket with its replies
      tags: [tickets]
  /tickets/{id}/replies:
    parameters: [{ $ref: "#/components/parameters/id" }]
    post:
      operationId: reply_to_ticket
      summary: Send the customer a reply
      tags: [tickets]
      requestBody: { required: true, content: { application/json: { schema: { $ref: "#/components/schemas/Reply" } } } }
  /tickets/{id}/close:
    parameters: [{ $ref: "#/components/parameters/id" }]
    post:
      operationId: close_ticket
      summary: Close a ticket that is solved
      tags: [tickets]
  /tickets/{id}/escalate:
    parameters: [{ $ref: "#/components/parameters/id" }]
    post:
      operationId: escalate_ticket
      summary: Escalate a ticket to a specialist
      tags: [tickets]
  /articles:
    get:
      operationId: list_articles
      summary: List the articles of the knowledge base
      tags: [articles]
  /articles/{id}:
    parameters: [{ $ref: "#/components/parameters/id" }]
    get:
      operationId: get_article
      summary: Get the text of an article
      tags: [articles]
  /agents:
    get:
      operationId: list_agents
      summary: List the support agents who are on duty
      tags: [agents]
  /admin/purge:
    post:
      operationId: admin_purge
      summary: Erase every closed ticket
      tags: [admin]
components:
  parameters:
    id: { name: id, in: path, required: true, schema: { type: integer } }
  schemas:
    Ticket:
      type: object
      required: [subject]
      properties:
        subject: { type: string }
        priority: { type: string, enum: [low, normal, urgent] }
    Reply:
      type: object
      required: [text]
      properties:
        text: { type: string }
