console.log(JSON.stringify(JSON.parse('{"id":1,"name":"a","list":[-1,0.5,true,null,{"id":"\\n"}]}')));
const text = "abcdefghijklmnopqrstuvwxyz0123456789ABCDEFGH";
let rope = "", wrong = 0;
for (let length = 0; length <= text.length; length++) {
  for (let cut = 0; cut <= length; cut++) {
    const joined = text.slice(0, cut) + text.slice(cut, length);
    if (!text.startsWith(joined) || joined.length !== length || joined > text) wrong++;
    rope = cut & 1 ? rope + joined : (joined + "→") + rope;
  }
}
let sum = 0;
for (let i = 0; i < rope.length; i++) sum = (sum * 31 + rope.charCodeAt(i)) % 99991;
console.log(`${wrong} ${sum} ${"ab".repeat(3)} ${"x".padStart(6, "012")} ${"é".toUpperCase()}`);
console.log(["b", "A", "a", "B", "a b", "_z", "10", "9", "é", "E"].sort((a, b) => a.localeCompare(b)).join());
