import { Readable, Writable } from 'node:stream';
import { parentPort, workerData } from 'node:worker_threads';
import { run } from '../support/run.ts';
import type { LineSetup } from './aside.ts';

const { argv, env, cwd, columns } = workerData as LineSetup;

const posted = (name: 'stdout' | 'stderr') =>
  new Writable({
    write(chunk, _, done) {
      parentPort?.postMessage([name, String(chunk)]);
      done();
    },
  });

const interruption = new AbortController();
parentPort?.once('message', () => interruption.abort());

const stdout = Object.assign(posted('stdout'), { isTTY: true, columns });
const io = { stdin: Readable.from([]), stdout, stderr: posted('stderr'), env, cwd, signal: interruption.signal };
// In a worker this ends the thread alone, and with it any socket that was kept alive.
process.exit(await run(argv, io));
