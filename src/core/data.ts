import { ToolfoldError } from './errors.ts';

/** Parses JSON (comments allowed) or YAML. `origin` names the file or URL in an error, which gives the line. */
export async function parseData(text: string, origin: string): Promise<unknown> {
  try {
    return JSON.parse(text);
  } catch {
    const { load } = await import('js-yaml');
    try {
      return load(text);
    } catch (cause) {
      throw new ToolfoldError('invalid_file', `${origin}: ${String(cause)}`, { hint: 'Mend that line.', cause });
    }
  }
}
