import { messageOf, ToolfoldError } from '../core/errors.ts';
import { decodeText } from '../core/files.ts';
import { hashOf } from '../core/hash.ts';
import { stringifyJson } from '../core/json.ts';
import type { Discovery, Snapshot, SourceInfo } from '../core/snapshot.ts';
import { compareText } from '../core/text.ts';
import type { JsonSchema, ToolDefinition, ToolSummary } from '../core/tool.ts';

const SNAPSHOT_VERSION = 1;
const DEFINITIONS = '\n"definitions":[';
const SCHEMAS = '\n"schemas":{';
const NEWLINE = 0x0a;

interface SnapshotContent {
  version: number;
  info: SourceInfo;
  tools: ToolSummary[];
  definitions: ToolDefinition[];
  schemas: Record<string, JsonSchema>;
}

/** Plain JSON with one record a line, so that one record can be parsed alone and a diff shows whole tools. */
function encode({ version, info, tools, definitions, schemas }: SnapshotContent): Buffer {
  // Each line becomes bytes at once: joined as text, a large snapshot would be held several times over.
  const lines = <T>(records: T[], textOf: (record: T) => string) =>
    records.map((record, at) => Buffer.from(`${at > 0 ? ',' : ''}\n${textOf(record)}`));
  const named = (name: string) => `${JSON.stringify(name)}:${stringifyJson(schemas[name])}`;
  return Buffer.concat([
    Buffer.from(`{"version":${version},"info":${stringifyJson(info)},\n"tools":[`),
    ...lines(tools, stringifyJson),
    Buffer.from(`\n],${DEFINITIONS}`),
    ...lines(definitions, stringifyJson),
    Buffer.from(`\n],${SCHEMAS}`),
    ...lines(Object.keys(schemas).sort(compareText), named),
    Buffer.from('\n}}\n'),
  ]);
}

/** A snapshot over the bytes of its file. Only the summaries are parsed up front. */
export class SavedSnapshot implements Snapshot {
  readonly id: string;
  readonly info: SourceInfo;
  readonly tools: readonly ToolSummary[];
  /** Where each definition's line starts, as far as the file has been walked. */
  readonly #definitionStarts: number[];
  readonly #definitions = new Map<number, ToolDefinition>();
  #schemaStarts: Map<string, number> | undefined;
  readonly #schemas = new Map<string, JsonSchema>();

  static of({ info, tools, schemas = {} }: Discovery): SavedSnapshot {
    const bytes = encode({
      version: SNAPSHOT_VERSION,
      info,
      tools: tools.map(({ summary }) => summary),
      definitions: tools.map(({ definition }) => definition),
      schemas,
    });
    return new SavedSnapshot(bytes, hashOf(bytes, 12));
  }

  /** The bytes of another process's snapshot, which have no file here yet. */
  static received(bytes: Buffer, hash: string): SavedSnapshot {
    return new SavedSnapshot(bytes, hash);
  }

  /** `hash` is the one in the file's name. */
  static parse(bytes: Buffer, hash: string, file: string): SavedSnapshot {
    try {
      // A formatter may have laid the file out anew.
      const laidOut = bytes.includes(DEFINITIONS)
        ? bytes
        : encode(JSON.parse(decodeText(bytes, file)) as SnapshotContent);
      return new SavedSnapshot(laidOut, hash, file);
    } catch (cause) {
      throw cause instanceof ToolfoldError ? cause : damaged(file, cause);
    }
  }

  private constructor(
    readonly bytes: Buffer,
    readonly hash: string,
    /** Where it was read from. A snapshot that was just discovered has no file yet. */
    readonly file?: string,
  ) {
    const end = bytes.indexOf(DEFINITIONS);
    const head = JSON.parse(
      `${decodeText(bytes.subarray(0, bytes.lastIndexOf(',', end)), file ?? hash)}}`,
    ) as SnapshotContent;
    if (head.version !== SNAPSHOT_VERSION) {
      const message = `${file} has format version ${head.version}; this toolfold reads version ${SNAPSHOT_VERSION}.`;
      throw new ToolfoldError('invalid_file', message, { hint: 'Upgrade toolfold.' });
    }
    // The length tells a file that was edited in place from the one that its name was made for.
    this.id = `${hash}-${bytes.length}`;
    this.info = head.info;
    this.tools = head.tools;
    this.#definitionStarts = [this.#nextLine(end + 1)];
  }

  definition(index: number): ToolDefinition {
    let definition = this.#definitions.get(index);
    if (!definition) {
      const starts = this.#definitionStarts;
      while (starts.length <= index) starts.push(this.#nextLine(starts.at(-1) ?? 0));
      definition = this.#record<ToolDefinition>(starts[index] ?? 0);
      this.#definitions.set(index, definition);
    }
    return definition;
  }

  readonly schema = (name: string): JsonSchema | undefined => {
    this.#schemaStarts ??= this.#findSchemas();
    const start = this.#schemaStarts.get(name);
    if (start !== undefined && !this.#schemas.has(name)) this.#schemas.set(name, this.#record(start));
    return this.#schemas.get(name);
  };

  #findSchemas(): Map<string, number> {
    const starts = new Map<string, number>();
    const quote = 0x22;
    let line = this.#nextLine(this.bytes.lastIndexOf(SCHEMAS) + 1);
    for (; this.bytes[line] === quote; line = this.#nextLine(line)) {
      const nameEnd = this.bytes.indexOf(quote, line + 1);
      starts.set(this.bytes.toString('utf8', line + 1, nameEnd), nameEnd + '":'.length);
    }
    return starts;
  }

  #nextLine(position: number): number {
    return this.bytes.indexOf(NEWLINE, position) + 1 || this.bytes.length;
  }

  #record<T>(start: number): T {
    const line = this.bytes.toString('utf8', start, this.#nextLine(start)).trimEnd();
    try {
      return JSON.parse(line.endsWith(',') ? line.slice(0, -1) : line) as T;
    } catch (cause) {
      throw damaged(this.file ?? this.hash, cause);
    }
  }
}

const damaged = (file: string, cause: unknown) =>
  new ToolfoldError('invalid_file', `${file} is damaged: ${messageOf(cause)}`, {
    hint: 'Run `toolfold refresh` to write it again.',
    cause,
  });
