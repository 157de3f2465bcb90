/** `application/json` of `Application/JSON; charset=utf-8`. */
export const essenceOf = (mediaType = ''): string => mediaType.replace(/;.*/s, '').trim().toLowerCase();

export const charsetOf = (mediaType = ''): string | undefined => /;\s*charset="?([^\s";]+)/i.exec(mediaType)?.[1];

export const isJsonType = (mediaType?: string): boolean => /[/+](?:x-)?json$|\/x-amz-json-/.test(essenceOf(mediaType));
