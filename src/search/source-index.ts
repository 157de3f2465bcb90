import { Unpacker } from './packed.ts';
import { WordList } from './word-list.ts';

/** The tools that hold a term, as three arrays in step. */
export interface Postings {
  /** Places in the snapshot, rising. */
  tools: Uint32Array;
  /** How much each tool is about the term, from 1 to `FULL_STRENGTH`. */
  strengths: Uint8Array;
  /** One bit for each of `FIELDS` that holds it. */
  fields: Uint8Array;
}

export const FULL_STRENGTH = 255;

/** One source's index, read in place from the bytes that `buildIndex` gives. It holds hidden tools too. */
export class SourceIndex {
  /** Words as the tools spell them, for completing and correcting. */
  readonly words: WordList;
  readonly #terms: WordList;
  readonly #starts: Uint32Array;
  readonly #all: Postings;

  constructor(bytes: Buffer) {
    const next = new Unpacker(bytes);
    this.words = new WordList(next.bytes(), next.integers());
    this.#terms = new WordList(next.bytes(), next.integers());
    this.#starts = next.integers();
    this.#all = { tools: next.integers(), strengths: next.bytes(), fields: next.bytes() };
  }

  postings(term: string): Postings | undefined {
    const index = this.#terms.indexOf(term);
    if (index < 0) return undefined;
    const [start, end] = [this.#starts[index], this.#starts[index + 1]];
    const { tools, strengths, fields } = this.#all;
    return {
      tools: tools.subarray(start, end),
      strengths: strengths.subarray(start, end),
      fields: fields.subarray(start, end),
    };
  }
}
