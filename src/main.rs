//! The `asfermi` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    asfermi::cli::main(std::env::args_os()).into()
}

/// Faulting large files in by small pages takes a fifth as long as assembling them.
#[cfg(target_os = "linux")]
mod huge_pages {
    use std::alloc::{GlobalAlloc, Layout, System};

    use rustix::mm::{Advice, madvise};

    const HUGE_PAGE: usize = 2 << 20;

    struct Allocator;

    #[global_allocator]
    static ALLOCATOR: Allocator = Allocator;

    // SAFETY: every call goes to the system's allocator, and the advice changes no byte of a block.
    unsafe impl GlobalAlloc for Allocator {
        unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
            // SAFETY: the caller's promise, and the range that is advised lies inside the block.
            unsafe {
                let block = System.alloc(layout);
                if layout.size() >= 2 * HUGE_PAGE && !block.is_null() {
                    let skipped = block.addr().next_multiple_of(HUGE_PAGE) - block.addr();
                    let _ = madvise(block.add(skipped).cast(), layout.size() - skipped, Advice::LinuxHugepage);
                }
                block
            }
        }

        unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
            // SAFETY: the caller's promise.
            unsafe { System.alloc_zeroed(layout) }
        }

        unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
            // SAFETY: the caller's promise.
            unsafe { System.realloc(block, layout, size) }
        }

        unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
            // SAFETY: the caller's promise.
            unsafe { System.dealloc(block, layout) }
        }
    }
}
