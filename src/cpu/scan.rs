//! `parallel_scan` in one pass over memory.
//!
//! Threads take chunks in order. Each scans its chunk in cache and publishes the total, and writes the chunk once all
//! earlier totals are in. It does that block by block between the blocks of a later chunk, which keeps reads and
//! writes in flight together, and it can run ahead, so that a stalled thread does not stall the rest at once. The
//! totals are joined in a pairwise tree, so the result does not depend on the threads, and rounding errors grow with
//! the logarithm of the length.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Mutex, OnceLock};

use granum_runtime::Launch;
use granum_runtime::cpu::{Failure, Progress, Streams, alone, spread};

use super::block_scan::{BLOCK, Scanner};
use super::evaluate::{Evaluator, Trust};
use super::items::Items;
use super::lined::Lined;
use super::reduce::{Collect, with_items};
use super::versions::with_best_instructions;
use super::workers;
use crate::policy::Position;
use crate::reducers::{Pairwise, Reduction};
use crate::{Body, Element, Precision, Prefix};

/// How many items ahead memory is prefetched.
const LEAD: usize = 2 * BLOCK;
/// The most bytes of prefixes in a chunk, so that a few chunks fit the second-level cache.
const CHUNK_BYTES: usize = 128 << 10;
/// The chunks that a thread may have scanned and not yet written.
const MOST_AHEAD: usize = 4;

/// Takes a block's positions, the total before its chunk, and its prefixes within the chunk, from the one before it.
pub(super) type Deliver<'a, P> = dyn Fn(Range<usize>, P, &[P], &Progress) + Sync + 'a;

pub fn scan<I: Position, T: Element, R: Reduction<T, I>, A: Body<I, T>, B: Body<(I, Prefix<R::Output>), ()>>(
    launch: &Launch,
    reducer: R,
    item: &A,
    deliver: &B,
    precision: Precision,
) -> Result<R::Output, Failure> {
    let (item, deliver, trust) = (Evaluator::of(launch, item), Evaluator::of(launch, deliver), Trust::of(launch));
    let deliver = |stretch: Range<usize>, carry, prefixes: &[R::Partial], progress: &Progress| {
        assert!(prefixes.len() > stretch.len());
        let input = move |position: usize, index| {
            // SAFETY: the position is below the stretch's length.
            let [before, through] =
                unsafe { [*prefixes.get_unchecked(position), *prefixes.get_unchecked(position + 1)] };
            (
                index,
                Prefix {
                    exclusive: reducer.finish(reducer.combine(carry, before)),
                    inclusive: reducer.finish(reducer.combine(carry, through)),
                },
            )
        };
        let mut outputs = Vec::new();
        // SAFETY: `Trust` covers only the trusted region.
        unsafe {
            deliver.evaluate(
                &trust.region,
                stretch.start,
                (trust.covers(&stretch), &[]),
                input,
                &mut outputs.spare_capacity_mut()[..stretch.len()],
                progress,
            )
        };
    };
    with_items(
        launch,
        chunk_len::<R::Partial>(launch),
        &|stretch, items, progress| item.collect(&trust, stretch, items, progress),
        |collect| {
            if precision == Precision::Exact {
                super::exact::scan(launch, reducer, collect, &deliver)
            } else {
                scan_items(launch, reducer, collect, &deliver)
            }
        },
    )
}

/// Items in a chunk. A range that comes from memory takes long ones, or the prefetchers would never get going.
fn chunk_len<P>(launch: &Launch) -> usize {
    1 << (launch.region.len() / 256).max(8 * BLOCK).min(CHUNK_BYTES / size_of::<P>().max(4)).max(BLOCK).ilog2()
}

