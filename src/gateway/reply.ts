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
import { call, callReply, storedReply } from './call.ts';
import { detailReply } from './detail.ts';
import type { Lens } from './lens.ts';
import { searchReply } from './search.ts';
import { planOf, type ViewOptions } from './view.ts';

export type ReplyOptions = CallOptions & ViewOptions;

type Handler = (lens: Lens, args: ProxyArguments, options: ReplyOptions) => Promise<Reply>;

const textReply = (text: string): Reply => ({ text, isError: false });
const wordsOf = ({ catalog }: Lens) => PROXY_WORDS[catalog.proxyStyle];

const PROXY_HANDLERS: Record<ProxyRole, Handler> = {
  async search(lens, args) {
    const options = { allWords: args.flag('all_words'), page: args.count('page') || undefined };
    return textReply(await searchReply(lens, args.requiredText('query'), options));
  },

  async detail(lens, args) {
    const options = { path: args.text('path'), schema: args.flag('schema') };
    return textReply(await detailReply(lens, args.requiredText(wordsOf(lens).name), options));
  },

  async call(lens, args, options) {
    const { caller } = options;
    const [resultId, select] = [args.text('result_id'), args.text('select')];
    if (resultId !== undefined) return storedReply(lens, resultId, { select, offset: args.count('offset'), caller });
    // A selection that cannot be parsed is refused before the tool runs.
    if (select !== undefined) await selector(select);
    const words = wordsOf(lens);
    const result = await call(lens, args.requiredText(words.name), args.value(words.args) ?? {}, options);
    return callReply(lens, result, { select, canReadOn: true, caller });
  },
};

/** What a model gets for calling a tool of its view. Every face answers through this, and a failure is a reply too. */
export async function reply(lens: Lens, name: string, args: unknown, options: ReplyOptions = {}): Promise<Reply> {
  const { proxyStyle, settings } = lens.catalog;
  try {
    const plan = await planOf(lens, options);
    const role = plan.proxies.find((each) => PROXY_NAMES[proxyStyle][each] === name);
    if (role) return await PROXY_HANDLERS[role](lens, new ProxyArguments(proxyStyle, role, args), options);
    if (!plan.own.some((tool) => tool.name === name)) throw notOffered(lens, plan, name);
    const result = await call(lens, name, args ?? {}, options);
    return await callReply(lens, result, { canReadOn: plan.proxies.includes('call'), caller: options.caller });
  } catch (error) {
    const report = lens.runtime.secrets.maskDeep(asToolfoldError(error).toJSON());
    return failureReply(report, { maxChars: settings.maxContextLength });
  }
}

const MOST_NAMED = 10;

function notOffered({ catalog }: Lens, { proxies, own, proxied }: Plan, name: string): ToolfoldError {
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
