// The program that command.yaml runs. `add-tools` passes over a file whose name starts with an underscore.
import { text } from 'node:stream/consumers';

const input = await text(process.stdin);
const words = input.split(/\s+/).filter((word) => word.length >= Number(process.argv[2]));
console.log(JSON.stringify({ words: words.length, lines: input.trimEnd().split('\n').length }));
