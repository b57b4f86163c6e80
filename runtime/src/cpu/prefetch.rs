//! Fetches the memory of iterations that are about to run.
//!
//! A scan alternates between moving a block and working on it in cache. The processor's own prefetchers stop when the
//! accesses do, so without this the memory would idle for half of the time.

use std::ops::Range;

use smallvec::SmallVec;

use super::caches;
use super::memory::LINE;
use crate::Launch;

/// Shorter ranges are likely to be in cache already.
const SHORTEST: usize = 1 << 18;
/// With more bytes than this for each iteration, a block is long enough for the processor's prefetchers.
const WIDEST: usize = 16;
/// What a lone stream has fetched at a time, and how far ahead.
const TURN_BYTES: usize = 1024;
const TURNS_AHEAD: usize = 3;

/// Memory that a launch goes through at a steady rate.
struct Stream {
    start: usize,
    bytes_per_item: usize,
    is_written: bool,
}

/// The views that a launch goes through from start to end.
pub struct Streams(SmallVec<Stream, 4>);

impl Streams {
    /// Those of `launch`, which runs on the CPU.
    pub fn of(launch: &Launch) -> Self {
        let region = &launch.region;
        if region.rank != 1 || region.len() < SHORTEST {
            return Self(SmallVec::new());
        }
        let at = |position| region.with(0, region.start[0] + position..region.start[0] + position + 1);
        let streams = launch.usages().filter_map(|usage| {
            let [first, second] = [1, 2].map(|position| usage.reach(&at(position)));
            let (first, bytes_per_item) = (first.as_ref()?.start, second?.start.checked_sub(first?.start)?);
            let start = usage.view.span.allocation.host_address()?.addr().get() + first;
            let is_written = usage.footprint.is_written;
            (1..=WIDEST).contains(&bytes_per_item).then_some(Stream { start, bytes_per_item, is_written })
        });
        Self(streams.collect())
    }

    /// The same, if there is just one and it is too long to be in cache. The processor's prefetchers do not keep the
    /// memory busy with that.
    #[inline]
    pub fn lone(launch: &Launch) -> Option<Self> {
        let len = Some(launch.region.len()).filter(|&len| cfg!(target_arch = "x86_64") && len >= SHORTEST)?;
        let is_long = |only: &Stream| caches::are_exceeded(len.saturating_mul(only.bytes_per_item));
        Some(Self::of(launch)).filter(|streams| matches!(&streams.0[..], [only] if is_long(only)))
    }

    /// Has `run` do the iterations at `positions` a few at a time, and before each turn fetches what a later one reads.
    pub fn in_turns(&self, positions: Range<usize>, run: &mut dyn FnMut(Range<usize>)) {
        let turn = TURN_BYTES >> self.0[0].bytes_per_item.ilog2();
        for first in positions.clone().step_by(turn) {
            self.fetch(first.wrapping_add(TURNS_AHEAD * turn), turn, false);
            run(first..first + turn.min(positions.end - first));
        }
    }

    /// Starts fetching what `len` iterations from `position` use of the views that are written, or else of the others.
    #[inline]
    pub fn fetch(&self, position: usize, len: usize, is_written: bool) {
        for stream in self.0.iter().filter(|stream| stream.is_written == is_written) {
            let first = stream.start.wrapping_add(position.wrapping_mul(stream.bytes_per_item));
            prefetch_bytes(first, len * stream.bytes_per_item);
        }
    }
}

/// Starts fetching `len` bytes from `address`, which may be any.
#[inline(always)]
pub fn prefetch_bytes(address: usize, len: usize) {
    for line in 0..len.div_ceil(LINE) {
        prefetch(address.wrapping_add(line * LINE));
    }
}

#[inline(always)]
fn prefetch(_address: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch is a hint, which accepts any address and accesses nothing.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(std::ptr::without_provenance(_address));
    }
}
