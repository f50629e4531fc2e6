//! The keys and shapes of the structs that an engine has been given.
//!
//! Field names are `&'static str`s, so their addresses identify them. They form a tree, in which a path is the fields
//! of one struct in order; a field is found by comparing an address, and the last one knows the object's shape.

use std::collections::HashMap;

use surmise_runtime::{Attributes, Gc, InlineSlots, Key, Object, OwnProperty, ShapeId, Standard};
use surmise_runtime::{Trace, Value as Raw, Visitor, Vm};

/// Optional fields make many paths. Beyond this many nodes, the tree starts afresh with the next value.
const MOST_NODES: usize = 1 << 14;

/// The fields that a struct has had so far.
#[derive(Clone, Copy)]
pub(super) struct Path(u32);

struct Node {
    name: &'static str,
    /// `Key::NONE` at the start of a path.
    key: Key,
    parent: Option<Path>,
    first_child: Option<Path>,
    sibling: Option<Path>,
    /// `ShapeId::NONE` until a struct ends here.
    shape: ShapeId,
}

#[derive(Default)]
pub(super) struct Records {
    nodes: Vec<Node>,
    /// By the address of the struct's name.
    starts: HashMap<usize, Path, foldhash::fast::FixedState>,
}

impl Trace for Records {
    fn trace(&self, visitor: &mut Visitor) {
        for node in &self.nodes {
            node.key.trace(visitor);
            if node.shape != ShapeId::NONE {
                visitor.mark_shape(node.shape);
            }
        }
    }
}

/// The tree of an engine. Each method borrows it briefly, as a collection in between reads it.
#[derive(Clone, Copy)]
pub(super) struct Tree(std::ptr::NonNull<Records>);

impl Tree {
    /// # Safety
    /// The tree must be used only with this machine, and no other `Tree` of it while this one is.
    pub unsafe fn of(vm: &mut Vm) -> Tree {
        let records = vm.state::<Records>();
        if records.nodes.len() > MOST_NODES {
            *records = Records::default();
        }
        Tree(records.into())
    }

    #[inline(always)]
    fn records(&mut self) -> &mut Records {
        // SAFETY: a machine's states never move, and no collection runs during the borrow.
        unsafe { self.0.as_mut() }
    }

    #[inline(always)]
    fn node(&mut self, path: Path) -> &mut Node {
        &mut self.records().nodes[path.0 as usize]
    }

    #[inline]
    pub fn start(mut self, name: &'static str) -> Path {
        let Records { nodes, starts } = self.records();
        *starts.entry(name.as_ptr().addr()).or_insert_with(|| {
            let shape = ShapeId::NONE;
            nodes.push(Node { name, key: Key::NONE, parent: None, first_child: None, sibling: None, shape });
            Path(nodes.len() as u32 - 1)
        })
    }

    #[inline(always)]
    pub fn then(mut self, vm: &mut Vm, path: Path, name: &'static str) -> Path {
        let mut next = self.node(path).first_child;
        while let Some(child) = next {
            let node = self.node(child);
            if std::ptr::eq(node.name, name) {
                return child;
            }
            next = node.sibling;
        }
        self.grow(vm, path, name)
    }

    #[cold]
    fn grow(mut self, vm: &mut Vm, path: Path, name: &'static str) -> Path {
        let (key, child) = (vm.key(name), Path(self.records().nodes.len() as u32));
        let sibling = self.node(path).first_child.replace(child);
        let node = Node { name, key, parent: Some(path), first_child: None, sibling, shape: ShapeId::NONE };
        self.records().nodes.push(node);
        child
    }

    /// An object with a value for each field of the path.
    #[inline(always)]
    pub fn build(mut self, vm: &mut Vm, path: Path, values: &[Raw]) -> Gc<Object> {
        let shape = self.node(path).shape;
        if shape == ShapeId::NONE {
            return self.build_first(vm, path, values);
        }
        vm.shape(shape).admit_all(values);
        vm.new_object_of_shape(shape, values)
    }

    #[cold]
    fn build_first(mut self, vm: &mut Vm, path: Path, values: &[Raw]) -> Gc<Object> {
        let paths: Vec<Path> = std::iter::successors(Some(path), |&path| self.node(path).parent).collect();
        let keys: Vec<Key> = paths.iter().rev().skip(1).map(|&path| self.node(path).key).collect();
        let is_plain = |(index, key): (usize, &Key)| key.as_index().is_none() && !keys[..index].contains(key);
        if keys.len() <= InlineSlots::MAX.into() && keys.iter().enumerate().all(is_plain) {
            let prototype = vm.standard(Standard::ObjectPrototype);
            let shape = vm.literal_shape(prototype, &keys, values);
            self.node(path).shape = shape;
            return vm.new_object_of_shape(shape, values);
        }
        let object = vm.new_object();
        for (&key, &value) in keys.iter().zip(values) {
            vm.put_own(object, key, OwnProperty::data(value, Attributes::DEFAULT));
        }
        object
    }
}
