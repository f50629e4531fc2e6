function fuses(a, b) { if (!(a == null || typeof b !== "string") && 0 < a) return 1; return 2; }
function loops(list) { let sum = 0; for (let i = 0; i < list.length; i++) { if (!list[i]) continue; sum += list[i]; } return sum; }
function table(x) { switch (x) { case 1: case 2: return "low"; case 4: break; case 5: return "five"; } return "other"; }
function leavesThroughFinally(items, done) { for (const item of items) { try { if (item) return item; } finally { done(); } } }
