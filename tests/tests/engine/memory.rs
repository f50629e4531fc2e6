//! The collector frees what is unreachable, and only that.

use surmise::Error;

use crate::{MODES, Observed};

#[test]
fn short_lived_objects_fit_in_a_small_heap() {
    // Storing each object keeps the optimizer from removing it.
    let script = "
        function allocate(count, kept) {
            const recent = [];
            for (let i = 0; i < count; i++) recent[i % kept] = { i, list: [i, i, i, i], next() { return i + 1; } };
            return recent[(count - 1) % kept].next();
        }";
    for jit in MODES {
        let observed = Observed::new(surmise::builder().jit(jit).heap_limit(8 << 20));
        observed.eval(script);
        assert_eq!(observed.eval("allocate(1e6, 100)"), "1000000", "{jit:?}");
        let kept = observed.engine.eval("allocate(2e5, 2e5)", "test.js");
        assert!(matches!(kept, Err(Error::OutOfMemory { .. })), "{jit:?}: a fifth of them must not fit at once");
    }
}

#[test]
fn a_long_loop_does_not_keep_what_it_has_moved_on_from() {
    // One stale pointer to an early node would keep all the later ones, which take 80 MB.
    let script = "
        function walk(count) {
            let last = { next: null, i: 0 };
            for (let i = 0; i < count; i++) last = last.next = { next: null, i };
            return last.i;
        }
        walk(2e6)";
    for jit in MODES {
        assert_eq!(Observed::new(surmise::builder().jit(jit).heap_limit(32 << 20)).eval(script), "1999999", "{jit:?}");
    }
}

#[test]
fn weak_references_are_cleared_and_cleanups_run() {
    let script = "
        const cleaned = [];
        const registry = new FinalizationRegistry(n => cleaned.push(n));
        const kept = [], references = [];
        for (let n = 0; n < 200; n++) {
            const target = { n };
            references.push(new WeakRef(target));
            registry.register(target, n, target);
            if (n < 50) kept.push(target);
            else if (n < 100) registry.unregister(target);
        }";
    for jit in MODES {
        let observed = Observed::with_jit(jit);
        let count = |source| observed.eval(source).parse::<u32>().unwrap();
        observed.eval(script);
        observed.engine.collect_garbage().unwrap();
        assert_eq!(count("references.filter(r => r.deref()).length"), 200, "{jit:?}: targets last until the job ends");

        observed.engine.run_jobs().unwrap();
        observed.engine.collect_garbage().unwrap();
        observed.engine.run_jobs().unwrap();
        assert_eq!(count("kept.filter((target, n) => references[n].deref() === target).length"), 50, "{jit:?}");
        // The stack is scanned conservatively, so a stale word may keep a few.
        assert!(count("references.filter(r => !r.deref()).length") >= 140, "{jit:?}");
        assert_eq!(
            observed.eval("cleaned.sort((a, b) => a - b)"),
            observed.eval("[...references.keys()].filter(n => n >= 100 && !references[n].deref())"),
            "{jit:?}"
        );
    }
}
