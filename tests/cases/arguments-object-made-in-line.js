// An inlined function's `arguments` is allocated only if it escapes, or if a guard fails.
function sum(list) { let total = 0; for (let i = 0; i < list.length; i++) total += list[i]; return total; }
function sloppy() { return sum(arguments); }
function strict() { "use strict"; arguments[0] = 10; return sum(arguments); }
function mapped(a) { const all = arguments; a = 20; return sum(all); }
function escapes() { return arguments; }
function shortened() { const all = arguments; all.length = 1; delete all[1]; return [sum(all), 1 in all, all[2]]; }
function run(x) {
  const kept = escapes(x, 2);
  return [sloppy(x, 2, 3), sloppy(), strict(1, x), mapped(1, x), shortened(x, 2, 3), kept.callee === escapes, [...kept],
    Object.prototype.toString.call(kept), Reflect.ownKeys(kept).map(String)];
}
for (let i = 0; i < 3000; i++) run(i);
for (const x of [1, 0.5, "s"]) console.log(JSON.stringify(run(x)));
