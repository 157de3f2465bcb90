import type { ProxyStyle } from '../catalog/names.ts';
import { ToolfoldError } from '../core/errors.ts';
import { isObject, type JsonObject, parseJson } from '../core/json.ts';
import { clip } from '../core/text.ts';
import { type ProxyRole, proxyTool } from './proxy-tools.ts';

/** What a model gave a proxy tool. A `null` counts as left out, as strict modes send one for every optional key. */
export class ProxyArguments {
  readonly #values: JsonObject;
  readonly #hint: string;

  constructor(style: ProxyStyle, role: ProxyRole, given: unknown) {
    const { name, inputSchema } = proxyTool(style, role);
    const keys = Object.keys(isObject(inputSchema.properties) ? inputSchema.properties : {});
    this.#hint = `${name} takes ${keys.join(', ')}.`;
    const values = typeof given === 'string' ? this.#parsed(given) : (given ?? {});
    if (!isObject(values)) throw this.#fault('The arguments must be an object.');
    this.#values = values;
    // Dropping a stray key could run a call without its filter.
    const stray = Object.keys(values).find((key) => !keys.includes(key));
    if (stray === undefined || role !== 'call') return;
    throw this.#fault(
      `${JSON.stringify(clip(stray, 60))} is not one of its keys. Put the tool's own arguments in ${keys[1]}.`,
    );
  }

  value(key: string): unknown {
    return this.#values[key] ?? undefined;
  }

  text(key: string): string | undefined {
    const value = this.value(key);
    if (value === undefined || value === '') return undefined;
    if (typeof value === 'string' || typeof value === 'number') return String(value);
    throw this.#fault(`${key} must be a string.`);
  }

  requiredText(key: string): string {
    const text = this.text(key);
    if (text === undefined) throw this.#fault(`${key} is required.`);
    return text;
  }

  flag(key: string): boolean {
    const text = String(this.value(key) ?? false).toLowerCase();
    if (text === 'true' || text === 'false') return text === 'true';
    throw this.#fault(`${key} must be true or false.`);
  }

  count(key: string): number | undefined {
    const text = this.text(key);
    if (text === undefined) return undefined;
    if (/^\d{1,15}$/.test(text)) return Number(text);
    throw this.#fault(`${key} must be a whole number.`);
  }

  #parsed(text: string): unknown {
    try {
      return parseJson(text.trim() || '{}');
    } catch {
      throw this.#fault('The arguments are not valid JSON.');
    }
  }

  #fault(message: string): ToolfoldError {
    return new ToolfoldError('invalid_arguments', message, { hint: this.#hint });
  }
}
