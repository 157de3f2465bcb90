import fs from 'node:fs';
import path from 'node:path';

const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;

/** Writes the licence of every package that the bundle holds a file of. */
export function writeNotices(bundledFiles, target) {
  const folders = new Set(bundledFiles.flatMap((file) => file.match(PACKAGE_FOLDER) ?? []));
  const notices = [...folders].map((folder) => {
    const { name, version, license } = JSON.parse(fs.readFileSync(path.join(folder, 'package.json'), 'utf8'));
    const texts = fs
      .readdirSync(folder)
      .filter((file) => /^(licen[cs]e|notice)/i.test(file))
      .map((file) => fs.readFileSync(path.join(folder, file), 'utf8').trim());
    return [`${name} ${version} (${license})`, ...texts].join('\n\n');
  });
  fs.writeFileSync(target, `${notices.sort().join(`\n\n${'-'.repeat(80)}\n\n`)}\n`);
}
