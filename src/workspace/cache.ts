import fs from 'node:fs';
import path from 'node:path';
import type { Cache } from '../core/stores.ts';
import { VERSION } from '../core/version.ts';

export class MemoryCache implements Cache {
  readonly #slots = new Map<string, { key: string; value: Buffer }>();

  read(slot: string, key: string): Buffer | undefined {
    const entry = this.#slots.get(slot);
    return entry?.key === key ? entry.value : undefined;
  }

  write(slot: string, key: string, value: Uint8Array | string): void {
    this.#slots.set(slot, { key, value: Buffer.from(value) });
  }
}

/** Keeps typed arrays that are laid over a value aligned. */
const ALIGNMENT = 8;

/** One file a slot, so the cache never outgrows the workspace. A stamp after the value says what it came from. */
export class DiskCache implements Cache {
  constructor(private readonly dir: string) {}

  read(slot: string, key: string): Buffer | undefined {
    try {
      const bytes = fs.readFileSync(this.#file(slot));
      const stamp = stampOf(key);
      if (!bytes.subarray(-stamp.length).equals(stamp)) return undefined;
      const value = bytes.subarray(0, -stamp.length);
      return value.byteOffset % ALIGNMENT === 0 ? value : Buffer.from(new Uint8Array(value).buffer);
    } catch {
      return undefined;
    }
  }

  write(slot: string, key: string, value: Uint8Array | string): void {
    const file = this.#file(slot);
    const temporary = `${file}.${process.pid}.tmp`;
    try {
      fs.mkdirSync(this.dir, { recursive: true });
      fs.writeFileSync(temporary, Buffer.concat([Buffer.from(value), stampOf(key)]));
      fs.renameSync(temporary, file);
    } catch {
      // A read-only checkout still works, only slower.
    }
  }

  #file(slot: string): string {
    return path.join(this.dir, encodeURIComponent(slot).replaceAll('*', '%2A'));
  }
}

/** It comes last, so that a file cut short is a miss. */
const stampOf = (key: string) => Buffer.from(`\n${VERSION} ${key}`);
