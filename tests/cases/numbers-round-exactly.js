let sum = 0;
const add = (text) => { for (let i = 0; i < text.length; i++) sum = (sum * 31 + text.charCodeAt(i)) % 99991; };
for (const number of [1.005, 1.25, 2.5, -0.35, 99.95, 999.96, 1 / 3, 0.1, 5e-324, 1e21, 123456789.125, 0]) {
  for (let digits = 1; digits < 22; digits++) add(number.toPrecision(digits) + number.toExponential(digits - 1));
}
console.log(`${sum} ${10 ** 15} ${3 ** 33} ${2 ** 64} ${1 ** 255} ${7 ** -0} ${(-2) ** 3} ${1 / (-0 % 5)} ${0 % NaN}`);
