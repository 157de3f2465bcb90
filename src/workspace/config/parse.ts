import { ToolfoldError } from '../../core/errors.ts';
import { isObject } from '../../core/json.ts';
import { type Config, configSchema, FORMAT_VERSION } from './config.ts';

/** The plain case is settled here; the libraries that read comments and word a fault load only when needed. */
export async function parseConfig(text: string, file: string): Promise<Config> {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    value = (await import('../../core/jsonc.ts')).parseJsonc(text, file);
  }
  return checkConfig(value, file);
}

export async function checkConfig(value: unknown, file: string): Promise<Config> {
  if (isObject(value) && typeof value.version === 'number' && value.version > FORMAT_VERSION) {
    const message = `${file} has format version ${value.version}; this toolfold reads up to version ${FORMAT_VERSION}.`;
    throw new ToolfoldError('invalid_config', message, { hint: 'Upgrade toolfold. The workspace was not changed.' });
  }
  const parsed = configSchema.safeParse(value);
  if (parsed.success) return parsed.data;
  const { checkShape } = await import('../../core/shape.ts');
  return checkShape(configSchema, value, file, 'invalid_config');
}
