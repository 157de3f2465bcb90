// Local tools: plain functions with a schema. Add them with `toolfold add-tools samples/tools/local.js`.

const object = (properties) => ({ type: 'object', properties, required: Object.keys(properties) });

const GRAMS = { g: 1, kg: 1000, oz: 28.349523125, lb: 453.59237 };
const unit = { type: 'string', enum: Object.keys(GRAMS) };

export default [
  {
    name: 'add_tax',
    description: 'Add sales tax to a price',
    group: 'money',
    risk: 'read',
    inputSchema: object({
      cents: { type: 'integer', description: 'The price before tax' },
      percent: { type: 'number', minimum: 0 },
    }),
    handler: ({ cents, percent }) => ({ cents: Math.round(cents * (1 + percent / 100)) }),
  },
  {
    name: 'split_bill',
    description: 'Split an amount into shares that differ by a cent at most',
    group: 'money',
    risk: 'read',
    inputSchema: object({
      cents: { type: 'integer', minimum: 0 },
      shares: { type: 'integer', minimum: 1, maximum: 100 },
    }),
    handler: ({ cents, shares }) => Array.from({ length: shares }, (_, index) => Math.floor((cents + index) / shares)),
  },
  {
    name: 'convert_weight',
    description: 'Convert a weight from one unit to another',
    group: 'units',
    risk: 'read',
    inputSchema: object({ value: { type: 'number' }, from: unit, to: unit }),
    handler: ({ value, from, to }) => ({ value: (value * GRAMS[from]) / GRAMS[to], unit: to }),
  },
  {
    name: 'days_between',
    description: 'Count the days from one date to another',
    group: 'units',
    risk: 'read',
    inputSchema: object({ start: { type: 'string', format: 'date' }, end: { type: 'string', format: 'date' } }),
    handler: ({ start, end }) => ({ days: (Date.parse(end) - Date.parse(start)) / 86_400_000 }),
  },
  {
    name: 'echo',
    description: "Give a message back, with the call's request id",
    group: 'debugging',
    risk: 'read',
    inputSchema: object({ message: { type: 'string' } }),
    handler: ({ message }, { requestId }) => ({ message, requestId }),
  },
];
