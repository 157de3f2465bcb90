// `npm run bench [topic…]` prints Markdown for docs/benchmarks.md. A topic is a file in topics/ that exports a `title`
// and a `run` function, which prints its figures with `table`.
import fs from 'node:fs';
import os from 'node:os';

const folder = new URL('topics/', import.meta.url);
const topics = fs.readdirSync(folder).map((file) => file.replace(/\.js$/, ''));
const chosen = process.argv.length > 2 ? process.argv.slice(2) : topics;

const unknown = chosen.find((name) => !topics.includes(name));
if (unknown) {
  console.error(`There is no topic ${unknown}. Choose from ${topics.join(', ')}.`);
  process.exit(2);
}

const cpus = os.cpus();
const memory = `${Math.round(os.totalmem() / 2 ** 30)} GB`;
console.log(
  `Node ${process.versions.node} on ${os.type()}, ${os.availableParallelism()} cores of ${cpus[0]?.model}, ${memory}.\n`,
);

for (const name of chosen) {
  const { title, run } = await import(new URL(`${name}.js`, folder));
  console.log(`## ${title}\n\n\`npm run bench ${name}\`\n`);
  try {
    await run();
  } catch (error) {
    console.error(`${name} failed: ${error.stack}\n`);
    process.exitCode = 1;
  }
}
