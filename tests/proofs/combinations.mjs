/** Returns the Cartesian product of the lists in `choices`. */
export function getCombinations(choices) {
  return choices.reduce((heads, items) => heads.flatMap((head) => items.map((item) => [...head, item])), [[]]);
}
