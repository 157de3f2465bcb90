// Named here, so that the bundle holds only this much of the API, in a chunk that loads on demand.
export { context, SpanStatusCode, trace } from '@opentelemetry/api';
