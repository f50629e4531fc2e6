// Objects come out right whether or not they resemble the ones before them.
const again = (text, ...how) => console.log(JSON.stringify(JSON.parse(text), ...how));
again('[{"a":1,"b":2},{"a":1.5,"b":"x"},{"a":1,"bb":2},{"a":1},{"b":1,"a":2},{"a":1,"a":2},{"a":1,"1":2,"0":3}]');
again('[{"a\\"":1},{"a":"\\":1"},{"\\u0061":2},{"__proto__":null},{"":{"":{}}}]');
again(' [ -0 , 1e2, 999999999, -2147483649, 1E400, "\\ud83d\\ude00\\ud83d\\u0000\\/", "€\\n" ] ');
again('{"a":[1,{"b":[]}],"c":{}}', null, "->");
again('{"a":1,"b":{"a":2,"1":3,"c":4}}', ["b", 1, "a", "b"]);

for (const size of [127, 128, 129, 300]) {
  const list = Array.from({ length: size }, (_, index) => [`k${index}`, { index }]);
  const text = JSON.stringify([list, Object.fromEntries(list)]);
  console.log(`${size} ${JSON.stringify(JSON.parse(text)) === text}`);
}

const sources = [];
JSON.parse('{"a":1.0,"b":[2.50,{"c":"\\u0041"}],"a":1.00}', (key, value, { source }) => sources.push(`${key}=${source}`));
console.log(sources.join(" "));

const changing = { get a() { delete this.b; this.d = 4; return 1; }, b: 2, c: JSON.rawJSON("1e1000"), e: Object(1) };
console.log(JSON.stringify(changing));

const cycle = { a: [] };
cycle.a.push(cycle);
const malformed = ["", "01", "1.", "[1,]", '{"a":1,}', '"\n"', '"\\x"', "nul", "1 1", "\u0131"];
const attempts = [() => JSON.stringify(cycle), () => JSON.stringify(1n), ...malformed.map((text) => () => JSON.parse(text))];
const outcome = (attempt) => {
  try {
    return attempt();
  } catch (error) {
    return error.name;
  }
};
console.log(attempts.map(outcome).join(" "));
