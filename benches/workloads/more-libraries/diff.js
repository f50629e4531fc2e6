// A review tool: compare revisions by line and by word, and apply the patches.
import { applyPatch, createPatch, diffWords } from "diff";
import { createChecksum, createRandom } from "../libraries/support.js";

const REVISIONS = 150;
const { int, chance, list, word, words } = createRandom(306);
const checksum = createChecksum();
let lines = list(900, () => words(int(2, 9)));
for (let i = 0; i < REVISIONS; i++) {
  const edited = lines.flatMap((line) => (chance(0.93) ? line : list(int(0, 2), () => line.replace(/^\w+/, word))));
  const [before, after] = [lines, edited].map((text) => text.join("\n") + "\n");
  const patch = createPatch("notes.txt", before, after);
  checksum.add([patch, applyPatch(before, patch) === after, diffWords(before.slice(0, 3000), after.slice(0, 3000)).length]);
  lines = edited;
}
checksum.print();
