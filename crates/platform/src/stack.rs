//! The bounds of the thread's stack.

/// An address in the current frame. Stacks grow downwards.
#[inline(always)]
pub fn stack_pointer() -> usize {
    let marker = std::mem::MaybeUninit::<u8>::uninit();
    marker.as_ptr() as usize
}

/// The lowest address of this thread's stack. Where the system does not tell, it is 192 KB below the first caller.
#[inline]
pub fn stack_end() -> usize {
    thread_local! {
        static END: usize = ask_system().unwrap_or_else(|| stack_pointer().saturating_sub(192 << 10));
    }
    END.with(|end| *end)
}

#[cfg(any(target_os = "linux", target_os = "android"))]
fn ask_system() -> Option<usize> {
    end_of_first_stack().or_else(ask_thread_library)
}

/// For the stack that the process started with, the C library would read a file, at a tenth of a whole short run.
#[cfg(any(target_os = "linux", target_os = "android"))]
fn end_of_first_stack() -> Option<usize> {
    /// The system keeps at least this much free below that stack.
    const MOST: usize = 64 << 20;
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: these only read facts about the process, and write the limit.
    let name = unsafe {
        (libc::gettid() == libc::getpid() && libc::getrlimit(libc::RLIMIT_STACK, &mut limit) == 0).then_some(())?;
        libc::getauxval(libc::AT_EXECFN) as usize
    };
    // The program's name is the last thing on it.
    let end =
        (name + 2 * libc::PATH_MAX as usize).checked_sub(usize::try_from(limit.rlim_cur).unwrap_or(MOST).min(MOST))?;
    (end..name).contains(&stack_pointer()).then_some(end)
}

#[cfg(any(target_os = "linux", target_os = "android"))]
fn ask_thread_library() -> Option<usize> {
    let mut attributes = std::mem::MaybeUninit::uninit();
    let (mut end, mut size) = (std::ptr::null_mut(), 0);
    // SAFETY: the attributes are read and destroyed only after they were initialized.
    unsafe {
        if libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) != 0 {
            return None;
        }
        let found = libc::pthread_attr_getstack(attributes.as_ptr(), &mut end, &mut size) == 0;
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
        found.then_some(end as usize)
    }
}

#[cfg(target_vendor = "apple")]
fn ask_system() -> Option<usize> {
    // SAFETY: both calls only read the current thread's record.
    unsafe {
        Some(
            libc::pthread_get_stackaddr_np(libc::pthread_self()) as usize
                - libc::pthread_get_stacksize_np(libc::pthread_self()),
        )
    }
}

#[cfg(windows)]
fn ask_system() -> Option<usize> {
    /// The guard pages, and the room that Rust keeps for reporting an overflow.
    const RESERVED: usize = 48 << 10;
    let (mut low, mut high) = (0, 0);
    // SAFETY: it only writes the two words.
    unsafe { windows_sys::Win32::System::Threading::GetCurrentThreadStackLimits(&mut low, &mut high) };
    Some(low + RESERVED)
}

#[cfg(not(any(target_os = "linux", target_os = "android", target_vendor = "apple", windows)))]
fn ask_system() -> Option<usize> {
    None
}

/// Zeroes the stack just below the caller. A conservative scan finds whatever earlier calls left in the gaps of a
/// frame, so this is worth doing before a call that will last long.
#[inline(never)]
pub fn wipe_stack() {
    std::hint::black_box(&mut [0_usize; 448]);
}
