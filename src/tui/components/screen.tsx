import { Box } from 'ink';
import type { ReactNode } from 'react';
import { isNarrow } from '../actions/browse.ts';
import type { Viewports } from '../app.ts';
import { modeOf, type TuiState } from '../state.ts';
import { CatalogPane } from './catalog-pane.tsx';
import { Footer } from './footer.tsx';
import { FormPane } from './form-pane.tsx';
import { Header } from './header.tsx';
import { HelpPane } from './help-pane.tsx';
import { MainPane } from './main-pane.tsx';
import { QuestionPane } from './question-pane.tsx';
import { WelcomePane } from './welcome-pane.tsx';

interface Props {
  state: TuiState;
  viewports: Viewports;
}

const WIDEST_SIDE = 76;

function Body({ state, viewports }: Props): ReactNode {
  const { size, helpTop, catalog, tab, isZoomed, focus, forms } = state;
  const [mode, form] = [modeOf(state), forms[0]];
  if (helpTop !== undefined) return <HelpPane top={helpTop} viewports={viewports} />;
  if (catalog.sources.length === 0 && !form) {
    return tab === 'output' ? (
      <MainPane state={state} viewports={viewports} />
    ) : (
      <WelcomePane isFocused={mode !== 'command'} />
    );
  }

  const isSingle = isZoomed || isNarrow(size);
  const hasSide = !isSingle || form !== undefined || focus === 'catalog';
  const width = isSingle ? size.width : Math.min(WIDEST_SIDE, Math.round(size.width * 0.475));
  return (
    <>
      {hasSide && form && <FormPane form={form} isFocused={mode === 'form'} width={width} />}
      {hasSide && !form && <CatalogPane state={state} viewports={viewports} width={width} />}
      {!(isSingle && hasSide) && <MainPane state={state} viewports={viewports} />}
    </>
  );
}

export function Screen({ state, viewports }: Props): ReactNode {
  const [question] = state.questions;
  return (
    // Out of the flow, so that Ink lays it out but has no cells of its own to draw.
    <Box position="absolute" flexDirection="column" {...state.size}>
      <Header state={state} />
      <Box flexGrow={1}>
        <Body state={state} viewports={viewports} />
      </Box>
      {question && <QuestionPane question={question} width={state.size.width} />}
      <Footer state={state} />
    </Box>
  );
}
