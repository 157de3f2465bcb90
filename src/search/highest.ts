/** The places of the `count` highest scores above 0, and how many are above 0. Ties keep their order. */
export function highest(scores: Float32Array, count: number): { places: number[]; total: number } {
  const byScore = (a: number, b: number) => (scores[b] ?? 0) - (scores[a] ?? 0) || a - b;
  let places: number[] = [];
  let floor = 0;
  let total = 0;
  for (let place = 0; place < scores.length; place++) {
    const score = scores[place] ?? 0;
    if (score > 0) total++;
    if (score <= floor || places.push(place) < count * 2) continue;
    places = places.sort(byScore).slice(0, count);
    floor = scores[places[count - 1] ?? 0] ?? 0;
  }
  return { places: places.sort(byScore).slice(0, count), total };
}
