/** Whether a source's `location` is a URL to fetch, and not a file's path. */
export const isRemote = (location: string): boolean => /^https?:\/\//i.test(location);

/** Whether it is a URL of any scheme. One letter is a Windows drive. */
export const hasScheme = (location: string): boolean => /^[a-z][a-z\d+.-]+:/i.test(location);
