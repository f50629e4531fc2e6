// A form handler: check and transform submissions, and describe what is wrong with them.
import * as z from "zod";
import { createChecksum, createRandom } from "../libraries/support.js";

const SUBMISSIONS = 15000;
const { int, chance, pick, list, word, words } = createRandom(210);
const checksum = createChecksum();

const Payment = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("card"), digits: z.string().regex(/^\d{4}$/) }),
  z.object({ kind: z.literal("invoice"), days: z.coerce.number().int().max(60) }),
]);
const Submission = z.object({
  name: z.string().trim().min(5).transform((name) => name.toUpperCase()),
  email: z.email(),
  born: z.iso.date(),
  role: z.enum(["reader", "editor"]).default("reader"),
  payment: Payment,
  items: z.array(z.strictObject({ sku: z.string(), count: z.int().positive() })).refine((items) => items.length > 0, "nothing ordered"),
  notes: z.record(z.string(), z.union([z.string(), z.number()])).optional(),
});

for (let i = 0; i < SUBMISSIONS; i++) {
  const result = Submission.safeParse({
    name: ` ${word()} `,
    email: `${word()}${chance(0.97) ? "@" : " "}${word()}.example`,
    born: `${int(1950, 2010)}-0${int(1, 9)}-${int(10, 31)}`,
    role: pick(["editor", undefined]),
    payment: chance(0.5) ? { kind: "card", digits: `${int(900, 9999)}` } : { kind: "invoice", days: `${int(1, 64)}` },
    items: list(int(0, 8), () => ({ sku: word(), count: int(0, 50) })),
    notes: { [word()]: pick([words(3), int(0, 9)]) },
  });
  checksum.add(result.success ? result.data : z.prettifyError(result.error));
}
checksum.add(z.toJSONSchema(Payment));
checksum.print();
