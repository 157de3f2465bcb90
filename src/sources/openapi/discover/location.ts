/** Whether a source's `location` is a URL to fetch, and not a file's path. */
export const isRemote = (location: string): boolean => /^https?:\/\//i.test(location);
