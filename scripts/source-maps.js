// Writes what esbuild made, with source maps that are cut down to what a stack trace needs.
import fs from 'node:fs';
import path from 'node:path';
import { decode, encode } from '@jridgewell/sourcemap-codec';

const MAP_COMMENT = /\/\/# sourceMappingURL=\S+\n$/;

const isSameLine = (segment, before) => segment[1] === before?.[1] && segment[2] === before?.[2];

/** Keeps one mapping for each run of code from one source line, and no names. */
function linesOnly(map) {
  const { version, sources, mappings } = JSON.parse(map);
  const lines = decode(mappings).map((segments) =>
    segments.filter((segment, at) => !isSameLine(segment, segments[at - 1])).map((segment) => segment.slice(0, 4)),
  );
  // node_modules can be a link to a folder elsewhere, whose path does not belong in the package.
  const portable = sources.map((source) => source.replace(/^.*?(?=node_modules\/)/, '../../'));
  return JSON.stringify({ version, sources: portable, names: [], mappings: encode(lines) });
}

/** A file with none of our code gets no map. */
export function writeWithMaps({ outputFiles, metafile }) {
  const files = new Map(outputFiles.map((file) => [file.path, file]));
  for (const [name, { inputs }] of Object.entries(metafile.outputs)) {
    if (name.endsWith('.map')) continue;
    const file = path.resolve(name);
    const code = files.get(file).text;
    const isOurs = Object.keys(inputs).some((input) => /^(?:src|commands)\//.test(input));
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, isOurs ? code : code.replace(MAP_COMMENT, ''));
    if (isOurs) fs.writeFileSync(`${file}.map`, linesOnly(files.get(`${file}.map`).text));
  }
}
