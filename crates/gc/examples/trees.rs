//! Builds many short-lived binary trees beside a long-lived one. The only roots are local variables.

use std::hint::black_box;
use std::ptr::NonNull;
use std::sync::Arc;

use surmise_gc::{Header, Heap, Interrupt};

const NODE_KIND: u8 = 1;

#[repr(C)]
struct Node {
    header: Header,
    children: [Option<NonNull<Node>>; 2],
}

struct Runtime {
    heap: Heap,
    interrupt: Arc<Interrupt>,
    stack_base: *const u8,
}

impl Runtime {
    #[cold]
    fn collect(&mut self) {
        self.interrupt.reset(0);
        let Some(kind) = self.heap.wanted() else { return };
        // SAFETY: `stack_base` is in `main`'s frame, every cell is a `Node`, and every child gets marked.
        unsafe {
            let mut tracer = self.heap.begin(kind, self.stack_base, &[]);
            while let Some(cell) = tracer.pop() {
                for child in cell.cast::<Node>().as_ref().children.into_iter().flatten() {
                    tracer.mark(child.cast());
                }
            }
            self.heap.finish(tracer);
        }
    }

    fn tree(&mut self, depth: u32) -> NonNull<Node> {
        if self.interrupt.is_raised() {
            self.collect();
        }
        let children = if depth == 0 { [None; 2] } else { [Some(self.tree(depth - 1)), Some(self.tree(depth - 1))] };
        let mut node = self.heap.allocate(size_of::<Node>()).cast::<Node>();
        // SAFETY: the cell has a `Node`'s size, and zeroes are a valid `Node`. It is young, so needs no barrier.
        let fields = unsafe { node.as_mut() };
        fields.header.kind.set(NODE_KIND);
        fields.children = children;
        node
    }
}

fn count(node: NonNull<Node>) -> usize {
    // SAFETY: the caller held the node on its stack, which kept it and its children alive.
    1 + unsafe { node.as_ref() }.children.into_iter().flatten().map(count).sum::<usize>()
}

/// Not inlined, so that its locals lie below the stack base.
#[inline(never)]
fn run(runtime: &mut Runtime) {
    let long_lived = runtime.tree(16);
    for depth in [6, 10, 14] {
        let nodes: usize = (0..1 << (19 - depth)).map(|_| count(runtime.tree(depth))).sum();
        println!("{nodes} nodes in trees of depth {depth}");
    }
    println!("{} nodes in the long-lived tree", count(long_lived));
    assert_eq!(count(long_lived), (2 << 16) - 1);
}

fn main() {
    let base = 0_u8;
    let interrupt = Arc::new(Interrupt::new());
    let mut runtime = Runtime { heap: Heap::new(interrupt.clone()), interrupt, stack_base: black_box(&raw const base) };
    run(&mut runtime);
    println!("{:#?}", runtime.heap.stats());
    // 75 MB of nodes have been made.
    assert!(runtime.heap.stats().mapped_bytes < 50 << 20);
}
