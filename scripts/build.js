// Bundles the command and the library into dist/, in chunks, so that a command loads only what it uses.
// With --if-changed, a build of the same sources is kept.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { resolve, sep } from 'node:path';
import { build } from 'esbuild';
import { buildQuick } from './quick.js';
import { writeWithMaps } from './source-maps.js';
import { writeThirdParty } from './third-party.js';
import { writeTypes } from './types.js';

// esbuild is a Go program, and a quarter of its time would go to collecting garbage.
process.env.GOGC ??= '400';

const manifest = JSON.parse(fs.readFileSync('package.json', 'utf8'));

/** Modules that a library imports for a feature which toolfold never uses, and what stands in for each. */
const UNUSED = {
  // Ink's developer tools.
  './devtools.js': '',
  // The MCP client's logins with a private key.
  jose: '',
  // A second copy of Ajv, for checking results against output schemas.
  '@modelcontextprotocol/client/_shims':
    'export const CORS_IS_POSSIBLE = false; export class DefaultJsonSchemaValidator {}',
};
const withoutUnused = {
  name: 'without-unused',
  setup(plugin) {
    const filter = new RegExp(`^(${Object.keys(UNUSED).join('|')})$`);
    plugin.onResolve({ filter }, ({ path }) => ({ path, namespace: 'unused' }));
    plugin.onLoad({ filter: /.*/, namespace: 'unused' }, ({ path }) => ({ contents: UNUSED[path] }));
  },
};

/**
 * The library that locks files tidies up on a fatal signal, by handlers that would be set in any program that
 * uses toolfold as a library. Here it tidies up only on exit. What a killed process leaves is taken over once stale.
 */
const withoutSignalHandlers = {
  name: 'without-signal-handlers',
  setup(plugin) {
    plugin.onResolve({ filter: /^signal-exit$/ }, ({ importer }) =>
      /proper-lockfile/.test(importer) ? { path: resolve('scripts/on-exit.cjs') } : undefined,
    );
  },
};

/** Of all that the build reads. The lock file stands for the libraries. */
function sourceHash() {
  const files = ['src', 'commands', 'scripts']
    .flatMap((top) => fs.readdirSync(top, { recursive: true }).map((name) => `${top}/${name.replaceAll(sep, '/')}`))
    .concat('package.json', 'package-lock.json', 'tsconfig.json', 'tsconfig.types.json')
    .filter((file) => /\.(?:tsx?|c?js|json)$/.test(file));
  const hash = createHash('sha256');
  for (const file of files.sort()) hash.update(`${file}\0`).update(fs.readFileSync(file));
  return hash.digest('hex').slice(0, 12);
}

/** It is written last, so a build that failed has none. */
const HASH_FILE = 'dist/source-hash.txt';
const hash = sourceHash();
const isCurrent = fs.existsSync(HASH_FILE) && fs.readFileSync(HASH_FILE, 'utf8') === hash;
if (isCurrent && process.argv.includes('--if-changed')) process.exit(0);

const shared = {
  bundle: true,
  minify: true,
  platform: 'node',
  target: 'node20',
  // jsonc-parser's `main` is a UMD file whose requires cannot be followed.
  mainFields: ['module', 'main'],
  external: Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies }),
  define: {
    'process.env.NODE_ENV': '"production"',
    __filename: 'import.meta.url',
    SOURCE_HASH: JSON.stringify(hash),
  },
  legalComments: 'none',
  plugins: [withoutUnused, withoutSignalHandlers],
  metafile: true,
  logLevel: 'warning',
};

fs.rmSync('dist', { recursive: true, force: true });
const quick = await buildQuick(shared);
const modules = await build({
  ...shared,
  entryPoints: {
    cli: 'commands/main.ts',
    index: 'src/index.ts',
    'script-worker': 'src/script/worker.ts',
    'tui-worker': 'commands/tui/worker.ts',
    ...quick.entryPoints,
  },
  outdir: 'dist',
  chunkNames: 'chunks/[name]-[hash]',
  splitting: true,
  format: 'esm',
  // Bundled CommonJS libraries require Node's own modules.
  banner: {
    js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);",
  },
  sourcemap: true,
  sourcesContent: false,
  write: false,
});
writeWithMaps(modules);
// What browsers and Node have and QuickJS lacks. It runs inside the sandbox, for a script that names one of them.
const scriptGlobals = await build({
  ...shared,
  stdin: {
    resolveDir: '.',
    contents: `import { TextDecoder, TextEncoder } from '@exodus/bytes/encoding-lite.js';
      import atob from 'core-js-pure/stable/atob';
      import btoa from 'core-js-pure/stable/btoa';
      import URL from 'core-js-pure/stable/url';
      import URLSearchParams from 'core-js-pure/stable/url-search-params';
      Object.assign(globalThis, { atob, btoa, TextDecoder, TextEncoder, URL, URLSearchParams });`,
  },
  platform: 'neutral',
  format: 'iife',
  outfile: 'dist/script-globals.js',
});
writeThirdParty([...quick.metafiles, modules.metafile, scriptGlobals.metafile], manifest);
await writeTypes('dist/types');
fs.writeFileSync(HASH_FILE, hash);
