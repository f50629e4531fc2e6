//! Sizes, roots, budgets and the reuse of memory.

mod support;

use std::hint::black_box;
use std::ptr;

use support::{collect, contents, header, new_cell, new_heap};
use surmise_gc::Collection::{Full, Minor};
use surmise_gc::{Age, Bump, CellPtr, Heap, Interrupt, POISON, SizeClass};

const MIB: usize = 1 << 20;

fn address(cell: CellPtr) -> usize {
    cell.addr().get()
}

fn allocate_until_wanted(heap: &mut Heap, bytes: usize) -> Vec<usize> {
    std::iter::from_fn(|| heap.wanted().is_none().then(|| address(new_cell(heap, bytes)))).collect()
}

#[test]
fn sizes_round_up_by_little() {
    for bytes in 0..40_000_usize {
        let rounded = Heap::rounded_size(bytes);
        assert!(rounded >= bytes && rounded.is_multiple_of(8) && Heap::rounded_size(rounded) == rounded);
        if bytes <= 128 {
            assert_eq!(rounded, bytes.next_multiple_of(8).max(16));
        } else {
            assert!(rounded <= (bytes * 3 / 2).next_multiple_of(8));
        }
    }
}

#[test]
fn generated_code_can_bump_in_place() {
    const CLASS: SizeClass = SizeClass::of(40).unwrap();
    let (mut heap, _) = new_heap();
    let first = address(heap.allocate(40));
    // SAFETY: the offset is that of a `Bump` inside the heap.
    let bump = unsafe { &mut *(&raw mut heap).byte_add(CLASS.bump_offset()).cast::<Bump>() };
    assert_eq!(bump.cursor, first + 40);
    bump.cursor += CLASS.bytes();
    assert!(bump.cursor <= bump.limit);
    assert_eq!(address(heap.allocate(40)), first + 80);
}

#[test]
fn a_pointer_keeps_the_cell_before_it_only_if_that_is_walked() {
    let choices: [fn(u8) -> bool; 2] = [|_| true, |_| false];
    for is_walked in choices {
        let mut heap = new_heap().0.with_walked_kinds(is_walked);
        let (before, held) = (new_cell(&mut heap, 32), new_cell(&mut heap, 32));
        assert_eq!(address(before) + 32, address(held));
        // SAFETY: the range is a local array, and the cells have no children.
        unsafe {
            let mut tracer = heap.begin(Full, ptr::null(), &[[address(held)].as_ptr_range()]);
            while tracer.pop().is_some() {}
            assert_eq!((tracer.is_marked(held), tracer.is_marked(before)), (true, is_walked(1)));
            heap.finish(tracer);
        }
    }
}

#[test]
fn the_stack_and_registers_are_roots() {
    #[inline(never)]
    fn hold_across_collection(heap: &mut Heap, stack_base: *const u8) {
        let (a, b, c) = (new_cell(heap, 16), new_cell(heap, 50_000), new_cell(heap, 3 * MIB));
        let inside = black_box(address(new_cell(heap, 256)) + 100);
        // SAFETY: the base is in the calling frame, and the cells have no children.
        unsafe {
            let mut tracer = heap.begin(Full, stack_base, &[]);
            while tracer.pop().is_some() {}
            let d = CellPtr::new(ptr::with_exposed_provenance_mut(inside - 100)).unwrap();
            assert!(tracer.is_marked(a) && tracer.is_marked(b) && tracer.is_marked(c) && tracer.is_marked(d));
            heap.finish(tracer);
        }
    }
    let base = 0_u8;
    hold_across_collection(&mut new_heap().0, black_box(&raw const base));
}

#[test]
fn words_that_are_not_cells_keep_nothing() {
    let (mut heap, _) = new_heap();
    let kindless = address(heap.allocate(32));
    let mut words = vec![0, 1, 8, usize::MAX, usize::MAX - 7, address(heap.allocate(3 * MIB))];
    words.extend((kindless - 3 * MIB..kindless + 3 * MIB).step_by(24));
    collect(&mut heap, Minor, &words, |tracer| assert_eq!(tracer.pop(), None));
    assert_eq!(heap.stats().live_bytes, 0);
}

#[test]
fn a_dead_cell_stays_dead_while_its_block_is_reused() {
    let (mut heap, _) = new_heap();
    let cells: Vec<_> = (0..1000).map(|_| address(new_cell(&mut heap, 32))).collect();
    collect(&mut heap, Minor, &[cells[2] + 8], |_| {});
    assert_eq!(address(new_cell(&mut heap, 32)), cells[0]);
    for kind in [Minor, Full] {
        collect(&mut heap, kind, &cells[3..], |_| {});
        assert_eq!(heap.stats().live_bytes, 32);
    }
}

