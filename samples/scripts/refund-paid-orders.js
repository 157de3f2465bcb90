// For the sample shop: toolfold run samples/scripts/refund-paid-orders.js
const orders = await tools.shop_list_orders({ status: 'paid' });
await Promise.all(orders.map(({ id }) => tools.shop_refund_order({ id, body: { reason: 'damaged' } })));
console.log(`Refunded ${orders.length} of the orders.`);
return { cents: orders.reduce((sum, order) => sum + order.total_cents, 0) };
