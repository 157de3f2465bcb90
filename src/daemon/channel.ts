import type { Socket } from 'node:net';

/** What a command knows of one of its streams. */
export interface StreamTraits {
  isTTY?: boolean;
  columns?: number;
}

/** A command line, with all of its process that it may read. */
export interface CommandLine {
  argv: string[];
  cwd: string;
  env: Record<string, string | undefined>;
  streams: Record<'stdin' | 'stdout' | 'stderr', StreamTraits>;
}

export interface DaemonStatus {
  pid: number;
  version: string;
  uptimeMs: number;
  /** How long it waits for the next call before it exits. */
  idleTimeoutMs: number;
  connections: { source: string; tenant?: string; calls: number }[];
}

/** The first message is one of the first three, and every version must understand `status` and `stop`. Bytes are base64. */
export type ToDaemon =
  | ({ type: 'run'; build: string } & CommandLine)
  | { type: 'status' }
  | { type: 'stop' }
  | { type: 'stdin'; data: string | null }
  | { type: 'interrupt' };

export type FromDaemon =
  | { type: 'accepted' }
  /** The tool's source is not kept alive: the command runs in its own process. */
  | { type: 'declined' }
  | { type: 'stdout' | 'stderr'; data: string }
  | { type: 'read' }
  | { type: 'raw-mode'; isOn: boolean }
  | { type: 'exit'; code: number }
  | { type: 'status'; status: DaemonStatus };

/** One line of JSON a message. */
export class JsonLineChannel<In, Out> {
  /** Settles when the other side has gone, for whatever reason. */
  readonly closed: Promise<void>;

  constructor(private readonly socket: Socket) {
    this.closed = new Promise((resolve) => socket.on('error', () => undefined).once('close', () => resolve()));
  }

  listen(receive: (message: In) => void): void {
    let partial = '';
    this.socket.setEncoding('utf8').on('data', (text: string) => {
      const lines = text.split('\n');
      lines[0] = partial + lines[0];
      partial = lines.pop() ?? '';
      try {
        for (const line of lines) receive(JSON.parse(line));
      } catch {
        this.socket.destroy();
      }
    });
  }

  send(message: Out): void {
    this.socket.write(`${JSON.stringify(message)}\n`);
  }

  end(): void {
    this.socket.end();
  }
}

export type ClientChannel = JsonLineChannel<FromDaemon, ToDaemon>;
export type DaemonChannel = JsonLineChannel<ToDaemon, FromDaemon>;
