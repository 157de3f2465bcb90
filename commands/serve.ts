import { once } from 'node:events';
import { type Command, InvalidArgumentError } from 'commander';
import { Runs } from '../src/gateway/runs.ts';
import { Service } from '../src/serve/service.ts';
import {
  collect,
  duration,
  instructionOption,
  readOnlyOption,
  type ScopeOptions,
  scopeOf,
  sourceOption,
  tenantOption,
} from './support/options.ts';
import type { Session } from './support/session.ts';

export const examples = ['serve --http 8080', 'serve --http 8080 --read-only --source shop --refresh-every 10m'];

const DRAIN_MS = 30_000;

interface Options extends ScopeOptions {
  http: number;
  host: string;
  allowHost?: string[];
  allowOrigin?: string[];
  refreshEvery?: number;
  runIdle?: number;
}

function port(text: string): number {
  if (/^\d+$/.test(text) && Number(text) < 2 ** 16) return Number(text);
  throw new InvalidArgumentError('Give a port from 0 to 65535.');
}

export function define(command: Command, session: Session): void {
  command
    .requiredOption('--http <port>', 'serve the HTTP API; 0 takes any free port', port)
    .option('--host <address>', 'the address to bind; another needs TOOLFOLD_TOKEN or tenants', '127.0.0.1')
    .option('--allow-host <name>', 'also answer to this Host (repeatable)', collect)
    .option('--allow-origin <origin>', 'let pages of this origin call (repeatable)', collect)
    .addOption(sourceOption())
    .addOption(tenantOption())
    .addOption(readOnlyOption())
    .addOption(instructionOption())
    .option('--refresh-every <time>', 'ask the sources for their tools on a timer, such as 10m', duration)
    .option('--run-idle <time>', 'end a run that is idle this long (default: 30m)', duration)
    .action(async (options: Options) => {
      const gateway = await session.gateway({ resident: true });
      await session.lens(options);
      const service = new Service(gateway, new Runs(gateway, { idleMs: options.runIdle }), scopeOf(options));
      const stop = new AbortController();
      const { refreshEvery: intervalMs } = options;
      const refreshing =
        intervalMs &&
        import('../src/serve/refresh-timer.ts').then(({ refreshEvery }) =>
          refreshEvery(service, intervalMs, stop.signal),
        );
      try {
        await overHttp(session, service, options);
      } finally {
        stop.abort();
        await refreshing;
        await service.runs.close();
      }
    });
}

async function overHttp({ io, out }: Session, service: Service, options: Options): Promise<void> {
  const { secrets } = service.gateway.runtime;
  const [token, adminToken] = [io.env.TOOLFOLD_TOKEN, io.env.TOOLFOLD_ADMIN_TOKEN].map((value) =>
    value ? secrets.remember(value) : undefined,
  );
  const { http: port, host, allowHost: allowHosts, allowOrigin: allowOrigins } = options;
  const { serveHttp } = await import('../src/serve/serve-http.ts');
  const server = await serveHttp(service, { port, host, token, adminToken, allowHosts, allowOrigins });
  if (out.isJson) out.json({ ok: true, url: server.url });
  out.note(`Serving at ${server.url}. The HTTP API is described at /openapi.json.`);
  if (!io.signal.aborted) await once(io.signal, 'abort');
  await server.drain(DRAIN_MS);
}
