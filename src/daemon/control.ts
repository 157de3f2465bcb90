import { connect } from './address.ts';
import type { DaemonStatus } from './channel.ts';

/** `undefined` when no daemon is running. */
export async function daemonStatus(dir: string): Promise<DaemonStatus | undefined> {
  let status: DaemonStatus | undefined;
  const channel = await connect(dir);
  channel?.listen((message) => {
    if (message.type === 'status') status = message.status;
  });
  channel?.send({ type: 'status' });
  await channel?.closed;
  return status;
}

/** Returns once the daemon's servers have ended. Says whether there was a daemon. */
export async function stopDaemon(dir: string): Promise<boolean> {
  const channel = await connect(dir);
  channel?.listen(() => undefined);
  channel?.send({ type: 'stop' });
  await channel?.closed;
  return channel !== undefined;
}
