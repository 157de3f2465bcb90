import { modelOf } from '../../src/agent/model.ts';
import { localGateway } from '../support/local.ts';
import { groupOf } from '../support/models.ts';

export const TOOL = {
  name: 'find',
  description: 'Find a book',
  inputSchema: { type: 'object', properties: { title: { type: 'string' } } },
};
export const PROMPT = { instruction: 'Be brief.', tools: [TOOL], messages: [{ role: 'user', text: 'Hello' }] };

/** A group of these providers as a model. `turn` asks it once, and `pieces` holds the text that it streamed. */
export async function modelWith(providers, policy) {
  const { gateway } = await localGateway({ KEY: 'key-of-the-workspace' });
  await gateway.update(({ config }) => {
    config.models = { main: groupOf(providers, policy) };
  });
  const model = modelOf(gateway.scoped());
  const pieces = [];
  const turn = (prompt, signal) => model({ ...PROMPT, ...prompt }, { signal, onText: (piece) => pieces.push(piece) });
  return { gateway, model, turn, pieces };
}
