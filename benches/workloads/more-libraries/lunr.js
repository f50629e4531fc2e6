// Full-text search: index documents, then run plain, wildcard and fuzzy queries.
import lunr from "lunr";
import { createChecksum, createRandom } from "../libraries/support.js";

const DOCUMENTS = 2500, QUERIES = 600;
const { pick, list, word, words } = createRandom(305);
const checksum = createChecksum();
const index = lunr(function () {
  this.field("title", { boost: 3 });
  this.field("body");
  list(DOCUMENTS, (id) => this.add({ id, title: words(4), body: `${words(40)} running ${word()}ing` }));
});
for (let i = 0; i < QUERIES; i++) {
  const found = index.search(pick([words(2), `${word().slice(0, 4)}*`, `${word()}~1`, `+${word()} title:${word()}`]));
  checksum.add([found.length, found.slice(0, 3).map((hit) => hit.score.toFixed(3))]);
}
checksum.print();