fn scan_items<I: Position, T: Element, R: Reduction<T, I>>(
    launch: &Launch,
    reducer: R,
    collect: &Collect<T>,
    deliver: &Deliver<R::Partial>,
) -> Result<R::Output, Failure> {
    let (region, len, join) = (&launch.region, launch.region.len(), |a, b| reducer.combine(a, b));
    let (chunk_len, streams) = (chunk_len::<R::Partial>(launch), Streams::of(launch));
    let stretch = |chunk: usize| chunk * chunk_len..len.min((chunk * chunk_len).saturating_add(chunk_len));
    let chain = Chain::new(len.div_ceil(chunk_len), reducer.empty());
    spread(len.div_ceil(chunk_len), workers(launch, len), &|chunks, team, progress| {
        let mut items = Items::new();
        let (mut scanner, mut spares) = (Scanner::new(reducer.empty()), Vec::new());
        let mut unwritten = VecDeque::<(usize, Lined<R::Partial>)>::new();
        loop {
            let chunk = if unwritten.len() < MOST_AHEAD { chunks.next() } else { None };
            let is_ready = |(earlier, _): &mut (usize, _)| {
                let has_carry = || chain.carry(*earlier).is_some();
                if chunk.is_some() { has_carry() } else { team.wait_for(has_carry) }
            };
            let ready = unwritten.pop_front_if(is_ready);
            if chunk.is_none() && ready.is_none() {
                return;
            }
            let fresh = || Lined::new(reducer.empty(), chunk_len.min(len) + 1, 1);
            let mut scanned = chunk.map(|chunk| (chunk, spares.pop().unwrap_or_else(fresh)));
            let (mut blocks, mut sum) = (Pairwise::default(), reducer.empty());
            for offset in (0..chunk_len.min(len)).step_by(BLOCK) {
                let block = |of: Range<usize>| {
                    (offset < of.len()).then(|| of.start + offset..of.start + of.len().min(offset + BLOCK))
                };
                if let Some((earlier, prefixes)) = &ready
                    && let (Some(block), Some(carry)) = (block(stretch(*earlier)), chain.carry(*earlier))
                {
                    deliver(block, carry, &prefixes[offset..], progress);
                }
                let Some((chunk, prefixes)) = &mut scanned else { continue };
                let Some(block) = block(stretch(*chunk)) else { continue };
                items.clear();
                collect(block.clone(), &mut items, progress);
                let fetch = |piece: Range<usize>| {
                    streams.fetch((block.start + piece.start).wrapping_add(LEAD), piece.len(), false);
                    if let Some((earlier, _)) = ready {
                        streams.fetch(
                            (earlier * chunk_len + offset + piece.start).wrapping_add(LEAD),
                            piece.len(),
                            true,
                        );
                    }
                };
                let lift = |position, item| reducer.lift(item, I::at(region, block.start + position));
                let total = with_best_instructions::<true, _>(
                    #[inline(always)]
                    || scanner.scan(&items, &mut prefixes[offset + 1..][..items.len()], sum, lift, join, fetch),
                );
                blocks.push(total, join);
                sum = blocks.total(join).unwrap_or(total);
            }
            spares.extend(ready.map(|(_, prefixes)| prefixes));
            if let Some((chunk, prefixes)) = scanned {
                chain.publish(chunk, sum, join);
                unwritten.push_back((chunk, prefixes));
            }
        }
    })?;
    alone(|_| reducer.finish(chain.carry(len.div_ceil(chunk_len)).expect("every chunk is published")))
}

/// The chunks' totals, which arrive in any order.
struct Chain<P> {
    /// For each chunk, and for the end, the total of all before it.
    carries: Vec<OnceLock<P>>,
    /// The tree of the chunks joined so far, and the totals from the next one on.
    joined: Mutex<(Pairwise<P>, VecDeque<Option<P>>)>,
}

impl<P: Copy> Chain<P> {
    fn new(chunks: usize, identity: P) -> Self {
        let carries = (0..=chunks).map(|chunk| if chunk == 0 { identity.into() } else { OnceLock::new() }).collect();
        Self { carries, joined: Mutex::default() }
    }

    fn carry(&self, chunk: usize) -> Option<P> {
        self.carries[chunk].get().copied()
    }

    fn publish(&self, chunk: usize, total: P, join: impl Fn(P, P) -> P) {
        // The lock is poisoned only if a join has aborted, and then the launch has failed anyway.
        let Ok(mut joined) = self.joined.lock() else { return };
        let (tree, later) = &mut *joined;
        later.resize(later.len().max(chunk - tree.len() + 1), None);
        later[chunk - tree.len()] = Some(total);
        while let Some(Some(total)) = later.pop_front_if(|total| total.is_some()) {
            tree.push(total, &join);
            self.carries[tree.len()].get_or_init(|| tree.total(&join).unwrap_or(total));
        }
    }
}
