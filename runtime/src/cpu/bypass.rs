//! Writes views that are too large for the caches without first reading them.
//!
//! An ordinary store fetches its cache line, which is a third of the traffic of a copy. So where a kernel replaces each
//! element of such a view, it writes a block to a buffer instead, and stores that bypass the caches move it from there.

use std::ops::Range;

use smallvec::SmallVec;

use super::caches::{self, PastCaches};
use super::memory::LINE;
use super::prefetch::prefetch_bytes;
use crate::bounds::Usage;
use crate::{Launch, Region};

/// A launch with fewer items has no time to look for a bypass.
const FEWEST_ITEMS: usize = 1 << 17;
/// A block of the widest view. The processor would drop the prefetches for a longer one.
const BLOCK_BYTES: usize = 1024;
/// The blocks of all views that are replaced.
const BUFFER_BYTES: usize = 8 * BLOCK_BYTES;

/// Tells a kernel where to write the elements of a block.
#[derive(Clone, Copy)]
pub struct Detour {
    /// The start of the view.
    pub view: *mut u8,
    /// The position in the view's memory of the block's first element.
    pub first: usize,
    /// The place for that element, and for the others after it.
    pub buffer: *mut u8,
}

#[repr(align(64))]
struct Buffer([u8; BUFFER_BYTES]);

/// The views of a launch that bypass the caches, and the others, which are fetched meanwhile.
pub struct Bypass<'a> {
    replaced: Vec<Rows<'a>>,
    fetched: Vec<Rows<'a>>,
    /// Items in a block.
    block: usize,
}

/// A view in which neighbouring iterations use neighbouring elements.
struct Rows<'a> {
    start: *mut u8,
    strides: &'a [usize],
    /// From an iteration's index to that of the last element that it uses.
    offsets: &'a [isize],
    element_size: usize,
}

// SAFETY: threads write to the elements of different iterations.
unsafe impl Sync for Bypass<'_> {}

impl<'a> Bypass<'a> {
    /// The bypass for `launch`, which runs on the CPU, if it would gain from one.
    #[inline]
    pub fn of(launch: &'a Launch) -> Option<Self> {
        if cfg!(target_arch = "x86_64") && launch.region.len() >= FEWEST_ITEMS { Self::find(launch) } else { None }
    }

    fn find(launch: &'a Launch) -> Option<Self> {
        let (region, mut replaced, mut fetched) = (&launch.region, Vec::new(), Vec::new());
        for usage @ Usage { view, footprint, .. } in launch.usages() {
            let is_alone = launch.views.iter().filter(|other| other.span.overlaps(&view.span)).count() == 1;
            let is_replaced = footprint.is_replaced && footprint.offsets.len() == 1 && is_alone;
            (if is_replaced { &mut replaced } else { &mut fetched }).extend(Rows::of(usage, region.rank));
        }
        let item_bytes = replaced.iter().map(|rows| rows.element_size).sum::<usize>();
        let widest = replaced.iter().chain(&fetched).map(|rows| rows.element_size).max()?;
        let block = BLOCK_BYTES.checked_div(widest)?.min(BUFFER_BYTES.checked_div(item_bytes)?) / LINE * LINE;
        let has_blocks = (1..=region.extent[region.rank - 1]).contains(&block);
        (has_blocks && caches::are_exceeded(region.len().saturating_mul(item_bytes))).then_some(Self {
            replaced,
            fetched,
            block,
        })
    }

    /// Has `evaluate` run the iterations at the positions `items` of `region`, block by block.
    ///
    /// # Safety
    /// They must be in the launch's trusted region, and no other thread may run them. `evaluate` must run the launch's
    /// kernel, and follow the detours.
    pub unsafe fn run(&self, region: &Region, mut items: Range<usize>, evaluate: &dyn Fn(Range<usize>, &[Detour])) {
        let (mut buffer, stores) = (Buffer([0; _]), PastCaches);
        while !items.is_empty() {
            let (index, last, mut next) = (region.index(items.start), region.rank - 1, buffer.0.as_mut_ptr());
            let detour = |rows: &Rows| {
                let buffer = next;
                next = next.wrapping_add(self.block * rows.element_size);
                Detour { view: rows.start, first: rows.position(&index), buffer }
            };
            let detours = &mut self.replaced.iter().map(detour).collect::<SmallVec<_, 4>>()[..];
            let firsts = &self.fetched.iter().map(|rows| rows.position(&index)).collect::<SmallVec<_, 4>>()[..];
            let row = items.start..items.start + items.len().min(region.range(last).end - index[last]);
            // A short first block brings the others of the first view onto cache lines, if its elements allow.
            let size = self.replaced[0].element_size;
            let mut len = self.block - (detours[0].view.addr() + detours[0].first * size) % LINE / size;
            while items.start < row.end {
                len = len.min(row.end - items.start);
                evaluate(items.start..items.start + len, detours);
                items.start += len;
                for (Rows { start, element_size, .. }, first) in self.fetched.iter().zip(firsts) {
                    let position = first + (items.start - row.start);
                    prefetch_bytes(start.addr() + position * element_size, self.block * element_size);
                }
                for (detour, Rows { element_size, .. }) in detours.iter_mut().zip(&self.replaced) {
                    // SAFETY: these elements are in the view and are this thread's, and their bytes fit in the buffer.
                    unsafe {
                        stores.copy(detour.buffer, detour.view.add(detour.first * element_size), len * element_size)
                    };
                    detour.first += len;
                }
                len = self.block;
            }
        }
    }
}

impl<'a> Rows<'a> {
    fn of(Usage { view, footprint, .. }: Usage<'a>, rank: usize) -> Option<Self> {
        let offsets = footprint.offsets.iter().max().filter(|offsets| offsets.len() == rank)?;
        let start = view.span.host_start()?.as_ptr();
        Some(Self { start, strides: view.strides, offsets, element_size: view.element_size })
    }

    fn position(&self, index: &[usize]) -> usize {
        let coordinates = index.iter().zip(self.offsets).map(|(index, &offset)| index.wrapping_add_signed(offset));
        coordinates.zip(self.strides).map(|(coordinate, stride)| coordinate * stride).sum()
    }
}
