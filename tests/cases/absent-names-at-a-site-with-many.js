// A site that has met many names remembers that one is absent. It may then appear on the object or up its chain.
const names = [..."abcdefghijkl", undefined, 3];
for (const change of ["table.l = 1", "parent.l = 2", "Object.setPrototypeOf(parent, { l: 3 })", "Object.setPrototypeOf(table, new Proxy({}, { get: () => 4 }))", "bare.l = 5", "parent.undefined = parent[3] = 6"]) {
  console.log(new Function("names", `
    const parent = { b: "B" }, table = { __proto__: parent, a: "A" }, bare = { __proto__: null, c: "C" };
    function read(object) { let text = ""; for (const name of names) text += object[name] ?? "-"; return text; }
    for (let i = 0; i < 3000; i++) read(i & 1 ? table : bare);
    ${change};
    return read(table) + " " + read(bare);`)(names));
}
