// Builds the scripts that hold the quick commands, and dist/launch.cjs, which runs them. See commands/launch.ts.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';
import { largeParts } from './large.js';

const QUICK = JSON.parse(fs.readFileSync('commands/support/quick.json', 'utf8'));

/** A script is read whole on every run, so it leaves out what its commands cannot reach. */
const only = (commands) => ({
  name: 'only',
  setup(plugin) {
    plugin.onResolve({ filter: /\.ts$/ }, ({ path: file, importer, kind }) => {
      const name = path.basename(file, '.ts');
      const isOtherCommand = importer === path.resolve('commands/support/commands.ts') && !commands.includes(name);
      const isOnlyForCalls =
        kind === 'dynamic-import' && ['./driver.ts', './step.ts'].includes(file) && !commands.includes('call');
      const isProxyHandler =
        kind === 'dynamic-import' && path.dirname(importer) === path.resolve('src/gateway/proxies');
      const isOnlyForAdding = file === './discover/discover.ts';
      return isOtherCommand || isOnlyForAdding || isOnlyForCalls || isProxyHandler
        ? { path: file, external: true }
        : undefined;
    });
  },
});

const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

async function scriptFor(commands, shared) {
  const { outputFiles, metafile } = await build({
    ...shared,
    entryPoints: ['commands/main.ts'],
    format: 'cjs',
    write: false,
    define: { ...shared.define, 'import.meta.url': '__url', __filename: '__url' },
    plugins: [...shared.plugins, only(commands)],
  });
  const code = outputFiles[0].text
    // A script that is compiled from a cache cannot import, so it is handed a function that does.
    .replace(/(?<![\w$.])import\(/g, '__import(')
    // ASCII needs no decoding. esbuild has escaped everything but regular expressions.
    .replace(/[\u0080-\uffff]/g, escaped);
  return { script: `(function(module,require,__url,__import){${code}\n})`, metafile };
}

/** Gives each build's metafile, and the entry points that the scripts expect of the modules' build. */
export async function buildQuick(shared) {
  fs.mkdirSync('dist/quick', { recursive: true });
  const large = largeParts();
  const hash = createHash('sha256');
  const metafiles = [];
  for (const [name, commands] of Object.entries(QUICK)) {
    const { script, metafile } = await scriptFor(commands, { ...shared, plugins: [...shared.plugins, large.plugin] });
    fs.writeFileSync(`dist/quick/${name}.js`, script);
    hash.update(script);
    metafiles.push(metafile);
  }
  const { metafile } = await build({
    ...shared,
    entryPoints: { launch: 'commands/launch.ts', ...large.entries.required },
    outdir: 'dist',
    outExtension: { '.js': '.cjs' },
    format: 'cjs',
    define: {
      'process.env.NODE_ENV': '"production"',
      QUICK_HASH: JSON.stringify(hash.digest('hex').slice(0, 12)),
    },
  });
  return { metafiles: [...metafiles, metafile], entryPoints: large.entries.imported };
}
