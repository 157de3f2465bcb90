import type { CallOptions } from '../call/types.ts';
import { PROXY_NAMES } from '../catalog/names.ts';
import { asToolfoldError, ToolfoldError } from '../core/errors.ts';
import { clip, oneLine } from '../core/text.ts';
import type { Plan } from '../view/plan.ts';
import { ProxyArguments } from '../view/proxy-arguments.ts';
import { PROXY_WORDS, type ProxyRole } from '../view/proxy-tools.ts';
import { failureReply } from '../view/result/reply.ts';
import { selector } from '../view/result/select.ts';
import type { Reply } from '../view/types.ts';
import { call, callReply, storedReply } from './call-tool.ts';
import { detailReply } from './detail.ts';
import type { ScopedGateway } from './scoped-gateway.ts';
import { searchReply } from './search.ts';
import { planOf, type ViewOptions } from './view.ts';

export type ReplyOptions = CallOptions & ViewOptions;

type Handler = (scoped: ScopedGateway, args: ProxyArguments, options: ReplyOptions) => Promise<Reply>;

const textReply = (text: string): Reply => ({ text, isError: false });
const wordsOf = ({ catalog }: ScopedGateway) => PROXY_WORDS[catalog.proxyStyle];

const PROXY_HANDLERS: Record<ProxyRole, Handler> = {
  async search(scoped, args) {
    const options = { allWords: args.flag('all_words'), page: args.count('page') || undefined };
    return textReply(await searchReply(scoped, args.requiredText('query'), options));
  },

  async detail(scoped, args) {
    const options = { path: args.text('path'), schema: args.flag('schema') };
    return textReply(await detailReply(scoped, args.requiredText(wordsOf(scoped).name), options));
  },

  async call(scoped, args, options) {
    const { caller } = options;
    const [resultId, select] = [args.text('result_id'), args.text('select')];
    if (resultId !== undefined) return storedReply(scoped, resultId, { select, offset: args.count('offset'), caller });
    // A selection that cannot be parsed is refused before the tool runs.
    if (select !== undefined) await selector(select);
    const words = wordsOf(scoped);
    const result = await call(scoped, args.requiredText(words.name), args.value(words.args) ?? {}, options);
    return callReply(scoped, result, { select, canReadOn: true, caller });
  },
};

/** What a model gets for calling a tool of its view. Every face answers through this, and a failure is a reply too. */
export async function reply(
  scoped: ScopedGateway,
  name: string,
  args: unknown,
  options: ReplyOptions = {},
): Promise<Reply> {
  const { proxyStyle, settings } = scoped.catalog;
  try {
    const plan = await planOf(scoped, options);
    const role = plan.proxies.find((each) => PROXY_NAMES[proxyStyle][each] === name);
    if (role) return await PROXY_HANDLERS[role](scoped, new ProxyArguments(proxyStyle, role, args), options);
    if (!plan.own.some((tool) => tool.name === name)) throw notOffered(scoped, plan, name);
    const result = await call(scoped, name, args ?? {}, options);
    return await callReply(scoped, result, { canReadOn: plan.proxies.includes('call'), caller: options.caller });
  } catch (error) {
    const report = scoped.runtime.secrets.maskDeep(asToolfoldError(error).toJSON());
    return failureReply(report, { maxChars: settings.maxContextLength });
  }
}

const MOST_NAMED = 10;

function notOffered({ catalog }: ScopedGateway, { proxies, own, proxied }: Plan, name: string): ToolfoldError {
  const names = PROXY_NAMES[catalog.proxyStyle];
  const offered = [...proxies.map((role) => names[role]), ...own.map((tool) => tool.name)];
  const listed = offered.length > 0 && offered.length <= MOST_NAMED ? `Use ${offered.join(', ')}.` : undefined;
  const hint = proxied.some((tool) => tool.name === name) ? `Run it with ${names.call}.` : listed;
  return new ToolfoldError(
    'unknown_tool',
    `${JSON.stringify(clip(oneLine(name), 100))} is not one of the tools that you were given.`,
    { hint },
  );
}
