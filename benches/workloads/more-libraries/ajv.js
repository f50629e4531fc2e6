// An API gateway: compile JSON schemas to functions, and validate good and bad requests.
import Ajv from "ajv";
import { createChecksum, createRandom } from "../libraries/support.js";

const SCHEMAS = 80, REQUESTS = 400;
const { int, chance, pick, list, word } = createRandom(204);
const checksum = createChecksum();
const ajv = new Ajv({ allErrors: true });

// A schema, and a maker of values that mostly fit it.
function field(depth) {
  const leaves = [
    () => [{ type: "integer", minimum: 0, maximum: 100 }, () => int(0, 103)],
    () => [{ type: "string", pattern: "^[a-z]+$", maxLength: 9 }, word],
    () => [{ enum: ["on", "off", null] }, () => pick(["on", "off", null])],
    () => [{ anyOf: [{ type: "boolean" }, { type: "number", multipleOf: 0.5 }] }, () => pick([true, int(0, 9) / 2, 0.3])],
    () => [{ type: "array", items: { type: "integer" }, uniqueItems: true }, () => list(4, () => int(0, 99))],
  ];
  return depth > 0 && chance(0.3) ? record(depth - 1) : pick(leaves)();
}
function record(depth) {
  const fields = list(int(3, 7), (index) => [word() + index, ...field(depth)]);
  const properties = Object.fromEntries(fields.map(([name, schema]) => [name, schema]));
  const make = () => Object.fromEntries(fields.filter(() => chance(0.98)).map(([name, , value]) => [name, value()]));
  return [{ type: "object", properties, required: Object.keys(properties), additionalProperties: false }, make];
}

for (let i = 0; i < SCHEMAS; i++) {
  const [schema, make] = record(2);
  const validate = ajv.compile(schema);
  for (let j = 0; j < REQUESTS; j++) checksum.add(validate(make()) || ajv.errorsText(validate.errors));
}
checksum.print();
