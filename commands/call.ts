import { type Command, Option } from 'commander';
import type { CallResult } from '../src/call/types.ts';
import { asToolfoldError, ToolfoldError } from '../src/core/errors.ts';
import { plural } from '../src/core/text.ts';
import { call, callJson, callReply } from '../src/gateway/call-tool.ts';
import type { ScopedGateway } from '../src/gateway/scoped-gateway.ts';
import { type Selector, selectFrom, selector } from '../src/view/result/select.ts';
import { argumentsOf } from './call/arguments.ts';
import { dialogue } from './call/ask.ts';
import { printResult } from './call/print.ts';
import { bytesOf, checkWritable, save } from './call/save.ts';
import { integerFrom, type ScopeFlags, sourceOption, tenantOption } from './support/options.ts';
import type { Session } from './support/session.ts';

interface Options extends ScopeFlags {
  args?: string;
  intent?: string;
  select?: string;
  output?: string;
  timeout?: number;
  dryRun?: boolean;
  yes?: boolean;
  llm?: boolean;
  repair: boolean;
}

export const examples = [
  'call shop_get_order id=7',
  'call shop_refund_order id=7 body.reason=late --dry-run',
  'call notes_write_note title=plan text=@plan.md',
  `call shop_list_orders --args '{"status": "paid"}' --select '[].id'`,
  'call --intent "look up an order" id=7',
];

export function define(command: Command, session: Session): void {
  command
    .argument('[tool]', 'any spelling of its name; name@version pins a version')
    .argument('[key=value...]', 'typed by the schema; a.b=1 nests, key=@file reads a file, @@ is a literal @')
    .option('--args <json|@file|->', 'the arguments as one JSON object; key=value is merged over it')
    .option('--intent <words>', 'run the best search hit, if it is a clear winner and only reads')
    .option('--select <jmespath>', 'give only this part of the result')
    .option('-o, --output <file>', 'write the result to a file, or its bytes to stdout for -')
    .option('--timeout <ms>', 'how long one try may take', integerFrom(1))
    .option('--dry-run', 'print the request with secrets masked, and send nothing')
    .option('-y, --yes', 'agree to a call that needs confirmation')
    .option('--read-only', 'refuse a tool that can change things')
    .option('--no-repair', 'refuse arguments that do not fit as given')
    .addOption(new Option('--llm', 'print exactly what a model would get').conflicts(['json', 'output']))
    .addOption(sourceOption())
    .addOption(tenantOption())
    .action((tool: string | undefined, pairs: string[], options: Options) =>
      run(session, tool === undefined ? [] : [tool, ...pairs], options),
    );
}

async function run(session: Session, words: string[], options: Options): Promise<void> {
  const { out, io } = session;
  const scoped = await session.scoped({ source: options.source, tenant: options.tenant });
  const [spelling, ...pairs] =
    options.intent === undefined ? words : [await intended(session, scoped, options), ...words];
  if (spelling === undefined) {
    throw new ToolfoldError('usage', 'Name the tool to call.', { hint: 'Find it with `toolfold search <words>`.' });
  }
  const select = options.select === undefined ? undefined : await selector(options.select);
  if (options.output === '-' && out.isJson) {
    throw new ToolfoldError('usage', '--json and --output - both want stdout.', { hint: 'Name a file for --output.' });
  }
  if (options.output && options.output !== '-') checkWritable(session.resolve(options.output));
  const args = await argumentsOf(session, scoped, spelling, pairs, options.args);

  out.status(`Calling ${spelling}`);
  const { timeout: timeoutMs, dryRun, repair, readOnly, yes = false } = options;
  const settings = { timeoutMs, dryRun, repair, readOnly, signal: io.signal, ...dialogue(session, yes) };
  const result = await call(scoped, spelling, args, settings);
  if (options.llm) {
    out.print((await callReply(scoped, result, { select: options.select, canReadOn: true })).text);
    if (result.error) session.fail(result.error);
  } else deliver(session, select ? selected(result, select) : result, options.output);
}

async function intended(session: Session, scoped: ScopedGateway, { intent = '' }: Options): Promise<string> {
  const name = await (await import('./call/intent.ts')).toolForIntent(scoped, intent, session.io.signal);
  session.out.note(`Calling ${name}.`);
  return name;
}

/** The call has run, so an expression that fails on its result leaves the result whole. */
function selected(result: CallResult, select: Selector): CallResult {
  if (!result.ok || !result.output) return result;
  try {
    return { ...result, output: { kind: 'data', value: selectFrom(result.output, select).part } };
  } catch (thrown) {
    return { ...result, ok: false, error: { ...asToolfoldError(thrown).toJSON(), hint: 'The call did run.' } };
  }
}

function deliver(session: Session, result: CallResult, file: string | undefined): void {
  const { out } = session;
  if (result.error) session.fail(result.error);
  const bytes = file && result.ok && result.output ? bytesOf(result.output) : undefined;
  const rest = bytes ? { ...result, output: undefined } : result;
  if (bytes && file === '-') {
    printResult(out, rest);
    out.bytes(bytes);
    return;
  }
  const saved = file && bytes ? { file, bytes: bytes.length } : undefined;
  if (file && bytes) save(session.resolve(file), bytes);
  if (out.isJson) out.json({ ...callJson(rest), ...(saved && { result: saved }) });
  else printResult(out, rest);
  if (result.error && out.isJson) out.failure(result.error);
  if (saved && !out.isJson) out.note(`Wrote ${plural(saved.bytes, 'byte')} to ${file}.`);
}
