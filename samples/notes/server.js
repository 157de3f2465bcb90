// An MCP server over stdio that keeps notes in memory. It has no dependencies, so it runs from any copy of this folder.
// Add it with `toolfold add-mcp notes -- node samples/notes/server.js`.
import { createInterface } from 'node:readline';

const notes = new Map([['returns', 'Refund within 30 days of delivery.']]);
const title = { type: 'string', description: "The note's title" };
const text = { type: 'string' };

function note(name) {
  if (!notes.has(name)) throw new Error(`There is no note titled "${name}".`);
  return { title: name, text: notes.get(name) };
}

const READS = { readOnlyHint: true };
const WRITES = { readOnlyHint: false, destructiveHint: false };
const DESTROYS = { readOnlyHint: false, destructiveHint: true };

const tool = (description, annotations, properties, run) => ({ description, annotations, properties, run });
const tools = {
  list_notes: tool('List the titles of all notes', READS, {}, () => ({ titles: [...notes.keys()] })),
  read_note: tool('Read one note', READS, { title }, (args) => note(args.title)),
  find_notes: tool('Find the notes that hold some text', READS, { text }, (args) => ({
    notes: [...notes.keys()].map(note).filter((each) => each.text.toLowerCase().includes(args.text.toLowerCase())),
  })),
  write_note: tool('Write a note, replacing one with the same title', WRITES, { title, text }, (args) => {
    notes.set(args.title, args.text);
    return note(args.title);
  }),
  append_to_note: tool('Add a line to the end of a note', WRITES, { title, text }, (args) => {
    notes.set(args.title, `${note(args.title).text}\n${args.text}`);
    return note(args.title);
  }),
  delete_note: tool('Delete a note for good', DESTROYS, { title }, (args) => ({
    deleted: notes.delete(note(args.title).title),
  })),
};

const methods = {
  initialize: () => ({
    protocolVersion: '2025-06-18',
    capabilities: { tools: {} },
    serverInfo: { name: 'notes', title: 'Team notes', version: '1.0.0' },
  }),
  ping: () => ({}),
  'tools/list': () => ({
    tools: Object.entries(tools).map(([name, { description, annotations, properties }]) => ({
      name,
      description,
      annotations,
      inputSchema: { type: 'object', properties, required: Object.keys(properties) },
    })),
  }),
  'tools/call': ({ name, arguments: args }) => {
    try {
      const value = tools[name].run(args);
      return { content: [{ type: 'text', text: JSON.stringify(value) }], structuredContent: value };
    } catch (error) {
      return { content: [{ type: 'text', text: error.message }], isError: true };
    }
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  const answer = Object.hasOwn(methods, method)
    ? { result: methods[method](params) }
    : { error: { code: -32601, message: 'Method not found' } };
  console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
}
