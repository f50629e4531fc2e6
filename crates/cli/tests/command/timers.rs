//! Timers under the command's limits and its rule for rejections.

use crate::run;

#[test]
fn the_command_waits_for_timers() {
    run(&["-e", "setTimeout(console.log, 20, 'late'); console.log('early')"]).prints("early\nlate\n");
    run(&["-e", "console.log(await new Promise(done => setTimeout(done, 5, 1)))"]).prints("1\n");
    run(&["-e", "clearTimeout(setTimeout(console.log, 1e9))"]).prints("");
}

#[test]
fn a_failure_ends_the_run_though_timers_are_pending() {
    run(&["-e", "setInterval(() => { throw new Error('tick') })"]).fails(1, "Error: tick");
    run(&["-e", "setInterval(() => {}); setTimeout(async () => { throw new Error('lost') })"]).fails(1, "Error: lost");
    run(&["-e", "const p = Promise.reject('late'); setTimeout(() => p.catch(() => {}))"]).fails(1, "late");
}

#[test]
fn timers_stay_within_the_limits() {
    for code in ["setTimeout(() => {}, 1e9)", "setInterval(() => {})", "await new Promise(f => setTimeout(f, 1e9))"] {
        run(&["--timeout=100ms", "-e", code]).fails(3, "Timed out");
    }
    run(&["--max-heap=2MB", "-e", "for (;;) setTimeout(Math.abs, 1e9)"]).fails(3, "Out of memory");
    run(&["--max-heap=2MB", "-e", "for (;;) queueMicrotask(Math.abs)"]).fails(3, "Out of memory");
}
