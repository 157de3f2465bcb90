// Vitest runs this once. Our servers on the official SDK start dozens of times, and as one file each starts twice as fast.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { build } from 'esbuild';

export default async function setup(project) {
  const outdir = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'toolfold-servers-')));
  await build({
    absWorkingDir: project.config.root,
    entryPoints: { modern: 'test/support/mcp/modern.js', upstream: 'test/conformance/fixtures/upstream.js' },
    bundle: true,
    minify: true,
    platform: 'node',
    format: 'esm',
    outdir,
    outExtension: { '.js': '.mjs' },
  });
  project.provide('servers', outdir);
  return () => fs.rmSync(outdir, { recursive: true });
}
