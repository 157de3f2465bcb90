import { Readable, Writable } from 'node:stream';
import type { CommandLine, DaemonChannel, ToDaemon } from './channel.ts';

/** A command's process as the daemon sees it: its streams and its interruption come over the channel. */
export function remoteProcess(channel: DaemonChannel, { cwd, env, streams }: CommandLine) {
  const interruption = new AbortController();
  void channel.closed.then(() => interruption.abort());

  const output = (type: 'stdout' | 'stderr') => {
    const write = (bytes: Buffer, _: unknown, done: () => void) => {
      channel.send({ type, data: bytes.toString('base64') });
      done();
    };
    return Object.assign(new Writable({ write }), streams[type]);
  };
  // Input is asked for only when the command reads, so that a shell loop keeps the rest of its own.
  const stdin = Object.assign(new Readable({ read: () => channel.send({ type: 'read' }) }), streams.stdin, {
    setRawMode: (isOn: boolean) => channel.send({ type: 'raw-mode', isOn }),
  });
  return {
    io: { stdin, stdout: output('stdout'), stderr: output('stderr'), env, cwd, signal: interruption.signal },
    interrupt: () => interruption.abort(),
    receive(message: ToDaemon): void {
      if (message.type === 'interrupt') interruption.abort();
      if (message.type === 'stdin') stdin.push(message.data === null ? null : Buffer.from(message.data, 'base64'));
    },
  };
}

export type RemoteProcess = ReturnType<typeof remoteProcess>;
export type RemoteIo = RemoteProcess['io'];
