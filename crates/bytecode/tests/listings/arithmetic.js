function operatesInPlace(a, b) { a = a * 2 + b; b++; return (a >>> 0) - 1; }
function copiesWhatWillChange(a) { return a + (a = 1); }
function folds() { return [-1, 1 << 4, void 0, !0, undefined, 2 ** 32]; }
function initializesOnlyWhatIsSeen(c) { var set = 1, maybe; if (c) maybe = set; return maybe; }
