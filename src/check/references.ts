const REFERENCE = /"\$ref":"#\/\$defs\/([^"]+)"/g;

/** The names of the schemas that a piece of JSON refers to. */
export const referencesIn = (json: string): string[] => [...json.matchAll(REFERENCE)].map(([, name = '']) => name);
