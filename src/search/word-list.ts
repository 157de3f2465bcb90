/** Sorted words in one string, searched in place. */
export class WordList {
  /** The bytes and the starts that a list of sorted words is made from. */
  static encode(words: readonly string[]): [Uint8Array, Uint32Array] {
    const starts = new Uint32Array(words.length + 1);
    for (const [at, word] of words.entries()) starts[at + 1] = (starts[at] ?? 0) + word.length;
    return [Buffer.from(words.join('')), starts];
  }

  readonly #text: string;

  constructor(
    bytes: Buffer,
    private readonly starts: Uint32Array,
  ) {
    this.#text = bytes.toString();
  }

  at(index: number): string {
    return this.#text.slice(this.starts[index], this.starts[index + 1]);
  }

  indexOf(word: string): number {
    const index = this.#firstFrom(word);
    return this.at(index) === word && index < this.starts.length - 1 ? index : -1;
  }

  /** Where the words that start with `prefix` begin and end. */
  range(prefix: string): [number, number] {
    return [this.#firstFrom(prefix), this.#firstFrom(`${prefix}\uffff`)];
  }

  #firstFrom(word: string): number {
    let low = 0;
    let high = this.starts.length - 1;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.at(middle) < word) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
