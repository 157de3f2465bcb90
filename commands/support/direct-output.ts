import fs from 'node:fs';
import { systemCodeOf } from '../../src/core/errors.ts';

/**
 * Writes straight to a pipe or a file: Node's own stream first loads all of its networking, a tenth of a command's time.
 * It has only what `Output` uses. A terminal, or a pipe that would block, gets the stream that `open` gives.
 */
export function directOutput(fd: number, open: () => NodeJS.WriteStream) {
  if (fs.fstatSync(fd).isCharacterDevice()) return open();
  let stream: NodeJS.WriteStream | undefined;
  return {
    on: () => undefined,
    write(text: string, done?: () => void): void {
      let rest = Buffer.from(text);
      try {
        while (!stream && rest.length > 0) rest = rest.subarray(fs.writeSync(fd, rest));
      } catch (error) {
        // Any other failure is a reader that has gone, such as `head`.
        if (systemCodeOf(error) === 'EAGAIN') stream = open().on('error', () => undefined);
      }
      if (stream) stream.write(rest, done);
      else done?.();
    },
  };
}
