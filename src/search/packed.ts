const aligned = (size: number) => Math.ceil(size / 4) * 4;

/** Lays arrays end to end, each after its length and on a four-byte boundary, so that they can be read in place. */
export function pack(arrays: readonly ArrayBufferView[]): Buffer {
  const bytes = Buffer.alloc(arrays.reduce((size, { byteLength }) => size + 4 + aligned(byteLength), 0));
  let at = 0;
  for (const { buffer, byteOffset, byteLength } of arrays) {
    bytes.set(new Uint8Array(buffer, byteOffset, byteLength), bytes.writeUInt32LE(byteLength, at));
    at += 4 + aligned(byteLength);
  }
  return bytes;
}

/** Gives back the arrays of `pack` in turn, without copying. */
export class Unpacker {
  #at = 0;

  constructor(private readonly packed: Buffer) {}

  bytes(): Buffer {
    const [start, length] = [this.#at + 4, this.packed.readUInt32LE(this.#at)];
    this.#at = start + aligned(length);
    return this.packed.subarray(start, start + length);
  }

  integers(): Uint32Array {
    const { buffer, byteOffset, length } = this.bytes();
    return new Uint32Array(buffer, byteOffset, length / 4);
  }
}
