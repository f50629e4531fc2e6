//! The one word through which running code is asked to stop.

use std::sync::atomic::{AtomicUsize, Ordering};

/// A stack limit that doubles as a request flag.
///
/// Running code compares its stack pointer with this word. Raising it makes every such comparison fail, so one
/// check serves stack depth and every request. Whoever answers calls [`reset`](Self::reset) first, and only then
/// looks at what was asked, so that no request is lost.
#[repr(transparent)]
#[derive(Debug, Default)]
pub struct Interrupt(AtomicUsize);

impl Interrupt {
    const RAISED: usize = usize::MAX;

    /// Not raised, and with no stack limit.
    pub fn new() -> Self {
        Self::default()
    }

    /// May be called from any thread.
    #[inline]
    pub fn raise(&self) {
        // A swap, so that a second raise does not hide what was written before the first.
        self.0.swap(Self::RAISED, Ordering::AcqRel);
    }

    /// Whether somebody wants attention.
    #[inline]
    pub fn is_raised(&self) -> bool {
        self.load() == Self::RAISED
    }

    /// Lowers it. The word then holds `stack_limit`, so one comparison can test both.
    #[inline]
    pub fn reset(&self, stack_limit: usize) {
        // A swap, so that whatever was written before the raise being cleared is visible afterwards.
        self.0.swap(stack_limit, Ordering::AcqRel);
    }

    /// The word: the stack limit, or all ones while it is raised.
    #[inline(always)]
    pub fn load(&self) -> usize {
        self.0.load(Ordering::Relaxed)
    }

    /// The word's address, for generated code.
    #[inline]
    pub fn as_ptr(&self) -> *const usize {
        self.0.as_ptr()
    }
}
