//! Finding every word that the running thread may still use.

use std::ops::Range;

/// Calls `scan` with the callee-saved registers, then with the stack from this frame up to `stack_base`.
///
/// A register that this function uses itself has been pushed by its prologue, so one of the two holds it. The second
/// range is readable if `stack_base` is an address in a calling frame.
#[inline(never)]
pub fn with_native_roots(stack_base: *const u8, scan: &mut dyn FnMut(Range<*const usize>)) {
    let mut registers = Registers([0; _]);
    let stack_top = save(&mut registers);
    scan(registers.0.as_ptr_range());
    scan(stack_top..stack_base.cast());
    // Keeps the call above from becoming a tail call, which would pop the frame being scanned.
    std::hint::black_box(&registers);
}

#[repr(C, align(16))]
struct Registers([usize; WORDS]);

cfg_select! {
    target_arch = "x86_64" => {
        const WORDS: usize = 6;

        /// Returns the stack pointer.
        #[inline(always)]
        fn save(registers: &mut Registers) -> *const usize {
            let stack_top;
            // SAFETY: writes only inside `registers`. The clobber makes the prologue push the extra registers that
            // Windows preserves.
            unsafe {
                std::arch::asm!(
                    "mov [rax], rbx",
                    "mov [rax + 8], rbp",
                    "mov [rax + 16], r12",
                    "mov [rax + 24], r13",
                    "mov [rax + 32], r14",
                    "mov [rax + 40], r15",
                    "mov rax, rsp",
                    inout("rax") registers.0.as_mut_ptr() => stack_top,
                    clobber_abi("sysv64"),
                );
            }
            stack_top
        }
    }
    target_arch = "aarch64" => {
        const WORDS: usize = 20;

        /// Returns the stack pointer.
        #[inline(always)]
        fn save(registers: &mut Registers) -> *const usize {
            let stack_top;
            // SAFETY: writes only inside `registers`.
            unsafe {
                std::arch::asm!(
                    "stp x19, x20, [x0]",
                    "stp x21, x22, [x0, #16]",
                    "stp x23, x24, [x0, #32]",
                    "stp x25, x26, [x0, #48]",
                    "stp x27, x28, [x0, #64]",
                    "stp x29, x30, [x0, #80]",
                    "stp d8, d9, [x0, #96]",
                    "stp d10, d11, [x0, #112]",
                    "stp d12, d13, [x0, #128]",
                    "stp d14, d15, [x0, #144]",
                    "mov x0, sp",
                    inout("x0") registers.0.as_mut_ptr() => stack_top,
                );
            }
            stack_top
        }
    }
    unix => {
        /// More than any C library's `jmp_buf`.
        const WORDS: usize = 256;

        /// The C library knows which registers the processor preserves. Returns an address below the caller's frame.
        #[inline(always)]
        fn save(registers: &mut Registers) -> *const usize {
            unsafe extern "C" {
                fn _setjmp(buffer: *mut Registers) -> std::ffi::c_int;
            }
            // SAFETY: the buffer is large enough, and nothing jumps back to it, so the call returns only once.
            unsafe { _setjmp(registers) };
            #[inline(never)]
            fn below() -> usize {
                std::hint::black_box(crate::stack_pointer())
            }
            std::ptr::with_exposed_provenance(below() & !(size_of::<usize>() - 1))
        }
    }
    _ => {
        compile_error!("the collector cannot scan this target's registers: it needs x86-64, AArch64 or a Unix");
    }
}
