export const code = (text) => `\`${text}\``;

/** Help texts are plain but for their code spans, so nothing else in them may be read as markup. */
export const plain = (text) => text.replace(/`[^`]*`|[<*]/g, (found) => (found.length > 1 ? found : `\\${found}`));

const line = (cells) => `| ${cells.map((cell) => plain(String(cell)).replaceAll('|', '\\|')).join(' | ')} |`;

export const table = (headings, rows) => [headings, headings.map(() => '---'), ...rows].map(line).join('\n');
