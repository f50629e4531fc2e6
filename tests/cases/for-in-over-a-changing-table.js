const table = {};
for (let i = 0; i < 300; i++) table["key" + i] = i;
let seen = 0;
for (const key in table) {
  if (seen++ === 10) {
    delete table.key200;
    table.added = 1;
    Object.keys(table);
  }
  if (key === "key200" || key === "added") console.log("visited " + key);
}
console.log(String(seen));
