//! Dropped engines give back their memory and threads. This is a process of its own so that nothing else allocates.
#![cfg(target_os = "linux")]

use std::time::Duration;

use surmise::Jit;

/// A number from the kernel's record of this process; sizes are in kilobytes.
fn status(field: &str) -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix(field)).unwrap();
    line.split_whitespace().next().unwrap().parse().unwrap()
}

fn use_engines(count: usize) {
    for index in 0..count {
        let jit = if index % 20 == 0 { Jit::Eager } else { Jit::On };
        let engine = surmise::builder().jit(jit).timeout(Duration::from_secs(3600)).build();
        let script =
            "const f = x => x + 1; for (let i = 0; i < 9; i++) f(i); /a+/.test(new Uint8Array(1e5).fill(1).length)";
        engine.eval(script, "test.js").unwrap();
    }
}

/// `SURMISE_ENGINES` sets their number.
#[test]
fn dropped_engines_leave_nothing_behind() {
    let threads = status("Threads:");
    let engine = surmise::builder().jit(Jit::Off).build();
    engine.eval("1", "test.js").unwrap();
    assert_eq!(status("Threads:"), threads, "without a deadline there is no thread");

    use_engines(200);
    let before = status("VmRSS:");
    use_engines(std::env::var("SURMISE_ENGINES").map_or(1000, |count| count.parse().unwrap()));
    let after = status("VmRSS:");
    println!("resident: {before} KB, then {after} KB");
    assert!(after < before + 4096, "{before} KB, then {after} KB");
    while status("Threads:") > threads {
        std::thread::yield_now();
    }
}
