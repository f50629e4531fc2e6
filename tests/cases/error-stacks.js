// The names of the functions in a stack, as far as this file's own.
const names = (error) => [...error.stack.matchAll(/at (?:new )?(\w+) \(/g)].map((match) => match[1])
  .filter((name) => /^(inner|outer|helper|Custom|Derived)$/.test(name)).join();
function inner(make) { return make(); }
function outer(make) { return inner(make); }

console.log(names(outer(() => new Error("plain"))));
class Custom extends Error { constructor() { super("custom"); } }
class Derived extends Custom {}
console.log(names(outer(() => new Derived())));

function helper(target, below) { Error.captureStackTrace(target, below); return target; }
console.log(names(outer(() => helper({}))), names(outer(() => helper({}, inner))), names(helper({}, names)));
console.log(helper({ name: "Named", message: "text" }).stack.split("\n")[0]);
try { helper(Object.freeze({})); } catch (error) { console.log(error.name); }

const error = new Error("kept");
console.log(Object.keys(error).length, Object.getOwnPropertyNames(error).join());
error.stack = "replaced";
console.log(error.stack, Object.create(error).stack);

Error.stackTraceLimit = 1;
console.log(new Error("short").stack.split("\n").length);
Error.stackTraceLimit = undefined;
console.log(String(new Error().stack));
Error.stackTraceLimit = 10;

Error.prepareStackTrace = (_, sites) => sites;
const [site] = helper({}).stack;
console.log(site.getFunctionName(), site.getLineNumber(), site.getFileName().endsWith("error-stacks.js"));
