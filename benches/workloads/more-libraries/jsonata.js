// A report: filter, group and sum orders with a query language that evaluates asynchronously.
import jsonata from "jsonata";
import { createChecksum, createRandom } from "../libraries/support.js";

const ROUNDS = 25;
const { int, pick, list, word } = createRandom(404);
const checksum = createChecksum();
const regions = list(8, word);
const queries = [
  "$sum(orders.lines.(price * count))",
  "orders{ region: $count(lines[price > 50]) }",
  "orders[id % 7 = 0]^(>id).{ 'id': id, 'names': $join(lines.$uppercase(name), ',') }",
];

async function report() {
  for (let i = 0; i < ROUNDS; i++) {
    const orders = list(250, (id) => ({ id, region: pick(regions), lines: list(4, () => ({ name: word(), price: int(1, 99), count: int(1, 5) })) }));
    for (const query of queries) checksum.add(await jsonata(query).evaluate({ orders }));
  }
  checksum.print();
}
report();
