// A stand-in for a model, so that `ask` and `eval` can be tried offline: `node samples/eval/model.js [port]`.
// It speaks OpenAI's wire format and follows fixed rules, so its scores say nothing about any real model.
import fs from 'node:fs';
import http from 'node:http';
import { json } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

/** It takes "Get order 7" to mean `shop_get_order` with the id 7, and gets there by whatever tools it is given. */
function nextTurn({ messages, tools = [] }) {
  const task = messages.findLast(({ role }) => role === 'user').content;
  const words =
    task
      .toLowerCase()
      .match(/[a-z]+/g)
      ?.slice(0, 2) ?? [];
  const name = ['shop', ...words].join('_');
  const id = /\d+/.exec(task)?.[0];
  const args = id ? { id: Number(id) } : {};
  const route = [
    ['search_apis', { query: words.join(' ') }],
    ['search_tools', { query: words.join(' ') }],
    ['get_api_detail', { api_name: name }],
    ['get_tool_detail', { tool_name: name }],
    ['call_api', { api_name: name, api_args: args }],
    ['call_tool', { tool_name: name, tool_args: args }],
    [name, args],
  ].filter(([tool]) => tools.some((given) => given.function.name === tool));
  const done = messages.filter(({ role }) => role === 'tool').length;
  if (done >= route.length)
    return { content: done ? `I found: ${messages.at(-1).content}` : 'I have no tool for that.' };
  const call = { name: route[done][0], arguments: JSON.stringify(route[done][1]) };
  return { tool_calls: [{ index: 0, id: `call_${done}`, type: 'function', function: call }] };
}

/** Port 0 takes any free one. */
export async function startModel(port = 0) {
  const server = http.createServer(async (request, response) => {
    const delta = await json(request)
      .then(nextTurn)
      .catch(() => undefined);
    if (!delta) return response.writeHead(400).end('This is not a chat request.');
    const chunk = {
      choices: [
        { index: 0, delta: { role: 'assistant', ...delta }, finish_reason: delta.tool_calls ? 'tool_calls' : 'stop' },
      ],
    };
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`);
  });
  await new Promise((resolve, reject) => server.once('error', reject).listen(port, '127.0.0.1', resolve));
  const close = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}/v1`, close };
}

if (process.argv[1] && fs.realpathSync(process.argv[1]) === fileURLToPath(import.meta.url)) {
  console.log(`The stand-in model is at ${(await startModel(Number(process.argv[2] ?? 4011))).url}`);
}
