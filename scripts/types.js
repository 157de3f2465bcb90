// Writes the library's declarations: only those that its entry reaches, which must need no other package.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import os from 'node:os';
import path from 'node:path';
import { withSource } from './import-source.js';

const SPECIFIER = /(?<=\bfrom ['"]|\bimport\(?\s?['"]|<reference types=")[^'"]+/g;

const tsc = path.join(path.dirname(createRequire(import.meta.url).resolve('typescript/package.json')), 'bin/tsc');

export async function writeTypes(target) {
  const emitted = fs.mkdtempSync(path.join(os.tmpdir(), 'toolfold-types-'));
  try {
    execFileSync(process.execPath, [tsc, '--project', 'tsconfig.types.json', '--outDir', emitted], {
      stdio: 'inherit',
    });
    await withSource('scripts/config-type.js', ({ declaration }) =>
      fs.writeFileSync(path.join(emitted, 'workspace/config/config.d.ts'), declaration),
    );
    const reached = new Set(['index.d.ts']);
    for (const file of reached) {
      const text = fs.readFileSync(path.join(emitted, file), 'utf8').replace(SPECIFIER, (specifier) => {
        if (!specifier.startsWith('.')) throw new Error(`The published ${file} would need ${specifier}.`);
        reached.add(path.join(path.dirname(file), specifier.replace(/\.ts$/, '.d.ts')));
        return specifier.replace(/\.ts$/, '.js');
      });
      fs.mkdirSync(path.dirname(path.join(target, file)), { recursive: true });
      fs.writeFileSync(path.join(target, file), text);
    }
  } finally {
    fs.rmSync(emitted, { recursive: true, force: true });
  }
}
