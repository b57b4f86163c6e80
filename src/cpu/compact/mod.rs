//! Compaction in one pass over memory.
//!
//! Threads take chunks in order. Each packs what its chunk keeps into a buffer that stays in cache, and publishes the
//! count. Once all earlier counts are in it copies the buffer to the target, a piece after each block of a later
//! chunk, which keeps reads and writes in flight together.

mod backlog;
mod compress;

use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::OnceLock;

use granum_runtime::Launch;
use granum_runtime::cpu::{Failure, Progress, Streams, spread};
use granum_shaders::element::zeroed;
use granum_shaders::job::{KernelSource, Parameter};

use self::backlog::{Backlog, Target};
use self::compress::compress;
use super::evaluate::{Evaluator, Trust};
use super::{TASKS_PER_THREAD, workers};
use crate::capture::{Captures, Promise};
use crate::policy::Position;
use crate::{Body, Element, View};

/// The bytes of a block, with items counted as four at most. Longer ones would prefetch in bursts, which the processor
/// drops.
const BLOCK_BYTES: usize = 1024;
/// How many blocks ahead the source is prefetched.
const LEAD: usize = 8;
/// The most that the items of a chunk take.
const CHUNK_BYTES: usize = 256 << 10;
/// The chunks that a thread may have packed and not yet written.
const MOST_AHEAD: usize = 3;

/// A kernel that tells whether its item is `Some`, and stores the value apart. Unlike a buffer of `Option`s, the two
/// that this fills suit vector instructions.
struct Split<'a, B>(&'a B);

// SAFETY: it has exactly the captures of `B`.
unsafe impl<B: Captures> Captures for Split<'_, B> {
    type Locals = B::Locals;

    #[inline(always)]
    unsafe fn locals(&self, is_trusted: bool) -> B::Locals {
        // SAFETY: the caller's promise is the same.
        unsafe { self.0.locals(is_trusted) }
    }

    #[inline(always)]
    unsafe fn assume(locals: &mut Self::Locals, promise: Promise) {
        // SAFETY: the caller's promise is the same.
        unsafe { B::assume(locals, promise) }
    }

    fn describe(&self, parameters: &mut Vec<Parameter>) {
        self.0.describe(parameters);
    }

    fn bind<'a>(&'a self, launch: &mut Launch<'a>) {
        self.0.bind(launch);
    }
}

/// Room for the stored form of one `T`, which nothing else is using.
struct Room<T>(*mut T);

impl<I, T: Element, B: Body<I, Option<T>>> Body<(I, Room<T>), bool> for Split<'_, B> {
    #[inline(always)]
    fn run(locals: &mut B::Locals, (index, room): (I, Room<T>)) -> bool {
        let item = B::run(locals, index);
        // SAFETY: that is what a `Room` is.
        let bytes = unsafe { std::slice::from_raw_parts_mut(room.0.cast::<u8>(), T::LAYOUT.size) };
        item.unwrap_or(zeroed()).encode(bytes, 0);
        item.is_some()
    }

    fn source(&self) -> KernelSource {
        self.0.source()
    }
}

/// Writes the values at some positions, and whether each is kept.
type Evaluate<'a> = dyn Fn(Range<usize>, &mut [u8], &mut [MaybeUninit<bool>], &Progress) + Sync + 'a;

/// A kernel, and the view that its `Some`s go to.
pub struct Compactor<'a, B> {
    body: Split<'a, B>,
    trust: Trust,
    target: Target,
}

impl<'a, B> Compactor<'a, B> {
    /// `launch` must have bound `body` but not yet `target`, which is written here and so needs no proofs.
    pub fn new<T: Element>(launch: &Launch, body: &'a B, target: &View<T>) -> Self {
        Self { body: Split(body), trust: Trust::of(launch), target: Target::of(target) }
    }

    /// Writes as many items as fit, and gives the number of them all.
    ///
    /// # Safety
    /// The views must be alive and the CPU's, and nothing else may be using the target.
    pub unsafe fn run<I: Position, T: Element>(&self, launch: &Launch) -> Result<usize, Failure>
    where
        B: Body<I, Option<T>>,
    {
        let (evaluator, trust, size) = (Evaluator::of(launch, &self.body), &self.trust, T::LAYOUT.size);
        let evaluate: &Evaluate = &|stretch, values, keeps, progress| {
            let values = values[..keeps.len() * size].as_mut_ptr();
            let input =
                move |position, index: I| (index, Room::<T>(values.wrapping_add(position * T::LAYOUT.size).cast()));
            // SAFETY: `Trust` covers only the trusted region.
            unsafe {
                evaluator.evaluate(&trust.region, stretch.start, (trust.covers(&stretch), &[]), input, keeps, progress)
            };
        };
        // SAFETY: the caller's promise is the same, and `Evaluator::evaluate` writes every output.
        unsafe { compact_items(launch, evaluate, &self.target) }
    }
}

/// # Safety
/// As for [`Compactor::run`], and `evaluate` must initialise all that it is given.
unsafe fn compact_items(launch: &Launch, evaluate: &Evaluate, target: &Target) -> Result<usize, Failure> {
    let (len, size) = (launch.region.len(), target.size);
    let (workers, streams) = (workers(launch, len), Streams::of(launch));
    let block = BLOCK_BYTES / size.clamp(1, 4);
    let share = if workers == 1 { len } else { len / (workers * TASKS_PER_THREAD) };
    let chunk_len = share.min(CHUNK_BYTES / size.max(1)).max(len >> 20).max(1);
    let counts: Vec<_> = (0..len.div_ceil(chunk_len)).map(|_| OnceLock::new()).collect();
    spread(counts.len(), workers, &|chunks, team, progress| {
        let (mut values, mut keeps) = (vec![0; block.min(chunk_len) * size], [MaybeUninit::uninit(); BLOCK_BYTES]);
        let mut backlog = Backlog::new(&counts, target);
        for chunk in chunks {
            let (end, mut items, mut count) =
                (len.min((chunk * chunk_len).saturating_add(chunk_len)), std::mem::take(&mut backlog.spare), 0);
            items.resize(chunk_len * size, 0);
            for first in (chunk * chunk_len..end).step_by(block) {
                let keeps = &mut keeps[..block.min(end - first)];
                streams.fetch(first.wrapping_add(LEAD * block), block, false);
                evaluate(first..first + keeps.len(), &mut values, keeps, progress);
                // SAFETY: `evaluate` has written them.
                count += compress(&values, unsafe { keeps.assume_init_ref() }, size, &mut items[count * size..]);
                backlog.write(block);
            }
            backlog.push(chunk, items, count);
            backlog.shorten(MOST_AHEAD, team);
        }
        backlog.shorten(0, team);
    })?;
    Ok(counts.iter().filter_map(OnceLock::get).sum())
}
