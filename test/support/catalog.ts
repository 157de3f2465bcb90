import { Catalog } from '../../src/catalog/catalog.ts';
import { SavedSnapshot } from '../../src/workspace/snapshot-file.ts';

/** A tool for `stateOf`, from any of the fields of its summary and its definition. */
function discovered({ description, inputSchema, outputSchema, locations, policy, routes, binding, ...summary }) {
  const text = description ?? summary.summary ?? `Runs ${summary.remoteName}`;
  return {
    summary: { summary: text, risk: 'read', ...summary },
    definition: {
      description: text,
      inputSchema: inputSchema ?? { type: 'object' },
      outputSchema,
      locations,
      policy,
      routes,
      binding,
    },
  };
}

/** A workspace's state from `{name: {offers, schemas, info, ...config}}`, where `offers` lists the source's tools. */
export function stateOf(sources, settings = {}) {
  const state = { config: { version: 1, ...settings, sources: {} }, snapshots: new Map() };
  for (const [name, { offers, schemas, info = {}, ...config }] of Object.entries(sources)) {
    state.config.sources[name] = { kind: 'declared', ...config };
    state.snapshots.set(name, SavedSnapshot.of({ info, schemas, tools: offers.map(discovered) }));
  }
  return state;
}

export const catalogOf = (sources, settings, scope) => new Catalog(stateOf(sources, settings), scope);
