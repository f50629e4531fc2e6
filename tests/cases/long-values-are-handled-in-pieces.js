// Passes over long strings and arrays go a piece at a time, and must give what one pass would.
const PIECE = 1 << 15, LONG = 2 * PIECE + 77, show = (...values) => console.log(values.join(" "));
const digest = list => {
  let sum = list.length;
  for (let i = 0; i < list.length; i += 13) sum = (sum * 31 + (typeof list === "string" ? list.charCodeAt(i) : list[i] * 2)) | 0;
  return sum;
};

const stretch = "a".repeat(1 << 19);
for (const lead of ["", "Ā"]) {
  for (const shift of [1, 3]) {
    const text = lead + stretch.slice(shift) + "xyz" + stretch.slice(shift);
    show(text.indexOf("xyz"), text.lastIndexOf("xyz"), text.indexOf("xyz", 1 << 19), text.lastIndexOf(""));
  }
}
show((stretch + "ab").indexOf(stretch + "b"), ("baa" + stretch).lastIndexOf("b" + stretch));
show("\u0100\u0100\x01\u0100\x01".indexOf("\x01"), "\x01\u0100\u0100\u0100".lastIndexOf("\x01"), "ĀĀĀ".indexOf("\x01"));

const long = "x".repeat(LONG), wide = ("Ā" + long).slice(1);
show(long + "a" < wide + "b", long + "a" === wide + "a", long < long + "a", { [long]: 1 }[wide], new Set([long, wide]).size);
show(digest("abc".repeat(LONG)), digest("".padEnd(LONG, "Āb")), digest(long.concat("y").repeat(3)));
show((" ".repeat(LONG) + "a b" + "\u2003".repeat(LONG)).trim(), " ".repeat(LONG).trim().length);
const sigmas = "a".repeat(PIECE - 1) + "ΣaΣ" + ".".repeat(PIECE);
show(sigmas.toLowerCase().substr(PIECE - 1, 3), (sigmas + "a").toLowerCase().substr(PIECE - 1, 3), "Σ".repeat(LONG).toLowerCase().indexOf("ς"));
show(digest("ßa".repeat(PIECE).toUpperCase()), digest("Iİ ".repeat(PIECE / 2).toLocaleLowerCase("tr")), digest("aB".repeat(LONG).toLowerCase()));
show(digest("é\ud800".repeat(PIECE / 4).normalize("NFD")), (long.slice(PIECE + 78) + "😀").isWellFormed(), (long + "\ud83d").isWellFormed());
const words = "ab ".repeat(1e5);
show((words + "a").localeCompare(words + "B"), words.localeCompare(words.slice(0, -1) + " "), ("b" + stretch).localeCompare("a" + stretch));
const joined = [stretch, stretch, "Ā", stretch].join("-");
show(joined.length, joined.indexOf("Ā"), encodeURIComponent(long + " ").slice(-4));

const zeros = "0".repeat(LONG), spaces = " ".repeat(LONG);
const numerals = [zeros, `${zeros}12.5`, `-${zeros}`, `1${zeros}`, `1${zeros}e-${LONG}`, `0.${zeros}5e${LONG + 1}`, `1e${zeros}2`,
  `9007199254740993.${zeros}`, `9007199254740993.${zeros}1`, `0x${zeros}ff`, `0b${zeros}2`, `${zeros}1x`, `${zeros}1e`, `${zeros}1.`,
  `${spaces}-Infinity${spaces}`, `${spaces}1${spaces}2`, spaces, `${spaces}.5`, `0x${spaces}`, `0x-${zeros}`, `Infinity${zeros}`];
for (const text of numerals) show(...[Number(text), parseFloat(text), parseInt(text)].map(n => Object.is(n, -0) ? "-0" : n));
show(BigInt(`${spaces}-${zeros}7`), JSON.parse(`${spaces}[0.${zeros}1e${LONG}${spaces}]`)[0]);
for (const text of [long, long + "\n" + long, long.slice(PIECE + 78) + "😀\ud800"]) show(JSON.parse(JSON.stringify(text)) === text, JSON.stringify(text).length);

const numbers = Array.from({ length: LONG }, (_, i) => (i * 7919) % 65537);
show(digest(numbers.toReversed()), digest(numbers.slice(1).copyWithin(5, 0)), digest(numbers.slice().copyWithin(0, 5)), digest([0.5, ...numbers]));
show(digest(numbers.concat(0.5)), numbers.indexOf(numbers[PIECE]), numbers.lastIndexOf(numbers[77]), digest(numbers.toSpliced(PIECE, 1)), digest(numbers.toSorted()));
const frozen = Object.freeze(numbers.slice());
show(digest(frozen), Object.keys(frozen).at(-1), Object.getOwnPropertyDescriptor(frozen, LONG - 1).writable);
const bytes = new Uint8Array(numbers);
show(digest(bytes.toReversed()), digest(bytes.slice().copyWithin(3, 0)), digest(new Int8Array(bytes).sort()), bytes.lastIndexOf(7));
show(digest(bytes.toBase64()), digest(Uint8Array.fromBase64(bytes.toBase64())), digest(Uint8Array.fromHex(bytes.toHex())));
const floats = new Float32Array(9 * PIECE);
for (let i = 0; i < 5; i++) floats.set(numbers.slice(0, PIECE).map(n => n - 3e4), i * PIECE);
floats[5] = NaN;
show(digest(floats.sort().subarray(0, -1)), floats.at(-1));
