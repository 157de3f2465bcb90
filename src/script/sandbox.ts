import { Worker } from 'node:worker_threads';
import pLimit from 'p-limit';
import { messageOf } from '../core/errors.ts';
import type { ScriptAnswer, ScriptFailure, ScriptRequest, ScriptStep, ToWorker } from './messages.ts';

/** This module is bundled into dist/chunks. */
const WORKER = new URL('../script-worker.js', import.meta.url);
/** @limit The scripts that one process runs at once. More wait their turn. */
const SCRIPTS_AT_ONCE = 8;
/** A worker that has not stopped by itself this long after its time, as inside one long built-in call, is ended. */
const GRACE_MS = 2000;

const inTurn = pLimit(SCRIPTS_AT_ONCE);
const idle = new Set<Worker>();

function takeWorker(): Worker {
  const [warm] = idle;
  if (warm) idle.delete(warm);
  // It gets no variables, flags or standard streams.
  const worker =
    warm ??
    new Worker(WORKER, { env: {}, execArgv: [], stdout: true, stderr: true, resourceLimits: { stackSizeMb: 16 } });
  if (!warm) worker.on('error', () => undefined).once('exit', () => idle.delete(worker));
  worker.ref();
  return worker;
}

export interface SandboxOptions {
  maxMs: number;
  signal?: AbortSignal;
  /** Never throws: a failure is an answer. */
  answer(request: ScriptRequest, hasReturned: () => boolean): Promise<Omit<ScriptAnswer, 'id'>>;
  onLog(line: string): void;
}

export type ScriptEnding = { json: string; failure?: undefined } | { failure: ScriptFailure };

function converse(
  worker: Worker,
  code: string,
  { maxMs, signal, answer, onLog }: SandboxOptions,
  end: (ending: ScriptEnding, canBeReused?: boolean) => void,
) {
  /** Messages that the worker has yet to reply to, and requests that it has yet to get answers to. */
  let [unreplied, unanswered, computedMs] = [0, 0, 0];
  let json: string | undefined;
  let watchdog: NodeJS.Timeout | undefined;
  let isOver = false;

  function finish(ending: ScriptEnding, canBeReused = false): void {
    isOver = true;
    clearTimeout(watchdog);
    signal?.removeEventListener('abort', onAbort);
    worker.off('message', onStep).off('error', onError);
    end(ending, canBeReused);
  }
  function watch(): void {
    clearTimeout(watchdog);
    if (unreplied > 0)
      watchdog = setTimeout(() => finish({ failure: { message: '', limit: 'time' } }), maxMs - computedMs + GRACE_MS);
  }
  function post(message: ToWorker): void {
    if (isOver) return;
    worker.postMessage(message);
    if (++unreplied === 1) watch();
  }
  function onStep(step: ScriptStep): void {
    [unreplied, computedMs, json] = [unreplied - 1, step.computedMs, json ?? step.json];
    watch();
    for (const line of step.logs) onLog(line);
    if (step.failure) {
      finish({ failure: step.failure }, !step.failure.limit && !step.hasGrown && unreplied === 0);
      return;
    }
    for (const request of step.requests) {
      unanswered++;
      void answer(request, () => json !== undefined).then((given) => {
        unanswered--;
        post({ id: request.id, ...given });
      });
    }
    // Calls that it did not await still run to their end.
    if (unreplied + unanswered === 0)
      finish(json === undefined ? { failure: { message: '', limit: 'stuck' } } : { json }, !step.hasGrown);
  }
  const onAbort = () => finish({ failure: { message: 'Interrupted.', code: 'cancelled' } });
  // The engine itself gives up when its stack or its memory runs out in a place that it cannot recover from.
  const onError = (error: unknown) =>
    finish({
      failure: /call stack/.test(messageOf(error))
        ? { message: 'InternalError: stack overflow' }
        : { message: messageOf(error), limit: 'memory' },
    });

  worker.on('message', onStep).on('error', onError);
  signal?.addEventListener('abort', onAbort);
  if (signal?.aborted) onAbort();
  post({ code, maxMs });
}

/** Runs the body of an async function in QuickJS, on another thread. It can reach nothing but `answer` and `onLog`. */
export const runInSandbox = (code: string, options: SandboxOptions): Promise<ScriptEnding> =>
  inTurn(
    () =>
      new Promise<ScriptEnding>((resolve) => {
        const worker = takeWorker();
        converse(worker, code, options, (ending, canBeReused) => {
          if (canBeReused && idle.size < 2) {
            worker.postMessage('end');
            worker.unref();
            idle.add(worker);
          } else void worker.terminate();
          resolve(ending);
        });
      }),
  );