#[test]
fn a_leaf_is_marked_but_not_queued() {
    let (mut heap, _) = new_heap();
    let leaf = new_cell(&mut heap, 24);
    collect(&mut heap, Minor, &[], |tracer| {
        // SAFETY: the cell is new.
        unsafe { tracer.mark_leaf(leaf) };
        assert_eq!(tracer.pop(), None);
    });
    assert_eq!((header(leaf).age.get(), heap.stats().live_bytes), (Age::Old, 24));
}

#[test]
fn garbage_of_any_size_does_not_grow_the_heap() {
    for bytes in [16, 200, 9000, 20_000, 700_000, 3 * MIB] {
        let (mut heap, interrupt) = new_heap();
        assert_eq!(heap.stats().mapped_bytes, 0);
        for _ in 0..10 {
            allocate_until_wanted(&mut heap, bytes);
            assert!(interrupt.is_raised() && heap.stats().mapped_bytes <= 8 * MIB);
            assert_eq!(heap.wanted(), Some(Minor));
            interrupt.reset(0);
            collect(&mut heap, Minor, &[], |_| {});
        }
        assert_eq!((heap.stats().minor_collections, heap.stats().live_bytes), (10, 0));
    }
}

#[test]
fn survival_grows_the_nursery_then_asks_for_a_full_collection_that_gives_memory_back() {
    let (mut heap, _) = new_heap();
    for (nursery, kind) in [(4, Minor), (8, Minor), (16, Minor), (32, Full)] {
        let cells = allocate_until_wanted(&mut heap, 4096);
        assert_eq!((cells.len() * 4096, heap.wanted()), (nursery * MIB, Some(kind)));
        collect(&mut heap, Minor, &cells, |_| {});
    }
    assert!(heap.stats().mapped_bytes >= 60 * MIB);
    for _ in 0..3 {
        allocate_until_wanted(&mut heap, 4096);
        collect(&mut heap, Minor, &[], |_| {});
    }
    collect(&mut heap, Full, &[], |_| {});
    assert!(heap.stats().mapped_bytes <= 24 * MIB);
}

#[test]
fn giving_memory_back_spares_scattered_survivors() {
    let (mut heap, _) = new_heap();
    let cells: Vec<_> = (0..8000).map(|_| new_cell(&mut heap, 8192)).collect();
    let kept: Vec<_> = cells.into_iter().step_by(37).collect();
    kept.iter().for_each(|&cell| contents(cell, 8192).fill(7));
    collect(&mut heap, Full, &kept.iter().map(|&cell| address(cell) + 8).collect::<Vec<_>>(), |_| {});
    (0..8000).for_each(|_| contents(heap.allocate(8192), 8192).fill(9));
    assert!(kept.iter().all(|&cell| *contents(cell, 8192) == [7; 8184]));
}

#[test]
fn crossing_the_limit_asks_for_a_full_collection() {
    let (mut heap, interrupt) = new_heap();
    assert!(!heap.has_room(usize::MAX) && !heap.has_room(5000 * MIB));
    heap.set_limit(MIB);
    assert!(heap.has_room(MIB) && !heap.has_room(MIB + 1) && !interrupt.is_raised());
    let cells = allocate_until_wanted(&mut heap, 4096);
    assert!(heap.over_limit() && interrupt.is_raised());
    assert_eq!(heap.wanted(), Some(Full));
    collect(&mut heap, Full, &cells, |_| {});
    assert!(heap.over_limit());
    collect(&mut heap, Full, &[], |_| {});
    assert!(!heap.over_limit() && heap.wanted().is_none());
}

#[test]
fn external_memory_is_recounted() {
    let (mut heap, interrupt) = new_heap();
    heap.charge(5 * MIB);
    assert!(interrupt.is_raised());
    for (kind, total) in [(Minor, 100), (Minor, 200), (Full, 100)] {
        collect(&mut heap, kind, &[], |tracer| tracer.retain(100));
        assert_eq!(heap.stats().external_bytes, total);
    }
}

#[test]
fn external_growth_of_old_cells_ends_in_a_full_collection() {
    let (mut heap, _) = new_heap();
    for kind in [Minor, Minor, Minor, Full] {
        heap.charge(4 * MIB);
        assert_eq!(heap.wanted(), Some(kind));
        collect(&mut heap, kind, &[], |_| {});
    }
}

