// Export records as CSV, and read them back with headers and types.
import Papa from "papaparse";
import { createChecksum, createRandom } from "../libraries/support.js";

const FILES = 40;
const { int, chance, list, word, words } = createRandom(307);
const checksum = createChecksum();
const record = (id) => ({ id, name: word(), note: chance(0.3) ? `${word()}, "${words(2)}"` : words(3), price: int(0, 9999) / 100, open: chance(0.5) });
for (let i = 0; i < FILES; i++) {
  const text = Papa.unparse(list(2500, record), { delimiter: i % 2 ? ";" : "," });
  checksum.add(Papa.parse(text, { header: true, dynamicTyping: true }).data);
}
checksum.print();
