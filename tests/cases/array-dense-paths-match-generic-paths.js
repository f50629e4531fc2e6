// Each method runs on a dense array, and on a proxy of its twin, which takes the generic path.
const show = value => Array.isArray(value)
  ? "[" + Array.from({ length: value.length }, (_, i) => i in value ? show(value[i]) : "_").join() + "]"
  : Object.is(value, -0) ? "-0" : String(value);
const samples = [
  () => [], () => [7], () => [3, 1, 2, 10, -5, 0, 21, 1, -40, 9, 1], () => [1.5, -0, NaN, 2, 0, 1],
  () => [1, , 3, , 0], () => ["b", undefined, 1, , "a".repeat(30) + "b", null, 2n, 1.5],
];
const calls = [
  ["push", 1.5, "x"], ["pop"], ["shift"], ["unshift"], ["unshift", 0.5, 2], ["reverse"], ["sort"], ["toSorted"],
  ["toReversed"], ["slice", 1, -1], ["slice", 4, 2], ["splice"], ["splice", 2], ["splice", 1, 2], ["splice", -3, 2, "y"],
  ["splice", 1, 1, 0.25, 8, 9], ["splice", -2, 0, {}, 4], ["toSpliced", 1, 1, 0.5, 6], ["fill", 2.5, 1, -1], ["fill", "z"],
  ["copyWithin", 1, 0, 3], ["copyWithin", 0, 2], ["concat", [0.5, , 1], 3], ["concat", [1], [[2]], "s"], ["join", "--"],
  ["at", -1], ["flat"], ["lastIndexOf", 1, -2], ["indexOf", 1, 2],
];
for (const wanted of [0, -0, 1, 1.5, NaN, undefined, null, 2n, "a".repeat(30) + "b"]) {
  calls.push(["indexOf", wanted], ["lastIndexOf", wanted], ["includes", wanted]);
}
for (const [name, ...args] of calls) {
  const results = samples.map(make => {
    const [dense, generic] = [make(), new Proxy(make(), {})].map(array => show(array[name](...args)) + show(array));
    return dense === generic ? dense : `${dense} DIFFERS FROM ${generic}`;
  });
  console.log(name, results.join(" "));
}

const queue = [];
let sum = 0;
for (let i = 0; i < 3000; i++) {
  if (i % 2) queue.push({ i }); else queue.unshift({ i });
  if (i % 3 === 0) sum += queue.shift().i;
}
console.log(`${sum} ${queue.length} ${queue[0].i} ${queue.at(-1).i}`);

const shrinking = [1, 2, 3, 4];
console.log(show(shrinking.slice({ valueOf: () => (shrinking.length = 2, 1) })));
const cyclic = [1, 2];
cyclic.push([cyclic, 3]);
console.log(cyclic.join("+"));
console.log([2147483647, -2147483648, 10, 1, 100, 0, -1, -10, 9, 1000000000].sort().join());
Array.prototype[1] = "inherited";
console.log([0, , 2].slice().hasOwnProperty(1) + " " + [0, , 2].indexOf("inherited") + " " + [0, , 2].join());
delete Array.prototype[1];
