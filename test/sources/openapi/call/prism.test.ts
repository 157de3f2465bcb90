import { spawn } from 'node:child_process';
import fs from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { fromRoot } from '../../../support/cli.ts';
import { loopback } from '../../../support/http.ts';
import { apiAt } from './api.ts';

const PETSTORE = fromRoot('../shared/data/specs/petstore3.yaml');
const image = new File(['image'], 'front.png', { type: 'image/png' });

/** Starts Prism, which answers a request that breaks the document with a status of 400 or more. */
async function prism(document) {
  const free = await loopback();
  await free.close();
  const cli = fromRoot('node_modules/@stoplight/prism-cli/dist/index.js');
  const child = spawn(process.execPath, [
    cli,
    'mock',
    document,
    '--port',
    new URL(free.url).port,
    '--multiprocess=false',
  ]);
  onTestFinished(() => void child.kill());
  let log = '';
  await new Promise((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on('data', (chunk) => {
        log += chunk;
        if (log.includes('Prism is listening')) resolve();
      });
    }
    child.on('close', () => reject(new Error(`Prism stopped:\n${log}`)));
  });
  return free.url;
}

async function refusals(document, config, calls) {
  const api = await apiAt(document, config, { KEY: 'prism-key' });
  const results = await Promise.all(Object.entries(calls).map(([tool, args]) => api.call(tool, args)));
  return results.filter(({ ok }) => !ok).map(({ tool, error, output }) => [tool, error.message, output?.value]);
}

test("calls pass Prism's validation, and the same calls without their key do not", async () => {
  const document = fromRoot('test/sources/openapi/call/fixtures/strict-shop.yaml');
  const baseUrl = await prism(document);
  const calls = {
    findTeas: { shelf: 0, kinds: ['a&b', '緑'], years: [1, 2], sizes: [3, 4], price: { max: 1.5 }, 'X-Fresh': false },
    addTea: { body: { note: null } },
    order: { body: { tea: 'green tea', count: 0 } },
    addLabel: { body: { caption: 'front', image } },
  };
  expect(await refusals(document, { baseUrl, auth: { type: 'apiKey', value: '${KEY}' } }, calls)).toEqual([]);
  expect(await refusals(document, { baseUrl }, calls)).toHaveLength(4);
});

test("a call of every Petstore operation passes Prism's validation", async ({ skip }) => {
  skip(!fs.existsSync(PETSTORE), 'the Petstore document is not in ../shared');
  const pet = { id: 10, name: 'Rex', photoUrls: ['a'], tags: [{ id: 1, name: 'old' }], status: 'sold' };
  const user = { id: 1, username: 'user one' };
  const calls = {
    addPet: { body: pet },
    updatePet: { body: pet },
    findPetsByStatus: { status: 'pending' },
    findPetsByTags: { tags: ['a b', 'c'] },
    getPetById: { petId: 9007199254740991 },
    updatePetWithForm: { petId: 1, name: 'Rex & co', status: '' },
    deletePet: { petId: 1 },
    uploadFile: { petId: 1, additionalMetadata: 'x', body: image },
    getInventory: {},
    placeOrder: { body: { petId: 1, quantity: 0, shipDate: '2030-01-01T00:00:00Z', complete: false } },
    getOrderById: { orderId: 1 },
    deleteOrder: { orderId: 1 },
    createUser: { body: user },
    createUsersWithListInput: { body: [user] },
    loginUser: { username: 'user one', password: 'a+b' },
    logoutUser: {},
    getUserByName: { username: 'user one' },
    updateUser: { username: 'user one', body: user },
    deleteUser: { username: 'user one' },
  };
  const config = {
    baseUrl: await prism(PETSTORE),
    auth: { type: 'apiKey', value: '${KEY}' },
    headers: { Authorization: 'Bearer ${KEY}' },
  };
  expect(await refusals(PETSTORE, config, calls)).toEqual([]);
});
