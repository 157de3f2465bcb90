export const TASK = 'Get order 7 and tell me its status.';

/** The arguments that add a part of the sample shop, small enough for a small model. */
export const addShop = (document, url) => [
  ...['add-api', document, '--name', 'shop', '--base-url', url],
  ...['get_order', 'get_product', 'get_customer', 'list_orders', 'cancel_order'].flatMap((name) => ['--allow', name]),
];
