//! The first step of a conservative collector: which of these blocks does the thread still point at?

use std::hint::black_box;

use surmise_platform::{Mapping, Pages, stack_pointer, with_native_roots};

const BLOCK: usize = 64 << 10;
const BLOCKS: usize = 16;

#[inline(never)]
fn reached_blocks(heap: &Mapping, stack_base: usize) -> [bool; BLOCKS] {
    let mut reached = [false; BLOCKS];
    with_native_roots(std::ptr::with_exposed_provenance(stack_base), &mut |words| {
        for address in (words.start.addr()..words.end.addr()).step_by(size_of::<usize>()) {
            // SAFETY: the range is the saved registers, or the stack below a frame of `main`.
            let word = unsafe { words.start.with_addr(address).read_volatile() };
            if let Some(block) = reached.get_mut(word.wrapping_sub(heap.base()) / BLOCK) {
                *block = true;
            }
        }
    });
    reached
}

#[inline(never)]
fn work(heap: &Mapping, stack_base: usize) -> [bool; BLOCKS] {
    let inside_block_five = black_box(heap.base() + 5 * BLOCK + 24);
    let reached = reached_blocks(heap, stack_base);
    black_box(inside_block_five);
    reached
}

fn main() {
    let heap = Mapping::new(BLOCKS * BLOCK, BLOCK, Pages::Small);
    assert_eq!(heap.base() % BLOCK, 0);
    let reached = work(&heap, stack_pointer() & !(size_of::<usize>() - 1));
    println!("reached blocks: {:?}", (0..BLOCKS).filter(|&block| reached[block]).collect::<Vec<_>>());
    assert!(reached[5] && !reached[9]);
}
