// Random patterns, each matched often enough to be compiled, on subjects of both encodings.
let seed = 7;
const random = (n) => (seed = (seed * 48271) % 2147483647) % n;
const pick = (list) => list[random(list.length)];
const atoms = String.raw`a a b b c ab abcabcabc A é → 😀 \n . \w \W \s \d [ab] [^a] [^] [a-c→] [^"\n] \1`.split(" ");
const times = "          * + ? *? +? ?? {2} {0,2} {2,} {1,3}?".split(" ");
const several = (most, make) => Array.from({ length: 1 + random(most) }, make);
function term(depth) {
  const kind = random(depth ? 12 : 7);
  if (kind < 6) return pick(atoms) + pick(times);
  if (kind < 7) return pick(["^", "$", "\\b", "\\B"]);
  const body = several(kind < 9 ? 2 : 5, () => several(3, () => term(depth - 1)).join("")).join("|");
  if (kind === 11) return `${pick(["(?=", "(?!", "(?<=", "(?<!"])}${body})`;
  // Repeating a repetition could take exponential time.
  const isSimple = depth === 1 && kind < 9 && !/[*+?{]/.test(body);
  return `${pick(["(", "(?:"])}${body})${pick(isSimple ? times : ["", "?", "??"])}`;
}
const alphabets = [[..."aaabbc"], [...'aabAé 1"\n'], [..."abc→ \n😀"]];
const subjects = Array.from({ length: 24 }, (_, i) => "xyz-".repeat(i & 7) + several(i % 3 ? 20 : 9, () => pick(alphabets[i % 3])).join(""));
let hash = 0;
const note = (text) => { for (let i = 0; i < text.length; i++) hash = (hash * 31 + text.charCodeAt(i)) | 0; };
for (let round = 1; round <= 200; round++) {
  const pattern = new RegExp(`${several(3, () => term(2)).join("")}()`, pick(["", "", "i", "m", "s", "y", "u"]));
  for (const subject of subjects) note(JSON.stringify(pattern.exec(subject)));
  if (round % 50 === 0) console.log(String(hash));
}

// What machine code declines: long runs, a deep stack, surrogate pairs, and classes of many ranges.
const hard = [
  [/^[^"]*"/, "x".repeat(70000) + '"'], [/^a+?b/, "a".repeat(70000) + "b"], [/^(?:(a)|ab)*c/, "a".repeat(20000) + "c"],
  [/^.{2}$/u, "😀→"], [/\p{L}+/u, "1 яж→"], [/^(x+)-\1$/, "x".repeat(70000) + "-" + "x".repeat(70000)],
  [/[^,;]+;/, "a".repeat(15) + "," + "b".repeat(33) + ";"], [/\bk\b/iu, "→ \u212a →"],
];
for (const [pattern, subject] of hard) console.log(String([0, 1, 2].map(() => pattern.exec(subject)?.[0].length)));
