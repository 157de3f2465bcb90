// Libraries are bundled, where `npm ls` and scanners cannot see them, so the package lists them with their licences.
import fs from 'node:fs';
import path from 'node:path';

const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;

const readJson = (file) => JSON.parse(fs.readFileSync(file, 'utf8'));
const purlOf = ({ name, version }) => `pkg:npm/${name.replace('@', '%40')}@${encodeURIComponent(version)}`;

/** Each package that has code in the builds' output, once, in a fixed order. */
function bundledPackages(metafiles) {
  const files = metafiles
    .flatMap(({ outputs }) => Object.values(outputs))
    .flatMap(({ inputs }) => Object.keys(inputs).filter((file) => inputs[file].bytesInOutput > 0));
  const { packages: locked } = readJson('package-lock.json');
  const packages = [...new Set(files.flatMap((file) => file.match(PACKAGE_FOLDER) ?? []))].map((folder) => {
    const { name, version, license, author } = readJson(path.join(folder, 'package.json'));
    if (typeof license !== 'string') throw new Error(`${name} names no licence, so it cannot be bundled.`);
    const { integrity } = locked[folder.slice(folder.indexOf('node_modules/'))] ?? {};
    return { folder, name, version, license, author: author?.name ?? author, integrity };
  });
  const byPurl = new Map(packages.map((each) => [purlOf(each), each]));
  return [...byPurl.keys()].sort().map((purl) => byPurl.get(purl));
}

function noticeOf({ folder, name, version, license, author }) {
  const texts = fs
    .readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && /^(?:licen[cs]e|notice|copying)/i.test(entry.name))
    .map((entry) => fs.readFileSync(path.join(folder, entry.name), 'utf8').trim());
  const byline = `${author ? `By ${author}. ` : ''}Its package names the licence, and has no file with its text.`;
  return [`${name} ${version} (${license})`, ...(texts.length > 0 ? texts : [byline])].join('\n\n');
}

function componentOf(type, { name, version, license, integrity }) {
  const purl = purlOf({ name, version });
  const sha512 = /sha512-(\S+)/.exec(integrity ?? '')?.[1];
  return {
    type,
    'bom-ref': purl,
    name,
    version,
    purl,
    licenses: [{ expression: license }],
    hashes: sha512 && [{ alg: 'SHA-512', content: Buffer.from(sha512, 'base64').toString('hex') }],
  };
}

/** The list has no serial number and no time, so that the same sources give the same package. */
export function writeThirdParty(metafiles, manifest) {
  const packages = bundledPackages(metafiles);
  fs.writeFileSync('dist/THIRD-PARTY-NOTICES.txt', `${packages.map(noticeOf).join(`\n\n${'-'.repeat(80)}\n\n`)}\n`);
  const bom = {
    bomFormat: 'CycloneDX',
    specVersion: '1.6',
    version: 1,
    metadata: { component: componentOf('application', manifest) },
    components: packages.map((each) => componentOf('library', each)),
    dependencies: [{ ref: purlOf(manifest), dependsOn: packages.map(purlOf) }],
  };
  fs.writeFileSync('dist/bom.cdx.json', `${JSON.stringify(bom, null, 2)}\n`);
}
