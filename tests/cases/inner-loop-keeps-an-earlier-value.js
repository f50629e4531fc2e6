// What is learned of a loop's last value says nothing about those that it kept from earlier rounds.
function beforeNumber(list) {
  let kept = 0, score = 0;
  for (let round = 0; round < 3; round++) {
    score += typeof kept === "number" ? 1 : 100;
    for (let i = 0; ; ) {
      const item = list[i++];
      list.sort(() => 0);
      if (typeof item === "number") break;
      kept = item;
    }
  }
  return `${score} ${kept}`;
}
let result;
for (let i = 0; i < 200; i++) result = beforeNumber(["a", {}, "b", 1]);
console.log(result);
