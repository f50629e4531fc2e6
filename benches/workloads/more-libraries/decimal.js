// A ledger: loan schedules and transcendental functions at 50 digits.
import Decimal from "decimal.js";
import { createChecksum, createRandom } from "../libraries/support.js";

const LOANS = 150;
const { int } = createRandom(207);
const checksum = createChecksum();
Decimal.set({ precision: 50, rounding: Decimal.ROUND_HALF_EVEN });

for (let i = 0; i < LOANS; i++) {
  const rate = new Decimal(int(100, 900)).div(120000), months = int(10, 30) * 12;
  let balance = new Decimal(`${int(50000, 900000)}.${int(10, 99)}`);
  const payment = balance.times(rate).div(Decimal.sub(1, rate.plus(1).pow(-months))).toDecimalPlaces(2);
  for (let month = 0; month < months; month++) {
    balance = balance.plus(balance.times(rate).toDecimalPlaces(2)).minus(payment);
    checksum.add(balance.toFixed(2));
  }
  checksum.add([payment.ln(), rate.exp(), payment.sqrt(), rate.sin(), payment.toHex(), rate.toFraction(1000)]);
}
checksum.print();
