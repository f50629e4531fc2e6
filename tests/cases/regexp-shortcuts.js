// The shortcuts for an unaltered regular expression give what the general route gives for a subclass.
class Derived extends RegExp {}
const uses = [
  (regexp, text) => regexp.test(text),
  (regexp, text) => text.match(regexp),
  (regexp, text) => text.search(regexp),
  (regexp, text) => text.split(regexp),
  (regexp, text) => text.split(regexp, 2),
  (regexp, text) => text.replace(regexp, "-"),
  (regexp, text) => text.replace(regexp, "[$2|$01|$10|$<n>|$<m|$`]"),
  (regexp, text) => text.replace(regexp, (...all) => JSON.stringify(all)),
  (regexp, text) => [...regexp[Symbol.matchAll](text)].map((found) => [found, found.index, found.groups]),
];
let differences = 0;
let total = 0;
for (const source of ["", "a*", "(?<n>b)|(c)", "$"]) {
  for (const flags of ["", "g", "y", "gu"]) {
    for (const text of ["", "aab😀cb"]) {
      for (const use of uses) {
        const [plain, derived] = [RegExp, Derived].map((Class) => {
          const regexp = new Class(source, flags);
          regexp.lastIndex = 2;
          return JSON.stringify([use(regexp, text), regexp.lastIndex]);
        });
        total += plain.length;
        if (plain !== derived) differences++;
      }
    }
  }
}
console.log(`${differences} differences in ${total} characters`);

const show = (value) => console.log(JSON.stringify(value));
/(?<=a)(b)(x)?(c)/.test("zabcd");
/nothing/.test("else");
show([RegExp.$1, RegExp.$2, RegExp.lastParen, RegExp.lastMatch, RegExp.leftContext, RegExp.rightContext, RegExp.input]);
const { indices } = /(?<n>a)|(?<n>b)/d.exec("cb");
show([indices, indices.groups, new RegExp("/[/]\\/\n").source, RegExp.escape("a.b c-\n")]);

const fresh = () => /a/g;
const recompiled = fresh();
show(["aa".replace(recompiled, () => recompiled.compile("b").source), fresh().source]);
try {
  Object.freeze(fresh()).test("a");
} catch (error) {
  console.log(error.name);
}

RegExp.prototype.exec = () => null;
show([/a/.test("a"), "a".replace(/a/, "b"), "bab".split(/a/)]);
