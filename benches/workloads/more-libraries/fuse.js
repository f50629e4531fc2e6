// A search box: fuzzy queries over a catalogue.
import Fuse from "fuse.js";
import { createChecksum, createRandom } from "../libraries/support.js";

const QUERIES = 60;
const { list, word, words } = createRandom(403);
const checksum = createChecksum();
const books = list(1500, () => ({ title: words(4), author: { name: words(2) }, tags: list(3, word) }));
const index = new Fuse(books, { keys: ["title", "author.name", "tags"], threshold: 0.4, includeMatches: true });
for (let i = 0; i < QUERIES; i++) checksum.add(index.search(word().slice(1) + "x", { limit: 10 }).map((hit) => hit.refIndex));
checksum.print();
