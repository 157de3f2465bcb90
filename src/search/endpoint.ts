import type { Tool } from '../catalog/tool.ts';
import { actionsOf, type IntentAction } from './thesaurus.ts';

/** How well each HTTP method fits an action. */
const METHODS: Record<IntentAction, Record<string, number>> = {
  get: { GET: 1 },
  list: { GET: 1 },
  create: { POST: 1, PUT: 0.7 },
  update: { PATCH: 1, PUT: 1, POST: 0.5 },
  delete: { DELETE: 1 },
};

const ACTIONS = Object.keys(METHODS) as IntentAction[];

const postsToOne = ({ endpoint = '' }: Tool) => endpoint.startsWith('POST ') && endpoint.endsWith('}');

function methodFit(tool: Tool, action: IntentAction): number {
  const { endpoint = '' } = tool;
  return METHODS[action][postsToOne(tool) ? 'PUT' : endpoint.slice(0, endpoint.indexOf(' '))] ?? 0;
}

/** How well a tool does any of these actions. Without a method, or with a POST, the verb in its `name` tells more. */
export function actionFit(tool: Tool, name: string[], actions: IntentAction[]): number {
  const byMethod = Math.max(0, ...actions.map((action) => methodFit(tool, action)));
  if (tool.endpoint && !tool.endpoint.startsWith('POST ')) return byMethod;
  // A name that is made of the method and the path says nothing more.
  if (name[0] === 'post' && postsToOne(tool)) return byMethod;
  const own = name.map(actionsOf).find(({ length }) => length > 0) ?? [];
  if (own.some((action) => actions.includes(action))) return 1;
  return own.length === 0 || own.some((action) => METHODS[action].POST) ? byMethod : 0;
}

/** What an operation does by convention: `GET /pets` lists, `GET /pets/{id}` gets, and a POST to that updates. */
export function conventionalAction(tool: Tool): IntentAction | undefined {
  const action = ACTIONS.find((each) => methodFit(tool, each) === 1);
  return action === 'get' && /s\/?$/.test(tool.endpoint ?? '') ? 'list' : action;
}

/** An operation's path without its parameters. */
export const pathOf = ({ endpoint = '' }: Tool): string => endpoint.replace(/^\S+|\{[^}]*\}/g, ' ');
