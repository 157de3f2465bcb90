// A tool loop with the Vercel AI SDK: `node vercel-ai.js "Get order 7"`. See docs/library.md for how to run it offline.
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { dynamicTool, jsonSchema, stepCountIs, streamText } from 'ai';
import { openShopGateway } from './shop-gateway.js';

const { MODEL = 'gpt-4.1-mini', OPENAI_BASE_URL = 'https://api.openai.com/v1', OPENAI_API_KEY } = process.env;

const provider = createOpenAICompatible({ name: 'openai', baseURL: OPENAI_BASE_URL, apiKey: OPENAI_API_KEY });
const gateway = await openShopGateway();
try {
  const run = await gateway.startRun();
  // This SDK passes schemas on as they are, so take them from the format of the provider behind it.
  const { instructions, tools = [] } = await run.view('openai-responses');
  const toolFor = ({ name, description, parameters }) =>
    dynamicTool({
      description,
      inputSchema: jsonSchema(parameters),
      execute: async (args, { abortSignal }) =>
        (await run.reply({ name, arguments: args }, { signal: abortSignal })).text,
    });

  const result = streamText({
    model: provider(MODEL),
    system: instructions,
    tools: Object.fromEntries(tools.map((tool) => [tool.name, toolFor(tool)])),
    prompt: process.argv[2] ?? 'Get order 7',
    stopWhen: stepCountIs(10),
  });
  console.log(await result.text);
} finally {
  await gateway.close();
}
