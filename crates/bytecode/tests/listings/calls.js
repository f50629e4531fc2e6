function chains(o, x) { return o.list[0].add(x, 1)?.name; }
function needsNoArgumentsObject(f) { return arguments.length > 1 ? f.apply(null, arguments) : arguments[0]; }
function aliases(a) { a = 1; return arguments[0]; }
function literals(x) { return { x, y: [x, , 1], [x]: 0, ...x }; }
