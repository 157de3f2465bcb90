import { PassThrough } from 'node:stream';
import type { WriteStream } from 'node:tty';
import { type Instance, render } from 'ink';
import type { ReactNode } from 'react';
import { CanvasContext, type Canvases, compose } from './canvas.tsx';
import type { Terminal } from './terminal.ts';

/** Ink runs the components and lays them out. Its own output is dropped: the canvases go to the terminal instead. */
export class Renderer {
  readonly #canvases: Canvases = new Map();
  #ink: Instance | undefined;
  #nextFrame: NodeJS.Immediate | undefined;

  constructor(
    private readonly terminal: Terminal,
    private readonly hasColor: boolean,
    onError: (error: unknown) => void,
  ) {
    const nowhere = Object.assign(new PassThrough().resume(), { columns: 1 }) as unknown as WriteStream;
    this.#ink = render(null, { stdout: nowhere, debug: true, patchConsole: false, isScreenReaderEnabled: false });
    this.#ink.waitUntilExit().catch(onError);
  }

  /** Draws at the end of this turn of the event loop, so that all of its changes make one frame. */
  draw(screen: ReactNode): void {
    clearImmediate(this.#nextFrame);
    this.#nextFrame = setImmediate(() => {
      if (!this.#ink) return;
      this.#ink.rerender(<CanvasContext value={this.#canvases}>{screen}</CanvasContext>);
      this.terminal.show(compose(this.#canvases, this.terminal.size, this.hasColor));
    });
  }

  close(): void {
    this.#ink?.unmount();
    this.#ink = undefined;
  }
}
