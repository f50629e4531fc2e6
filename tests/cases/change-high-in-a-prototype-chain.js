const chain = [{ value: "root" }];
for (let i = 0; i < 6; i++) chain.push(Object.create(chain[i]));
const read = (object) => object.value;
function show() {
  let line;
  for (let i = 0; i < 100; i++) line = [read(chain[6]), read(chain[3])].join();
  console.log(line);
}
show();
chain[1].value = "one";
show();
Object.setPrototypeOf(chain[4], { __proto__: { value: "other" } });
show();
Object.getPrototypeOf(chain[4]).value = "nearer";
delete chain[1].value;
show();
Object.setPrototypeOf(chain[2], chain[5]);
show();
delete Object.getPrototypeOf(chain[4]).value;
show();
