// An editor with undo: change a board through proxies, and keep the patches.
import { applyPatches, enableMapSet, enablePatches, produceWithPatches } from "immer";
import { createChecksum, createRandom } from "../libraries/support.js";

const EDITS = 12000;
const { int, chance, pick, list, word, words } = createRandom(211);
const checksum = createChecksum();
enableMapSet();
enablePatches();

const card = () => ({ title: words(3), done: false, votes: 0, labels: [word()] });
const edits = [
  (column) => column.cards.push(card()),
  (column) => column.cards.length > 8 && column.cards.splice(int(0, 7), 2),
  (column) => pick(column.cards).votes++,
  (column) => Object.assign(pick(column.cards), { done: chance(0.5), labels: list(2, word) }),
  (column) => column.cards.sort((a, b) => b.votes - a.votes),
  (column, board) => board.visits.set(column.name, (board.visits.get(column.name) ?? 0) + 1),
];

let board = { columns: list(12, () => ({ name: word(), cards: list(10, card) })), visits: new Map() };
for (let i = 0; i < EDITS; i++) {
  const [changed, patches, inverse] = produceWithPatches(board, (draft) => void pick(edits)(pick(draft.columns), draft));
  board = chance(0.1) ? applyPatches(changed, inverse) : changed;
  checksum.add(patches);
}
checksum.add([board.columns, [...board.visits], Object.isFrozen(board.columns[0].cards)]);
checksum.print();
