/** The places of the `count` highest scores above 0, and how many are above 0. Ties keep their order. */
export function highest(
  scores: Float32Array,
  count: number,
  among?: readonly number[],
): { places: number[]; total: number } {
  const byScore = (a: number, b: number) => (scores[b] ?? 0) - (scores[a] ?? 0) || a - b;
  let places: number[] = [];
  let floor = 0;
  let total = 0;
  let last = 0;
  for (let at = 0, end = (among ?? scores).length; at < end; at++) {
    const place = among ? (among[at] ?? 0) : at;
    const score = scores[place] ?? 0;
    if (score > 0) total++;
    if (score < floor || score <= 0 || (score === floor && place > last) || places.push(place) < count * 2) continue;
    places = places.sort(byScore).slice(0, count);
    last = places[count - 1] ?? 0;
    floor = scores[last] ?? 0;
  }
  return { places: places.sort(byScore).slice(0, count), total };
}
