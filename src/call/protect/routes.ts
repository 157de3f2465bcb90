/** Every route's index, drawn by weight without repeats. Routes of weight 0 come last, in their order: they stand by. */
export function routeOrder(weights: readonly number[]): number[] {
  return weights
    .map((weight, route) => ({ route, rank: weight > 0 ? -Math.log(1 - Math.random()) / weight : Number.MAX_VALUE }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ route }) => route);
}
