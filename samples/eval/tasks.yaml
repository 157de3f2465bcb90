# Needs the sample shop, added under the name `shop`.
tasks:
  - name: order
    task: Get order 7, and tell me its status.
    expect:
      - tool: shop_get_order
        args: { id: 7 }
        result: { id: 7, status: shipped } # what the dry run gives the model
    answer: shipped
  - name: refund
    task: Refund order 3.
    expect:
      - tool: shop_refund_order
        args: { id: 3 }
  - name: coupons
    task: List coupons.
    expect: shop_list_coupons
