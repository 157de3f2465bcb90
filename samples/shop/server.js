// The API of openapi.yaml, in memory. `node samples/shop/server.js [port]` serves it on 127.0.0.1, at port 4010 by default.
import fs from 'node:fs';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { COLLECTIONS, document } from './back-office.js';

const stockedShop = () => ({
  products: [
    { id: 1, name: 'Green tea', price_cents: 450, stock: 12, tags: ['drinks'] },
    { id: 2, name: 'Rye bread', price_cents: 380, stock: 3, tags: ['bakery'] },
    { id: 3, name: 'Plum jam', price_cents: 520, stock: 0, tags: ['pantry'] },
  ],
  customers: [{ id: 1, name: 'The corner café', email: 'orders@example.com' }],
  orders: [
    { id: 7, customer_id: 1, items: [{ product_id: 1, quantity: 2 }], status: 'shipped', total_cents: 900 },
    { id: 8, customer_id: 1, items: [{ product_id: 2, quantity: 1 }], status: 'paid', total_cents: 380 },
  ],
  coupons: [],
  reviews: [],
  ...Object.fromEntries(COLLECTIONS.map((noun) => [`${noun}s`, []])),
});

/** What can be done to an order: the status that it gives, and those that it can follow. */
const ACTIONS = {
  ship: { to: 'shipped', from: ['paid'] },
  cancel: { to: 'cancelled', from: ['paid'] },
  refund: { to: 'refunded', from: ['paid', 'shipped'] },
};

function list(records, query) {
  const { limit = 20, q = '', ...filters } = Object.fromEntries(query);
  const matches = (record) =>
    (record.name ?? '').toLowerCase().includes(q.toLowerCase()) &&
    Object.entries(filters).every(([key, value]) => String(record[key]) === value);
  return records.filter(matches).slice(0, Number(limit));
}

function priced(shop, order) {
  const price = (id) => shop.products.find((product) => product.id === id)?.price_cents ?? 0;
  const total_cents = order.items.reduce((sum, item) => sum + price(item.product_id) * item.quantity, 0);
  return { ...order, status: 'paid', total_cents };
}

function act(order, action) {
  if (!action.from.includes(order.status)) return [409, { message: `The order is already ${order.status}.` }];
  return [200, Object.assign(order, { status: action.to })];
}

function answer(shop, method, { pathname, searchParams }, body) {
  if (pathname === '/back-office.json') return [200, document];
  const [name, id, action] = pathname.split('/').slice(1);
  const records = Object.hasOwn(shop, name) ? shop[name] : undefined;
  if (records && id === undefined) {
    if (method === 'GET') return [200, list(records, searchParams)];
    records.push({ id: (records.at(-1)?.id ?? 0) + 1, ...(name === 'orders' ? priced(shop, body) : body) });
    return [201, records.at(-1)];
  }
  const record = records?.find((each) => String(each.id) === id);
  if (!record || (action && !Object.hasOwn(ACTIONS, action)))
    return [404, { message: `There is nothing at ${pathname}.` }];
  if (action) return act(record, ACTIONS[action]);
  if (method !== 'DELETE') return [200, Object.assign(record, body)];
  records.splice(records.indexOf(record), 1);
  return [204];
}

/** Port 0 takes any free one. */
export async function startShop(port = 0) {
  const shop = stockedShop();
  const server = http.createServer(async (request, response) => {
    const [status, body] = await text(request)
      .then((sent) => answer(shop, request.method, new URL(request.url, 'http://shop'), JSON.parse(sent || '{}')))
      .catch((error) => [400, { message: error.message }]);
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  });
  await new Promise((resolve, reject) => server.once('error', reject).listen(port, '127.0.0.1', resolve));
  const close = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, close };
}

if (process.argv[1] && fs.realpathSync(process.argv[1]) === fileURLToPath(import.meta.url)) {
  console.log(`The shop is open at ${(await startShop(Number(process.argv[2] ?? 4010))).url}`);
}
