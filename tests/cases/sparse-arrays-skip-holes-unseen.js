// A proxy takes the path that visits every index, so it shows what passing over holes must amount to.
const entries = (value) => (typeof value === "object" ? `${value.length}:${Object.entries(value).join(";")}` : String(value));
const subjects = {
  sparse: () => Object.assign([], { 1: "b", 2: undefined, 1500: "a", 1501: "c", 1800: ["d"] }, { length: 1900 }),
  holey: () => Object.assign(new Array(700), { 0: "b", 300: "a", 699: "c" }),
  object: () => ({ 3: "a", 9: "b", length: 400 }),
  inheriting: () => ({ __proto__: { 200: "a" }, 1200: "b", length: 1300 }),
  getter: () => ({ get 5() { this[1250] = "a"; delete this[1400]; return "g"; }, set 5(v) {}, 1400: "c", length: 1450 }),
};
const seen = [];
const visit = (value, index, array) => {
  seen.push(index);
  if (index < 10) array[index + 350] = "added";
  return value;
};
const fold = (total, value, index) => `${total},${index}`;
const calls = [
  ["forEach", visit], ["map", visit], ["filter", visit], ["flatMap", visit], ["every", (v) => v !== "c"], ["some", (v) => v === "a"],
  ["reduce", fold], ["reduceRight", fold], ["indexOf", "a"], ["lastIndexOf", "b"], ["includes", "a"], ["includes", undefined, -2],
  ["join", ""], ["join", "-"], ["slice", 2, -1], ["flat"], ["reverse"], ["sort"], ["shift"], ["unshift", 1, 2],
  ["splice", 2, 299], ["splice", 1, 1, 7, 8, 9], ["copyWithin", 250, 0], ["copyWithin", 0, 290],
];
for (const [name, make] of Object.entries(subjects)) {
  const differing = calls.filter(([method, ...args]) => {
    const [direct, proxied] = [make(), new Proxy(make(), {})].map((subject) => {
      seen.length = 0;
      return [entries(Array.prototype[method].apply(subject, args)), entries(subject), seen].join("|");
    });
    return direct !== proxied;
  });
  console.log(`${name} differs in: ${differing.map(([method]) => method)}.`);
}

const far = Object.assign([], { 0: "a", 70000: "b", 4294967294: "c" });
console.log(`${far.includes("c")} ${far.includes(undefined)} ${far.indexOf("c")}`);
Object.defineProperty(far, 70000, { configurable: false });
far.length = 1;
console.log(entries(far));
console.log(String([].indexOf.call({ 4294967296: "x", length: 4294967298 }, "x", 4294967290)));
