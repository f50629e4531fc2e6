// An archiver: compress logs at several levels, and expand them again.
import { deflate, gzip, inflate } from "pako";
import { createChecksum, createRandom } from "../libraries/support.js";

const FILES = 18;
const { int, pick, list, word, words } = createRandom(208);
const checksum = createChecksum();

const line = (index) => `${1e6 + index * 7} ${pick(["GET", "PUT", "POST"])} /${word()}/${int(0, 999)} ${words(int(1, 6))}\n`;
for (let i = 0; i < FILES; i++) {
  const text = list(4000, line).join("");
  const bytes = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
  const packed = (i % 2 ? gzip : deflate)(bytes, { level: 1 + (i % 9) });
  const restored = inflate(packed);
  if (restored.length !== bytes.length || restored.some((byte, index) => byte !== bytes[index])) throw new Error(`file ${i} changed`);
  checksum.add([packed.length, packed.reduce((sum, byte) => (sum * 31 + byte) | 0, 0)]);
}
checksum.print();
