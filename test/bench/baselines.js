// The usual ways to search tools, over each one's name, endpoint and description.

const textsOf = (catalog) =>
  catalog.tools.map((tool) =>
    `${tool.remoteName} ${tool.endpoint ?? ''} ${catalog.definition(tool).description}`.toLowerCase(),
  );

export function everyKeyword(catalog) {
  const texts = textsOf(catalog);
  return (query) => {
    const keywords = query.toLowerCase().split(/\s+/);
    return catalog.tools.filter((_, at) => keywords.every((keyword) => texts[at].includes(keyword)));
  };
}

const wordsOf = (text) => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

export function plainBm25(catalog, k1 = 1.2, b = 0.75) {
  const documents = textsOf(catalog).map(wordsOf);
  const usualLength = documents.flat().length / documents.length;
  const postings = new Map();
  for (const [at, words] of documents.entries()) {
    for (const word of words) {
      const counts = postings.get(word) ?? new Map();
      postings.set(word, counts.set(at, (counts.get(at) ?? 0) + 1));
    }
  }
  return (query) => {
    const scores = new Map();
    for (const counts of wordsOf(query).flatMap((word) => postings.get(word) ?? [])) {
      const rarity = Math.log(1 + (documents.length - counts.size + 0.5) / (counts.size + 0.5));
      for (const [at, count] of counts) {
        const damping = k1 * (1 - b + (b * documents[at].length) / usualLength);
        scores.set(at, (scores.get(at) ?? 0) + (rarity * count) / (count + damping));
      }
    }
    return [...scores].sort((x, y) => y[1] - x[1]).map(([at]) => catalog.tools[at]);
  };
}
