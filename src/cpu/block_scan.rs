//! The scan of one block in cache, in loops that vectorise for any operation on any scalar.
//!
//! An item's prefix is the prefix of the item [`LANES`] before it, joined with the *window* of items between. Windows
//! are independent of each other, and so are the prefixes in a row of lanes, so no loop needs a shuffle.

use std::ops::Range;

use super::lined::Lined;

/// Items in a block.
pub const BLOCK: usize = 1024;
/// The most terms that are joined one after another.
const RUN: usize = 16;
const LANES: usize = 8;
const HALF: usize = LANES / 2;
/// Items that are scanned between prefetches. The processor drops prefetches that come in longer bursts.
const PIECE: usize = RUN * LANES;
/// Larger accumulators are not scalars, so the compiler would not vectorise them.
const LARGEST_IN_VECTORS: usize = 8;

/// One thread's memory for scanning blocks.
pub struct Scanner<P> {
    identity: P,
    /// After [`HALF`] identities, the half of a window that ends with each item.
    halves: Option<Lined<P>>,
}

impl<P: Copy> Scanner<P> {
    pub fn new(identity: P) -> Self {
        Self { identity, halves: None }
    }

    /// Writes the inclusive prefixes of a block that follows the total `before`, and gives the block's own total.
    /// `fetch` is told of each piece as it is begun.
    #[inline(always)]
    pub fn scan<T: Copy>(
        &mut self,
        items: &[T],
        prefixes: &mut [P],
        before: P,
        lift: impl Fn(usize, T) -> P,
        join: impl Fn(P, P) -> P,
        fetch: impl Fn(Range<usize>),
    ) -> P {
        let done = if size_of::<P>() <= LARGEST_IN_VECTORS { items.len() / PIECE * PIECE } else { 0 };
        let mut within = self.identity;
        if size_of::<P>() <= LARGEST_IN_VECTORS && done > 0 {
            within = self.scan_pieces(&items[..done], prefixes, before, &lift, &join, fetch);
        }
        for first in (done..items.len()).step_by(RUN) {
            let (base, mut sum) = (join(before, within), self.identity);
            for position in first..items.len().min(first + RUN) {
                sum = join(sum, lift(position, items[position]));
                prefixes[position] = join(base, sum);
            }
            within = join(within, sum);
        }
        within
    }

    /// The same for whole pieces.
    #[inline(always)]
    fn scan_pieces<T: Copy>(
        &mut self,
        items: &[T],
        prefixes: &mut [P],
        before: P,
        lift: &impl Fn(usize, T) -> P,
        join: &impl Fn(P, P) -> P,
        fetch: impl Fn(Range<usize>),
    ) -> P {
        let identity = self.identity;
        let halves = &mut self.halves.get_or_insert_with(|| Lined::new(identity, HALF + BLOCK, HALF))[..];
        for position in 0..HALF - 1 {
            halves[HALF + position] = join(halves[HALF + position - 1], lift(position, items[position]));
        }
        let mut totals = [identity; LANES];
        // Halves are found one piece ahead: a load that straddles two recent stores would have to wait for them.
        for next in (0..=items.len()).step_by(PIECE) {
            if next < items.len() {
                fetch(next..next + PIECE);
                let first = next.saturating_sub(HALF - 1);
                let ends = &mut halves[first + 2 * HALF - 1..next + PIECE + HALF];
                for (step, (half, &[a, b, c, d])) in ends.iter_mut().zip(items[first..].array_windows()).enumerate() {
                    let at = first + step;
                    *half = join(join(lift(at, a), lift(at + 1, b)), join(lift(at + 2, c), lift(at + 3, d)));
                }
            }
            let Some(first) = next.checked_sub(PIECE) else { continue };
            let (halves, prefixes) = (&halves[first..][..PIECE + HALF], &mut prefixes[first..][..PIECE]);
            for (lane, total) in totals.iter_mut().enumerate() {
                let (base, mut sum) = (join(before, *total), identity);
                for row in 0..RUN {
                    let at = row * LANES + lane;
                    sum = join(sum, join(halves[at], halves[at + HALF]));
                    prefixes[at] = join(base, sum);
                }
                *total = join(*total, sum);
            }
        }
        totals[LANES - 1]
    }
}
