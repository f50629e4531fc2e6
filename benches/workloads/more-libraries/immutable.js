// A store: keep orders in persistent collections, and query them.
import { List, Map, OrderedSet, Range, Record, fromJS, is } from "immutable";
import { createChecksum, createRandom } from "../libraries/support.js";

const STEPS = 60000;
const { int, chance, word } = createRandom(205);
const checksum = createChecksum();
const Order = Record({ id: 0, customer: "", cents: 0, tags: OrderedSet() });

let state = Map({ orders: Map(), log: List() });
for (let step = 1; step <= STEPS; step++) {
  const id = int(0, 2000);
  if (!state.hasIn(["orders", id])) state = state.setIn(["orders", id], Order({ id, customer: word(), cents: int(1, 9999) }));
  else if (chance(0.2)) state = state.deleteIn(["orders", id]);
  else state = state.updateIn(["orders", id, "tags"], (tags) => tags.add(word()));
  state = state.update("log", (log) => (log.size > 500 ? log.shift() : log).push(id));
  if (step % 3000 === 0) {
    const orders = state.get("orders").valueSeq();
    const totals = orders.groupBy((order) => order.customer).map((group) => group.reduce((sum, order) => sum + order.cents, 0));
    checksum.add(totals.sort().reverse().take(20));
    checksum.add([is(fromJS(state.get("log").toJS()), state.get("log")), Range(0, 200).zip(state.get("log")).toList().hashCode()]);
  }
}
checksum.add(state);
checksum.print();
