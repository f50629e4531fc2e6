// A spreadsheet-like model: change observable state, and let the derived values follow.
import { autorun, makeAutoObservable, observable, reaction, runInAction, toJS } from "mobx";
import { createChecksum, createRandom } from "../libraries/support.js";

const CHANGES = 8000;
const { int, pick, list, word } = createRandom(214);
const checksum = createChecksum();
const rates = observable.map({ food: 7, tools: 19, books: 5 });

class Cart {
  lines = [];
  constructor(owner) {
    this.owner = owner;
    makeAutoObservable(this);
  }
  get total() {
    return this.lines.reduce((sum, line) => sum + line.count * line.cents * (100 + rates.get(line.kind)), 0);
  }
  add(line) {
    if (this.lines.push(line) > 12) this.lines.shift();
  }
}

const carts = list(40, () => new Cart(word()));
const stops = carts.map((cart) => reaction(() => cart.total, (total) => checksum.add([cart.owner, total])));
stops.push(autorun(() => checksum.add(Math.max(...carts.map((cart) => cart.total)))));
for (let i = 0; i < CHANGES; i++) {
  runInAction(() => {
    const cart = pick(carts), kind = pick([...rates.keys()]);
    cart.add({ kind, count: 1, cents: int(1, 999) });
    pick(cart.lines).count++;
    if (i % 100 === 0) rates.set(kind, int(0, 25));
  });
}
stops.forEach((stop) => stop());
checksum.add(toJS(carts[0].lines));
checksum.print();
