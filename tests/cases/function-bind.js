function three(a, b, c) { return [this.tag, a, b, c].join(); }
const describe = (f) => `${f.name}/${f.length}`;

const once = three.bind({ tag: "t" }, 1);
const twice = once.bind(null, 2, 3, 4);
console.log(describe(once), describe(twice), once(5, 6), twice());

Object.defineProperties(three, { length: { value: Infinity }, name: { value: 7 } });
console.log(describe(three.bind(null, 1)));
for (const length of [NaN, -0, -3, 2.7, "2"]) {
  Object.defineProperty(three, "length", { value: length });
  console.log(String(1 / three.bind().length));
}

class Pair { constructor(a, b) { this.sum = a + b; this.target = new.target.name; } }
const Half = Pair.bind(null, 1);
const pair = new Half(2);
console.log(`${pair.sum} ${pair.target} ${pair instanceof Half}`, String(Half));
console.log(String(new Function("a", "b", "return a + é")), String(Math.max));
