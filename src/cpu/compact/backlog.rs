//! Writes packed chunks to the target, once it is known where they go.

use std::collections::VecDeque;
use std::ops::Range;
use std::ptr::NonNull;
use std::sync::OnceLock;

use granum_runtime::cpu::{Team, prefetch_bytes};

use crate::{Element, View};

/// How many items ahead the target is prefetched.
const LEAD: usize = 1024;

/// The memory of a view that receives items.
pub struct Target {
    start: *mut u8,
    len: usize,
    /// Bytes in an element, and from one to the next.
    pub size: usize,
    step: usize,
}

// SAFETY: threads write to parts of it that do not overlap.
unsafe impl Sync for Target {}

impl Target {
    pub fn of<T: Element>(view: &View<T>) -> Self {
        let (start, size) = (view.span().host_start().map_or(std::ptr::null_mut(), NonNull::as_ptr), T::LAYOUT.size);
        Self { start, len: view.len(), size, step: view.strides()[0] * size }
    }

    /// Starts fetching `count` elements from `position` on, if they are side by side.
    fn fetch(&self, position: usize, count: usize) {
        if self.step == self.size && position < self.len {
            prefetch_bytes(self.start.addr() + position * self.size, count * self.size);
        }
    }

    /// Writes as many of the `count` `items` as fit, from `position` on.
    ///
    /// # Safety
    /// The view must be alive and the CPU's, and nothing else may be using those elements.
    unsafe fn write(&self, position: usize, items: &[u8], count: usize) {
        let items = &items[..count.min(self.len.saturating_sub(position)) * self.size];
        let together = if self.step == self.size { items.len() } else { self.size };
        for (position, bytes) in (position..).zip(items.chunks(together.max(1))) {
            // SAFETY: the bytes are elements of the view, and the caller has them to itself.
            unsafe { self.start.add(position * self.step).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
        }
    }
}

/// What one chunk keeps.
struct Packed {
    chunk: usize,
    items: Vec<u8>,
    unwritten: Range<usize>,
}

/// The chunks that one thread has packed and not yet written.
pub struct Backlog<'a> {
    counts: &'a [OnceLock<usize>],
    target: &'a Target,
    chunks: VecDeque<Packed>,
    /// A buffer that has been written.
    pub spare: Vec<u8>,
    /// A chunk, and the number of items that all before it keep.
    next: (usize, usize),
}

impl<'a> Backlog<'a> {
    /// `counts` is where all threads publish how many items each chunk keeps.
    pub fn new(counts: &'a [OnceLock<usize>], target: &'a Target) -> Self {
        Self { counts, target, chunks: VecDeque::new(), spare: Vec::new(), next: (0, 0) }
    }

    /// Takes the `count` items of `chunk`, and publishes their number.
    pub fn push(&mut self, chunk: usize, items: Vec<u8>, count: usize) {
        self.counts[chunk].get_or_init(|| count);
        self.chunks.push_back(Packed { chunk, items, unwritten: 0..count });
    }

    /// Writes at most `most` items of the oldest chunk, if its place is known.
    pub fn write(&mut self, most: usize) {
        let Some(Packed { chunk, items, unwritten }) = self.chunks.front_mut() else { return };
        while self.next.0 < *chunk {
            let Some(count) = self.counts[self.next.0].get() else { return };
            self.next = (self.next.0 + 1, self.next.1 + count);
        }
        let (first, count) = (unwritten.start, most.min(unwritten.len()));
        // SAFETY: `compact_items` has the target to itself, and these positions belong to this chunk alone.
        unsafe { self.target.write(self.next.1 + first, &items[first * self.target.size..], count) };
        unwritten.start += count;
        self.target.fetch(self.next.1 + first + LEAD, count.min(LEAD));
        if let Some(done) = self.chunks.pop_front_if(|packed| packed.unwritten.is_empty()) {
            self.spare = done.items;
        }
    }

    /// Waits and writes until at most `len` chunks are left, or another thread has failed.
    pub fn shorten(&mut self, len: usize, team: &Team) {
        while self.chunks.len() > len
            && self.counts[self.next.0..self.chunks[0].chunk]
                .iter()
                .all(|count| team.wait_for(|| count.get().is_some()))
        {
            self.write(usize::MAX);
        }
    }
}
