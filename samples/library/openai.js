// A tool loop with the OpenAI SDK: `node openai.js "Get order 7"`. See docs/library.md for how to run it offline.
import OpenAI from 'openai';
import { openShopGateway } from './shop-gateway.js';

const MAX_STEPS = 10;
const { MODEL = 'gpt-4.1-mini' } = process.env;

const client = new OpenAI();
const gateway = await openShopGateway();
try {
  const run = await gateway.startRun();
  const { messages, tools } = await run.view('openai');
  messages.push({ role: 'user', content: process.argv[2] ?? 'Get order 7' });

  for (let step = 0; step < MAX_STEPS; step++) {
    const { content, tool_calls } = await client.chat.completions
      .stream({ model: MODEL, messages, tools })
      .finalMessage();
    if (!tool_calls?.length) {
      console.log(content);
      break;
    }
    const replies = await Promise.all(tool_calls.map((call) => run.reply('openai', call)));
    messages.push({ role: 'assistant', content, tool_calls }, ...replies);
  }
} finally {
  await gateway.close();
}
