import type { Command } from 'commander';
import type { CallRecord } from '../src/call/audit/record.ts';
import { stringifyJson } from '../src/core/json.ts';
import { formatNumber, oneLine } from '../src/core/text.ts';
import { callsOf, callsOfRequest, statsOf, type ToolStats } from '../src/gateway/trace.ts';
import { integerFrom } from './support/options.ts';
import type { Style } from './support/output.ts';
import type { Session } from './support/session.ts';
import { type Column, table } from './support/table.ts';

interface Options {
  limit: number;
  tool?: string;
  errors?: boolean;
  tenant?: string;
}

export const examples = ['trace', 'trace --errors --tool shop_get_order', 'trace 3f2a9c1e'];

const outcomeOf = ({ error, fallback, dryRun }: CallRecord) =>
  error?.code ?? (fallback ? `fallback (${fallback})` : dryRun ? 'dry run' : 'ok');

const callColumns = (style: Style, isNarrow: boolean): Column<CallRecord>[] => [
  { head: 'id', cell: ({ requestId }) => (isNarrow ? requestId.slice(0, 8) : requestId) },
  { head: 'time (UTC)', cell: ({ time }) => (isNarrow ? time.slice(5, 19).replace('T', ' ') : time) },
  { head: 'tool', cell: ({ tool }) => tool, flexible: true },
  { head: 'outcome', cell: outcomeOf, paint: (text, { ok }) => (ok ? text : style.red(text)) },
  { head: 'ms', cell: ({ elapsedMs }) => String(elapsedMs), align: 'right' },
];

const FIGURES = { calls: 'calls', errors: 'errors', p50Ms: 'p50 ms', p95Ms: 'p95 ms' } as const;
const STATS_COLUMNS: Column<ToolStats>[] = [
  { head: 'tool', cell: ({ tool }) => tool, flexible: true },
  ...Object.entries(FIGURES).map(
    ([field, head]): Column<ToolStats> => ({
      head,
      cell: (row) => String(row[field as keyof ToolStats]),
      align: 'right',
    }),
  ),
];

function describe(record: CallRecord, style: Style): string {
  const { tool, version, parent, requestId, time, args, steps, elapsedMs, error } = record;
  const line = (ms: number, step: string, detail: string) =>
    `${style.dim(`${formatNumber(ms)} ms`.padStart(10))}  ${step.padEnd(16)} ${oneLine(detail)}`.trimEnd();
  const origin = parent ? `called by ${parent}` : `request ${requestId}`;
  return [
    `${style.bold(oneLine(version ? `${tool}@${version}` : tool))}  ${style.dim(oneLine(`${origin}, ${time}`))}`,
    line(0, 'arguments', stringifyJson(args)),
    ...steps.map(({ atMs, step, detail }) => line(atMs, step, detail)),
    line(elapsedMs, 'end', error ? `${error.code}: ${error.message}` : outcomeOf(record)),
  ].join('\n');
}

export function define(command: Command, session: Session): void {
  command
    .argument('[id]', 'a request id, or its start: shows the steps of that request')
    .option('--limit <n>', 'how many recent calls to list', integerFrom(1), 20)
    .option('--tool <name>', 'only the calls of this tool')
    .option('--errors', 'only the calls that failed')
    .option('--tenant <name>', "a tenant's calls, in place of those that had none")
    .action(async (id: string | undefined, { limit, tool, errors, tenant }: Options) => {
      const { out } = session;
      const gateway = await session.gateway();
      const all = callsOf(gateway.runtime, tenant);
      if (id !== undefined) {
        const calls = callsOfRequest(all, id);
        const value = { requestId: calls[0]?.requestId, calls };
        return out.result(value, (style) => calls.map((each) => describe(each, style)).join('\n\n'));
      }
      const name = tool && (gateway.lens().catalog.lookup.find(tool)?.name ?? tool);
      const records = name ? all.filter((record) => record.tool === name) : all;
      const calls = records.filter(({ ok, fallback }) => !errors || !ok || fallback).slice(-limit);
      const tools = statsOf(records);
      await out.result({ calls, tools }, async (style) => {
        if (calls.length === 0) return `The audit log has no ${all.length > 0 ? 'such ' : ''}calls.`;
        const recent = await table(out, calls, callColumns(style, out.columns !== undefined));
        return `${recent}\n\n${await table(out, tools, STATS_COLUMNS)}`.trimEnd();
      });
    });
}
