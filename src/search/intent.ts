import { actionsOf, type IntentAction, isPlainVerb } from './thesaurus.ts';
import { isStopWord } from './words.ts';

/** What a query sets out to do. */
export interface Intent {
  /** The word that says so, where the thesaurus has it. */
  verb?: string;
  actions: IntentAction[];
}

const QUESTION = /^(?:what|which|who|whose|when|where|how (?:many|much)|(?:is|are)(?! there)|my|our) /;
/** After these a verb is what the person wants done, even in a question: "where can I upload". */
const BEFORE_A_WISH = ['to', 'i', 'we'];
/** A word that takes an object is a verb, though tools use it as a noun: "star a repo", "comment on the issue". */
const COMMAND = /^\w+(?<![^s]s|ed|ing) (?:(?:on|to|up|back|off|out|down) )?(?:an?|the|this|my|someone) /;

/** `words` are all the words of a query, stop words too. */
export function intentOf(words: string[]): Intent {
  const opening = words.filter((word) => !isStopWord(word)).slice(0, 2);
  // Keywords may have their verb last: "webhook endpoint create".
  const last = words.length <= 4 ? words.slice(-1).filter(isPlainVerb) : [];
  const verb = [...opening, ...last].find((word) => actionsOf(word).length > 0);
  const at = words.indexOf(verb ?? opening[0] ?? '');
  if (QUESTION.test(words.join(' ')) && !BEFORE_A_WISH.includes(words[at - 1] ?? '')) return { actions: ['get'] };
  if (verb) return { verb, actions: actionsOf(verb) };
  const rest = words.slice(at).join(' ');
  if (!COMMAND.test(rest)) return { actions: [] };
  // Starring makes a star. Unstarring deletes one, or is posted as an act of its own.
  return { actions: rest.startsWith('un') ? ['delete', 'create'] : ['create'] };
}
