// Reports written as pipelines of curried functions.
import * as R from "ramda";
import { createChecksum, createRandom } from "../libraries/support.js";

const REPORTS = 250;
const { int, pick, list, word } = createRandom(304);
const checksum = createChecksum();
const regions = list(8, word);
const order = (id) => ({ id, buyer: { region: pick(regions), name: word() }, lines: list(int(1, 4), () => ({ price: int(1, 99), count: int(1, 5) })) });
const total = R.pipe(R.prop("lines"), R.map(R.converge(R.multiply, [R.prop("price"), R.prop("count")])), R.sum);
const report = R.pipe(
  R.map((item) => R.assoc("total", total(item), item)),
  R.filter(R.where({ total: R.gt(R.__, 60) })),
  R.map(R.over(R.lensPath(["buyer", "name"]), R.toUpper)),
  R.groupBy(R.path(["buyer", "region"])),
  R.map(R.applySpec({
    best: R.pipe(R.sortWith([R.descend(R.prop("total")), R.ascend(R.prop("id"))]), R.take(3), R.map(R.omit(["lines"]))),
    buyers: R.pipe(R.pluck("buyer"), R.uniqBy(R.prop("name")), R.length),
  })),
);
for (let i = 0; i < REPORTS; i++) checksum.add(report(list(500, order)));
checksum.print();
