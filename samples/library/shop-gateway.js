// The gateway that both loops use: the sample shop's API, and one function.
import { fileURLToPath } from 'node:url';
import { openGateway } from 'toolfold';

export async function openShopGateway() {
  const gateway = await openGateway();
  await gateway.addSource('shop', {
    kind: 'openapi',
    location: fileURLToPath(new URL('../shop/openapi.yaml', import.meta.url)),
    baseUrl: process.env.SHOP_URL,
  });
  await gateway.addTool({
    name: 'today',
    description: "Give today's date",
    risk: 'read',
    handler: () => new Date().toISOString().slice(0, 10),
  });
  return gateway;
}
