// The thread in which scripts run, one at a time, each in a QuickJS runtime of its own.
import { parentPort } from 'node:worker_threads';
import variant from '@jitl/quickjs-singlefile-cjs-release-sync';
import {
  newQuickJSWASMModuleFromVariant,
  newVariant,
  type QuickJSHandle,
  type QuickJSSyncVariant,
  type QuickJSWASMModule,
  Scope,
} from 'quickjs-emscripten-core';
import {
  MEMORY_MIB,
  MOST_CALLS,
  MOST_OUTPUT,
  type ScriptAnswer,
  type ScriptFailure,
  type ScriptLimit,
  type ScriptRequest,
  type ScriptStep,
  type ToWorker,
} from './messages.ts';
import { PRELUDE } from './prelude.ts';

/** Node's types leave it out. */
declare const WebAssembly: { Memory: new (limits: { initial: number; maximum: number }) => { buffer: ArrayBuffer } };

const PAGES_A_MIB = 16;
const INITIAL_MIB = 16;
const STACK_BYTES = 512 * 1024;
const FILE = 'script.js';

// QuickJS cannot count its own allocations in WebAssembly, so the limit is that of the memory itself.
const wasmMemory = new WebAssembly.Memory({ initial: INITIAL_MIB * PAGES_A_MIB, maximum: MEMORY_MIB * PAGES_A_MIB });
const usedMib = () => wasmMemory.buffer.byteLength / 2 ** 20;

function failureOf(thrown: unknown): ScriptFailure {
  const { name = 'Error', message = thrown, stack, code }: Record<string, unknown> = Object(thrown);
  const line = Number(new RegExp(`${FILE}:(\\d+)`).exec(String(stack))?.[1]) || undefined;
  const isFull = message === 'out of memory' || (message === 'null' && usedMib() > MEMORY_MIB / 2);
  const text = name === 'Error' ? String(message) : `${name}: ${message}`;
  return {
    message: text.slice(0, 4000),
    line,
    limit: isFull ? 'memory' : undefined,
    code: typeof code === 'string' ? code : undefined,
  };
}

class Run {
  readonly #scope = new Scope();
  readonly #context;
  readonly #inside: QuickJSHandle;
  #step: Pick<ScriptStep, 'requests' | 'logs' | 'json' | 'failure'> = { requests: [], logs: [] };
  #limit: ScriptLimit | undefined;
  #deadline = Infinity;
  #computedMs = 0;
  #calls = 0;
  #output = 0;

  constructor(
    quickJs: QuickJSWASMModule,
    private readonly maxMs: number,
  ) {
    const keep = this.#scope.manage.bind(this.#scope);
    const runtime = keep(quickJs.newRuntime({ maxStackSizeBytes: STACK_BYTES }));
    // A script cannot catch an interruption, so every limit ends it this way. A promise's constructor does catch it:
    // such a script is reported as it runs on, and its worker is ended.
    let interruptions = 0;
    runtime.setInterruptHandler(() => {
      if (performance.now() > this.#deadline) this.#limit ??= 'time';
      if (this.#limit && ++interruptions === 10) parentPort?.postMessage(this.#takeStep());
      return this.#limit !== undefined;
    });
    const context = keep(runtime.newContext());
    this.#context = context;
    const request = context.newFunction('request', (kind, json) =>
      context.newNumber(this.#request(context.getString(kind) as ScriptRequest['kind'], context.getString(json))),
    );
    const report = context.newFunction('report', (kind, text) =>
      this.#report(context.getString(kind), context.getString(text)),
    );
    const prelude = keep(context.unwrapResult(context.evalCode(PRELUDE, 'prelude.js', { type: 'global' })));
    this.#inside = keep(
      context.unwrapResult(context.callFunction(prelude, context.undefined, keep(request), keep(report))),
    );
  }

  start(code: string): ScriptStep {
    return this.#advance((keep) => {
      // On the script's own first line, so that its lines keep their numbers.
      const script = keep(this.#context.evalCode(`(async () => {${code}\n})`, FILE, { type: 'global' }));
      if (!script.error) return this.#context.callMethod(this.#inside, 'start', [script.value]);
      this.#step.failure = { ...failureOf(this.#context.dump(script.error)), isSyntax: true };
      return undefined;
    });
  }

  answer({ id, isError, json }: ScriptAnswer): ScriptStep {
    const context = this.#context;
    return this.#advance((keep) =>
      context.callMethod(this.#inside, 'answer', [
        keep(context.newNumber(id)),
        isError ? context.true : context.false,
        keep(context.newString(json)),
      ]),
    );
  }

  dispose(): void {
    this.#scope.dispose();
  }

  #request(kind: ScriptRequest['kind'], json: string): number {
    if (++this.#calls > MOST_CALLS) this.#limit ??= 'calls';
    if (!this.#limit) this.#step.requests.push({ id: this.#calls, kind, json });
    return this.#calls;
  }

  #report(kind: string, text: string): void {
    this.#output += kind === 'failure' ? 0 : text.length + 1;
    if (this.#output > MOST_OUTPUT) this.#limit ??= 'output';
    if (kind === 'failure') this.#step.failure = failureOf(JSON.parse(text));
    else if (this.#limit) return;
    else if (kind === 'log') this.#step.logs.push(text);
    else this.#step.json = text;
  }

  /** Does `work`, and then all that the script can do before it has to wait. */
  #advance(work: (keep: Scope['manage']) => { error?: QuickJSHandle; dispose(): void } | undefined): ScriptStep {
    const started = performance.now();
    this.#deadline = started + this.maxMs - this.#computedMs;
    Scope.withScope((scope) => {
      const check = (outcome: ReturnType<typeof work>) => {
        if (outcome?.error) this.#step.failure ??= failureOf(this.#context.dump(outcome.error));
        outcome?.dispose();
      };
      check(work(scope.manage.bind(scope)));
      // One at a time, as promises that only start each other are never interrupted.
      while (!this.#limit && !this.#step.failure && this.#context.runtime.hasPendingJob()) {
        check(this.#context.runtime.executePendingJobs(1));
        if (performance.now() > this.#deadline) this.#limit ??= 'time';
      }
    });
    this.#computedMs += performance.now() - started;
    return this.#takeStep();
  }

  #takeStep(): ScriptStep {
    const step = this.#step;
    this.#step = { requests: [], logs: [] };
    const failure = this.#limit ? { message: '', line: step.failure?.line, limit: this.#limit } : step.failure;
    return { ...step, failure, computedMs: this.#computedMs, hasGrown: usedMib() > 2 * INITIAL_MIB };
  }
}

const quickJs = await newQuickJSWASMModuleFromVariant(
  newVariant(variant as unknown as QuickJSSyncVariant, { wasmMemory }),
);
let run: Run | undefined;
parentPort?.on('message', (message: ToWorker) => {
  if (message === 'end') return run?.dispose();
  if (!('code' in message)) return parentPort?.postMessage(run?.answer(message));
  run = new Run(quickJs, message.maxMs);
  parentPort?.postMessage(run.start(message.code));
});
