import type { Catalog } from '../catalog/catalog.ts';
import { brokenUses } from '../catalog/uses.ts';
import { messageOf } from '../core/errors.ts';
import { toolTokens } from '../gateway/counting.ts';
import { planOf } from '../gateway/view.ts';
import { directWarning } from '../view/direct.ts';
import { asWarning, atMost, biggest, type CheckResult } from './result.ts';
import type { CheckSubject } from './subject.ts';
import { asContributors } from './view-parts.ts';

/** Fails for each source whose snapshot is missing or damaged. Other commands read only a part of one. */
export function checkSavedTools({ sources }: Catalog): CheckResult {
  const findings = sources.flatMap(({ name, config, problem, snapshot }) => {
    if (config.enabled === false) return [];
    try {
      if (problem) return problem.message;
      JSON.parse(new TextDecoder().decode(snapshot.bytes));
      return [];
    } catch (error) {
      return `The snapshot of ${name} is damaged: ${messageOf(error)}`;
    }
  });
  const hint = 'Run `toolfold refresh`, and commit .toolfold/catalog. No other check can run until then.';
  return atMost('sources', findings.length, 0, 'unreadable snapshot', { findings, hint });
}

async function checkDirect({ scoped, tokenizer }: CheckSubject): Promise<CheckResult[]> {
  const plan = await planOf(scoped);
  const { settings } = scoped.catalog;
  const isOver = plan.own.length > settings.directLimit;
  if (!isOver && !directWarning(scoped.catalog, plan)) return [];
  const key = isOver ? 'directLimit' : 'directWarning';
  const result = atMost('direct-tools', plan.own.length, settings[key], 'direct tool', {
    contributors: biggest(asContributors(await toolTokens(scoped, plan.own, tokenizer))),
    hint: `Fold some with \`toolfold govern <glob> --exposure auto\` or \`toolfold mode\`, or raise ${key}.`,
  });
  return [isOver ? result : asWarning(result)];
}

/** What every run holds to. These are reported only when they have something to say. */
export async function builtInChecks(subject: CheckSubject): Promise<CheckResult[]> {
  const findings = brokenUses(subject.scoped.catalog).map(({ message }) => message);
  const hint = 'Add the missing tools, or fix the skill and run `toolfold refresh`.';
  const skills = findings.length > 0 ? [atMost('skills', findings.length, 0, 'broken call', { findings, hint })] : [];
  return [...(await checkDirect(subject)), ...skills];
}
