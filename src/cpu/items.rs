//! The buffer between a kernel and a reducer.

use std::mem::MaybeUninit;
use std::ops::Deref;

/// A block of the widest scalars fits in so many bytes.
const INLINE_BYTES: usize = 8 << 10;

/// It starts on a cache line, so that no vector access straddles two.
#[repr(C, align(64))]
struct Lines(MaybeUninit<[u8; INLINE_BYTES]>);

/// The items of one stretch. A short one needs no allocation.
pub struct Items<T> {
    inline: Lines,
    spilt: Vec<T>,
    len: usize,
}

impl<T: Copy> Items<T> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { inline: Lines(MaybeUninit::uninit()), spilt: Vec::new(), len: 0 }
    }

    /// Whether `len` items need no allocation.
    pub fn fits(len: usize) -> bool {
        align_of::<T>() <= align_of::<Lines>() && len <= INLINE_BYTES / size_of::<T>().max(1)
    }

    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// Adds `len` items. If there are some already, all must [fit](Self::fits).
    ///
    /// # Safety
    /// `write` must initialise all that it is given, unless it panics.
    #[inline]
    pub unsafe fn append(&mut self, len: usize, write: impl FnOnce(&mut [MaybeUninit<T>])) {
        write(if Self::fits(self.len + len) {
            // SAFETY: the lines have the size and the alignment.
            unsafe {
                std::slice::from_raw_parts_mut(self.inline.0.as_mut_ptr().cast::<MaybeUninit<T>>().add(self.len), len)
            }
        } else {
            assert_eq!(self.len, 0, "items that spill come all at once");
            self.spilt.reserve(len);
            &mut self.spilt.spare_capacity_mut()[..len]
        });
        self.len += len;
    }

    /// Adds copies of `source`.
    pub fn extend_from_slice(&mut self, source: &[T]) {
        // SAFETY: the copy covers all of the room.
        unsafe { self.append(source.len(), |room| _ = room.write_copy_of_slice(source)) }
    }
}

impl<T: Copy> Deref for Items<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        let start = if Self::fits(self.len) { self.inline.0.as_ptr().cast() } else { self.spilt.as_ptr() };
        // SAFETY: `append` has written so many items there.
        unsafe { std::slice::from_raw_parts(start, self.len) }
    }
}
