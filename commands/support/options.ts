import { InvalidArgumentError, Option } from 'commander';
import type { Scope } from '../../src/catalog/scope.ts';

/** For an option that can be given more than once. */
export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export const integerFrom =
  (least: number) =>
  (text: string): number => {
    if (/^\d+$/.test(text) && Number(text) >= least) return Number(text);
    throw new InvalidArgumentError(`Give a whole number, ${least} or more.`);
  };

/** An option that takes one of `choices`, in any case. */
export function choiceOption(flags: string, description: string, choices: readonly string[]): Option {
  return new Option(flags, description).choices(choices).argParser((text: string) => {
    const choice = choices.find((each) => each.toLowerCase() === text.toLowerCase());
    if (choice === undefined) throw new InvalidArgumentError(`Choose from ${choices.join(', ')}.`);
    return choice;
  });
}

export interface ScopeOptions {
  source?: string[];
  readOnly?: boolean;
}

export const sourceOption = (): Option =>
  new Option('--source <name>', 'treat this source as the whole catalog (repeatable)').argParser(collect);

export const scopeOf = ({ source, readOnly }: ScopeOptions): Scope => ({ sources: source, readOnly });
