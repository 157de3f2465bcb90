// Builds the scripts that hold the quick commands, and dist/launch.cjs, which runs them. See commands/launch.ts.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';

const QUICK = JSON.parse(fs.readFileSync('commands/support/quick.json', 'utf8'));

/** These load lazily and share no class or state with the rest, so the scripts take them from the modules' build. */
export const LARGE_MODULES = {
  o200k_base: 'gpt-tokenizer/encoding/o200k_base',
  cl100k_base: 'gpt-tokenizer/encoding/cl100k_base',
  proxied: 'src/net/proxied.ts',
};

/** A script is read whole on every run, so it leaves out what its commands cannot reach. */
const only = (commands) => ({
  name: 'only',
  setup(plugin) {
    plugin.onResolve({ filter: /\.ts$/ }, ({ path: file, importer, kind }) => {
      const name = path.basename(file, '.ts');
      const isOtherCommand = importer === path.resolve('commands/support/commands.ts') && !commands.includes(name);
      const isOnlyForCalls =
        (file.endsWith('/sources/drivers.ts') || file === './step.ts') && !commands.includes('call');
      const isProxyHandler =
        kind === 'dynamic-import' && path.dirname(importer) === path.resolve('src/gateway/proxies');
      return isOtherCommand || isOnlyForCalls || isProxyHandler ? { path: file, external: true } : undefined;
    });
    plugin.onResolve({ filter: /^gpt-tokenizer\/encoding\/|\/proxied\.ts$/ }, ({ path: file }) => ({
      path: `./${path.basename(file, '.ts')}.js`,
      external: true,
    }));
  },
});

const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

async function scriptFor(commands, shared) {
  const { outputFiles } = await build({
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
  return `(function(module,require,__url,__import){${code}\n})`;
}

export async function buildQuick(shared) {
  fs.rmSync('dist/compiled', { recursive: true, force: true });
  fs.mkdirSync('dist/quick', { recursive: true });
  const hash = createHash('sha256');
  for (const [name, commands] of Object.entries(QUICK)) {
    const script = await scriptFor(commands, shared);
    fs.writeFileSync(`dist/quick/${name}.js`, script);
    hash.update(script);
  }
  await build({
    ...shared,
    entryPoints: ['commands/launch.ts'],
    outfile: 'dist/launch.cjs',
    format: 'cjs',
    define: { QUICK_HASH: JSON.stringify(hash.digest('hex').slice(0, 12)) },
  });
}
