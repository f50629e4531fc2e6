function captures(fixed) { let changing = 0; var once = 1; return () => fixed + once + changing++; }
function checksOnlyEarlyUses() { early; let early = 1; return early; }
function renewsEachIteration(keep) { for (let i = 0; i < 2; i++) keep(() => i); }
function swaps(pair) { const [a, b] = pair; return [b, a]; }
