//! The host's memory.

use std::alloc::{self, Layout};
use std::ptr::NonNull;

use rayon::prelude::*;

use super::caches::{self, PastCaches};
use crate::Span;

/// Views start on a cache line, so that no vector access straddles two.
pub(super) const LINE: usize = 64;
/// Those of a page or more start on one. Otherwise a load from one view could seem to depend on a recent store to another
/// with the same low bits in its address, and wait for it.
const PAGE: usize = 4096;
/// Transfers are shared among threads in pieces of about this size.
const PIECE_BYTES: usize = 1 << 20;

/// A block of bytes.
pub struct HostMemory {
    block: NonNull<u8>,
    layout: Layout,
    /// What the bytes are aligned to, and what the block is longer by.
    alignment: usize,
}

// SAFETY: the block is owned, and is reached only through raw pointers whose users keep to Rust's rules themselves.
unsafe impl Send for HostMemory {}
// SAFETY: as above.
unsafe impl Sync for HostMemory {}

impl HostMemory {
    pub fn zeroed(size: usize) -> Option<Self> {
        // Asking for the alignment would make the allocator write the zeros instead of taking fresh pages.
        let alignment = if size < PAGE { LINE } else { PAGE };
        let layout = Layout::from_size_align(size.checked_add(alignment)?, 1).ok()?;
        // SAFETY: the size is not zero.
        let block =
            NonNull::new(unsafe { if size > LINE { alloc::alloc_zeroed(layout) } else { alloc::alloc(layout) } })?;
        if size <= LINE {
            // glibc's `calloc` goes past the cache that makes a result's allocation cheap.
            // SAFETY: the block has this size.
            unsafe { std::hint::black_box(block).write_bytes(0, layout.size()) };
        }
        prefer_huge_pages(block.as_ptr(), size);
        Some(Self { block, layout, alignment })
    }

    pub fn size(&self) -> usize {
        self.layout.size() - self.alignment
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        // SAFETY: the block owns so many initialised bytes from there on.
        unsafe { std::slice::from_raw_parts_mut(self.start().as_ptr(), self.size()) }
    }

    pub fn start(&self) -> NonNull<u8> {
        // SAFETY: the block is longer than was asked for by the alignment.
        unsafe { self.block.add(self.block.addr().get().wrapping_neg() & (self.alignment - 1)) }
    }
}

/// Asks for huge pages for a large block, which make first touches cheaper and long strides miss the TLB less. A refusal
/// changes nothing.
pub fn prefer_huge_pages(_start: *mut u8, _size: usize) {
    #[cfg(all(target_os = "linux", not(miri)))]
    {
        const HUGE_PAGE: usize = 2 << 20;
        if _size >= 2 * HUGE_PAGE {
            let skipped = _start.addr().wrapping_neg() % HUGE_PAGE;
            let (start, len) = (_start.with_addr(_start.addr() + skipped), (_size - skipped) / HUGE_PAGE * HUGE_PAGE);
            // SAFETY: this advice changes neither the contents of memory nor what may be done with it.
            unsafe { libc::madvise(start.cast(), len, libc::MADV_HUGEPAGE) };
        }
    }
}

impl Drop for HostMemory {
    fn drop(&mut self) {
        // SAFETY: the block was allocated with this layout.
        unsafe { alloc::dealloc(self.block.as_ptr(), self.layout) }
    }
}

fn address(span: &Span) -> NonNull<[u8]> {
    assert!(
        span.bytes.start <= span.bytes.end && span.bytes.end <= span.allocation.size,
        "the span is in its allocation"
    );
    assert!(span.lattice.is_none(), "the span has no gaps");
    NonNull::slice_from_raw_parts(span.host_start().expect("the span is in the host's memory"), span.bytes.len())
}

/// # Safety
/// Nothing may write the bytes while the slice lives.
pub unsafe fn bytes<'a>(span: &Span<'a>) -> &'a [u8] {
    // SAFETY: the bytes are initialised and live for `'a`, and the caller keeps writers away.
    unsafe { address(span).as_ref() }
}

/// # Safety
/// Nothing else may use the bytes while the slice lives.
pub unsafe fn bytes_mut<'a>(span: &Span<'a>) -> &'a mut [u8] {
    // SAFETY: the bytes are initialised and live for `'a`, and the caller has them to itself.
    unsafe { address(span).as_mut() }
}

/// Has `fill` write each piece of `bytes`, which is whole elements, given its offset.
pub fn fill_pieces(bytes: &mut [u8], element_size: usize, fill: &(dyn Fn(usize, &mut [u8]) + Sync)) {
    let piece = PIECE_BYTES.next_multiple_of(element_size.max(1));
    if !super::HAS_THREADS || bytes.len() <= piece {
        return fill(0, bytes);
    }
    bytes.par_chunks_mut(piece).enumerate().for_each(|(position, bytes)| fill(position * piece, bytes));
}

/// Copies between slices of one length.
pub fn copy(source: &[u8], target: &mut [u8]) {
    let is_large = caches::are_exceeded(target.len());
    fill_pieces(target, 1, &|offset, piece| {
        let source = &source[offset..][..piece.len()];
        if is_large {
            // SAFETY: the slices have one length and do not overlap, and the stores are ordered before this ends.
            unsafe { PastCaches.copy(source.as_ptr(), piece.as_mut_ptr(), piece.len()) }
        } else {
            piece.copy_from_slice(source);
        }
    });
}
