// Searches agree with a plain loop, also where wide text matches as bytes out of step with its units.
function places(haystack, needle) {
  const found = [];
  for (let i = 0; i + needle.length <= haystack.length; i++) {
    if (haystack.slice(i, i + needle.length) === needle) found.push(i);
  }
  return found;
}
let seed = 7;
const below = (n) => (seed = (seed * 48271) % 2147483647) % n;
const word = (letters, length) => Array.from({ length }, () => letters[below(letters.length)]).join("");
let wrong = 0;
let hits = 0;
for (const letters of ["ab", "\u0102\u0201", "a\u6100\u6161"]) {
  for (let round = 0; round < 150; round++) {
    const haystack = word(letters, below(40));
    const needle = word(letters, below(5));
    const from = below(haystack.length + 1);
    const all = places(haystack, needle);
    hits += all.length;
    if (haystack.indexOf(needle, from) !== (all.find((i) => i >= from) ?? -1)) wrong++;
    if (haystack.lastIndexOf(needle, from) !== (all.findLast((i) => i <= from) ?? -1)) wrong++;
  }
}
console.log(`${wrong} wrong, ${hits} hits`);

const show = (value) => console.log(JSON.stringify(value));
show(["a,b,,c,".split(","), "abc".split("", 2), "".split(""), "".split("x"), "a undefined".split(undefined)]);
show(["a.b.c".replaceAll(".", "[$`|$&|$'|$$|$1|$<x>]"), "ab".replaceAll("", "-"), "aaa".replace("a", (m, i) => i)]);
