// Prometheus's text format, version 0.0.4.

type Labels = Record<string, string | undefined>;

// Past this, a metric's new series count as one, so that no history of names can fill the memory.
/** @limit Series of one metric. */
const MOST_SERIES = 2000;
const OVERFLOW = 'overflow="true"';

const quoted = (value: string) => `"${value.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
const sample = (name: string, labels: string[], value: number) => {
  const text = labels.filter(Boolean).join(',');
  return `${name}${text && `{${text}}`} ${value}`;
};
const heading = (name: string, type: string, help: string) => [`# HELP ${name} ${help}`, `# TYPE ${name} ${type}`];

function seriesOf(labels: Labels, known: Map<string, unknown>): string {
  const series = Object.entries(labels)
    .flatMap(([name, value]) => (value === undefined ? [] : `${name}=${quoted(value)}`))
    .join(',');
  return known.has(series) || known.size < MOST_SERIES ? series : OVERFLOW;
}

/** A metric of one value, which is read when it is asked for. */
export const reading = (name: string, type: 'gauge' | 'counter', help: string, value: number): string[] => [
  ...heading(name, type, help),
  sample(name, [], value),
];

export class Counter {
  readonly #counts = new Map<string, number>();

  constructor(
    private readonly name: string,
    private readonly help: string,
  ) {}

  add(labels: Labels): void {
    const series = seriesOf(labels, this.#counts);
    this.#counts.set(series, (this.#counts.get(series) ?? 0) + 1);
  }

  lines(): string[] {
    const samples = [...this.#counts].map(([series, count]) => sample(this.name, [series], count));
    return [...heading(this.name, 'counter', this.help), ...samples];
  }
}

export class Histogram {
  readonly #series = new Map<string, { buckets: { bound: number; count: number }[]; count: number; sum: number }>();

  constructor(
    private readonly name: string,
    private readonly help: string,
    private readonly bounds: number[],
  ) {}

  observe(labels: Labels, value: number): void {
    const series = seriesOf(labels, this.#series);
    const seen = this.#series.get(series);
    const buckets = seen?.buckets ?? this.bounds.map((bound) => ({ bound, count: 0 }));
    for (const bucket of buckets) if (value <= bucket.bound) bucket.count++;
    this.#series.set(series, { buckets, count: (seen?.count ?? 0) + 1, sum: (seen?.sum ?? 0) + value });
  }

  lines(): string[] {
    const { name } = this;
    const samples = [...this.#series].flatMap(([series, { buckets, count, sum }]) => [
      ...buckets.map((bucket) => sample(`${name}_bucket`, [series, `le="${bucket.bound}"`], bucket.count)),
      sample(`${name}_bucket`, [series, 'le="+Inf"'], count),
      sample(`${name}_sum`, [series], sum),
      sample(`${name}_count`, [series], count),
    ]);
    return [...heading(name, 'histogram', this.help), ...samples];
  }
}