#[test]
fn too_many_remembered_slots_ask_for_a_collection() {
    let (mut heap, interrupt) = new_heap();
    let slots = vec![0_usize; 1 << 20];
    for slot in &slots {
        assert!(!interrupt.is_raised());
        // SAFETY: `slots` outlives the collection.
        unsafe { heap.remember_slot(slot) };
    }
    assert!(interrupt.is_raised() && heap.wanted() == Some(Minor));
    collect(&mut heap, Minor, &[], |tracer| assert_eq!(tracer.take_slots().len(), slots.len()));
}

#[test]
fn stress_collects_often_and_poisons() {
    let (mut heap, _) = new_heap();
    heap.set_stress(true);
    for kind in [Minor, Minor, Minor, Full] {
        let dead = new_cell(&mut heap, 64);
        assert!(allocate_until_wanted(&mut heap, 64).len() < 200);
        assert_eq!(heap.wanted(), Some(kind));
        collect(&mut heap, kind, &[], |_| {});
        assert_eq!(*contents(dead, 64), [POISON; 56]);
    }
}

#[test]
fn an_interrupt_is_raised_from_another_thread() {
    let interrupt = Interrupt::new();
    interrupt.reset(0x1000);
    assert_eq!((interrupt.is_raised(), interrupt.load()), (false, 0x1000));
    std::thread::scope(|scope| drop(scope.spawn(|| interrupt.raise())));
    assert_eq!((interrupt.is_raised(), interrupt.load()), (true, usize::MAX));
}

#[test]
fn a_suspended_collection_still_tells_the_unreached_from_the_dead() {
    let (mut heap, _) = new_heap();
    let [first, _, dead, _, late, _, unreached] = [(); 7].map(|()| address(new_cell(&mut heap, 24)) + 8);
    collect(&mut heap, Full, &[first, late, unreached], |_| {});
    // SAFETY: the cells have no children, and only those that are marked are used again.
    unsafe {
        let mut tracer = heap.begin(Full, ptr::null(), &[[first].as_ptr_range()]);
        heap.suspend();
        let [young, _] = [(); 2].map(|()| address(new_cell(&mut heap, 24)) + 8);
        assert!(![first, late, unreached].contains(&young));
        heap.resume(&mut tracer);
        heap.scan_roots(&mut tracer, ptr::null(), &[[dead, late, young].as_ptr_range()]);
        let mut marked = Vec::from_iter(std::iter::from_fn(|| tracer.pop()).map(|cell| address(cell) + 8));
        marked.sort_unstable();
        assert_eq!(marked, [first, late, young]);
        heap.finish(tracer);
    }
    assert_eq!(heap.stats().live_bytes, 3 * 24);
}

#[test]
fn cells_stay_intact_until_their_finalizers_have_run() {
    thread_local!(static FINALIZED: std::cell::Cell<u32> = const { std::cell::Cell::new(0) });
    let (mut heap, _) = new_heap();
    // SAFETY: nothing is marked, and no cell is used after it has died but by its finalizer.
    unsafe {
        for number in 0..5000 {
            let cell = new_cell(&mut heap, 32);
            header(cell).word.set(number);
            heap.on_death(cell, |cell| assert_eq!(header(cell).word.get(), FINALIZED.replace(FINALIZED.get() + 1)));
        }
        let tracer = heap.begin(Minor, ptr::null(), &[]);
        heap.finish_unless(tracer, &|| true);
    }
    assert!(!heap.tidy(&|| true) && FINALIZED.get() < 1000);
    (0..5000).for_each(|_| _ = new_cell(&mut heap, 32));
    assert!(heap.tidy(&|| false));
    assert_eq!(FINALIZED.get(), 5000);
}

#[test]
fn moving_contents_keeps_every_byte() {
    const BYTES: usize = 40 * MIB;
    let (mut heap, _) = new_heap();
    let mut cell = new_cell(&mut heap, BYTES);
    let samples = || (0..BYTES - 8).step_by(4093);
    samples().for_each(|at| contents(cell, BYTES)[at] = at as u8);
    for _ in 0..2 {
        let next = new_cell(&mut heap, BYTES);
        // SAFETY: both cells are that large.
        unsafe { surmise_gc::move_contents(cell.add(1).cast().as_ptr(), next.add(1).cast().as_ptr(), BYTES - 8) };
        cell = next;
    }
    assert!(samples().all(|at| contents(cell, BYTES)[at] == at as u8));
}
