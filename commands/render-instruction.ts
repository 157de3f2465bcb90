import type { Command } from 'commander';
import { tokensAt } from '../src/gateway/tokens.ts';
import { foldOf, layoutOf, viewOf } from '../src/gateway/view.ts';
import { viewText } from '../src/view/view-text.ts';
import {
  flatOption,
  instructionOption,
  readOnlyOption,
  sourceOption,
  stageOption,
  tokenizerOption,
  type ViewFlags,
} from './support/options.ts';
import type { Session } from './support/session.ts';

export const examples = [
  'render-instruction',
  'render-instruction --stage list --source shop',
  'render-instruction --flat --json | jq .tokens',
];

export function define(command: Command, session: Session): void {
  command
    .addOption(stageOption())
    .addOption(flatOption())
    .addOption(sourceOption())
    .addOption(readOnlyOption())
    .addOption(instructionOption())
    .addOption(tokenizerOption())
    .action(async (options: ViewFlags) => {
      const { out } = session;
      const lens = await session.lens(options);
      const warning = options.stage || options.flat ? undefined : (await foldOf(lens)).warning;
      if (warning) out.warn(warning);
      const view = await viewOf(lens, options);
      const tokens = out.isJson ? await tokensAt(lens, await layoutOf(lens, options), options.tokenizer) : undefined;
      await out.result({ ...view, tokens }, () => viewText(view));
    });
}
