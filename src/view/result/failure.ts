import type { ErrorReport } from '../../core/errors.ts';
import { printable } from '../../core/text.ts';

const FOR_A_PERSON = /toolfold[ .]|TOOLFOLD_|(?:^|[\s`(])--[a-z]/;

/** A failure as a model reads it. The hint loses the sentences about commands, flags and files that it cannot use. */
export function failureText({ code, message, hint }: ErrorReport): string {
  const advice = hint.split(/(?<=[.?!])\s+/).filter((sentence) => !FOR_A_PERSON.test(sentence));
  return printable(`Error (${code}): ${message}\n${advice.join(' ')}`).trimEnd();
}
