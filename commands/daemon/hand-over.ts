import fs from 'node:fs';
import { connect } from '../../src/daemon/address.ts';
import { type Relayed, relay } from '../../src/daemon/relay.ts';
import type { Io } from '../support/io.ts';
import { buildOf } from './build.ts';

/** A daemon that is leaving takes no command. More tries than this mean that two versions keep replacing each other. */
const MOST_TRIES = 5;

/** Paths that mean another file in every process. */
const OWN_STREAM = /(?:^|[@=])\/(?:dev\/(?:std(?:in|out|err)|tty|fd\/\d+)|proc\/self\/.*)$/;

/** Has the daemon run a call on a source that is kept alive, and gives its exit code. Any other call gets `undefined`. */
export async function handOver(argv: string[], io: Io, workspace: string, bin: string): Promise<number | undefined> {
  const dir = fs.realpathSync(workspace);
  const hasOwnStream = argv.some((word) => OWN_STREAM.test(word));
  const send = (channel: Parameters<typeof relay>[0]) => relay(channel, argv, io, buildOf(io.env));
  const running = hasOwnStream ? undefined : await connect(dir);
  let outcome: Relayed = running ? await send(running) : 'absent';
  if (outcome === 'declined') return undefined;
  if (typeof outcome === 'number') return outcome;

  // Only from here on is the rest of toolfold loaded.
  const { FAILURES, isWarmCall, reportFailure } = await import('./warm-call.ts');
  const { PROGRAM } = await import('../support/run.ts');
  if (outcome === 'absent' && !(await isWarmCall(PROGRAM, argv, io, dir))) return undefined;
  if (hasOwnStream) return reportFailure(argv, io, FAILURES.ownStream);
  const { startDaemon } = await import('../../src/daemon/start.ts');
  try {
    for (let tries = 0; outcome === 'absent' && tries < MOST_TRIES; tries++)
      outcome = await send(await startDaemon(dir, bin, io.env));
  } catch (error) {
    return reportFailure(argv, io, error);
  }
  if (outcome === 'declined') return undefined;
  return typeof outcome === 'number' ? outcome : reportFailure(argv, io, FAILURES[outcome]);
}
