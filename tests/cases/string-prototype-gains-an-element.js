// A read past a string's end looks in String.prototype, though no wrapper has ever inherited from that.
function second(text) { return text[1]; }
for (let i = 0; i < 20000; i++) second("a");
console.log(`${second("a")}`);
String.prototype[1] = "inherited";
console.log(`${second("a")} ${second("ab")}`);
