//! The CPU's side of each pattern.
//!
//! A user's kernel runs in [`Evaluator::evaluate`], which maps a stretch of the range into a
//! buffer. Reductions and scans then work on that buffer while it is in the first-level cache, with code that
//! depends only on the reducer.

mod block_scan;
mod compact;
mod evaluate;
mod exact;
mod items;
mod lanes;
mod lined;
mod reduce;
mod scan;
mod strided;
mod versions;

use std::ops::Range;

pub use compact::Compactor;
pub use evaluate::{Evaluator, Trust};
use granum_runtime::cpu::{Bypass, Detour, Failure, Progress, share, threads};
use granum_runtime::{Launch, Region};
pub use lanes::LANES;
pub use reduce::reduce;
pub use scan::scan;
use versions::has_vectors;
pub use versions::with_best_instructions;

use crate::Body;
use crate::policy::Position;

/// Less work than this, in the compiler's count of instructions, is done before another thread could wake.
const WORTH_A_THREAD: usize = 1 << 19;
/// Enough tasks for each thread to even out their lengths.
const TASKS_PER_THREAD: usize = 8;

/// The threads worth using for `items` iterations of `launch`.
pub fn workers(launch: &Launch, items: usize) -> usize {
    let analysis = &launch.plan.analysis;
    let cost = if analysis.host_differs { analysis.cost.saturating_mul(64) } else { analysis.cost };
    match items.saturating_mul(cost.max(1)) / WORTH_A_THREAD {
        0 => 1,
        worth => threads().min(worth + 1),
    }
}

/// `parallel_for`
pub fn for_each<I: Position, B: Body<I, ()>>(launch: &Launch, body: &B) -> Result<(), Failure> {
    let (evaluator, bypass) = (Evaluator::of(launch, body), Bypass::of(launch));
    let task: &Task = &|region, is_trusted, items, progress| {
        let run = |items: Range<usize>, detours: &[Detour]| {
            let mut outputs = Vec::new();
            let outputs = &mut outputs.spare_capacity_mut()[..items.len()];
            // SAFETY: `in_boxes` trusts only the launch's trusted region, and the bypass vouches for its detours.
            unsafe {
                evaluator.evaluate(region, items.start, (is_trusted, detours), |_, index| index, outputs, progress)
            };
        };
        match bypass.as_ref().filter(|_| is_trusted && has_vectors()) {
            // SAFETY: these iterations are trusted and are this task's, and `evaluate` then follows the detours.
            Some(bypass) => unsafe { bypass.run(region, items, &run) },
            None => run(items, &[]),
        }
    };
    if cfg!(not(target_family = "wasm")) && !launch.has_rows() {
        return strided::for_each(launch, &evaluator, task);
    }
    in_boxes(launch, task)
}

type Task<'a> = dyn Fn(&Region, bool, Range<usize>, &Progress) + Sync + 'a;

/// Shares `0..len` among threads, in stretches. Each position stands for `weight` iterations of `launch`.
fn in_stretches(
    launch: &Launch,
    len: usize,
    weight: usize,
    run: &(dyn Fn(Range<usize>, &Progress) + Sync),
) -> Result<(), Failure> {
    let workers = workers(launch, len * weight);
    let stretch = if workers == 1 { len.max(1) } else { len.div_ceil(workers * TASKS_PER_THREAD) };
    // Long stretches start on cache lines, so that threads do not share one.
    let stretch = if stretch > 1024 && workers > 1 { stretch.next_multiple_of(64) } else { stretch };
    share(len.div_ceil(stretch), workers, &|position, progress| {
        run(position * stretch..len.min((position * stretch).saturating_add(stretch)), progress)
    })
}

/// Runs `task` over the launch's trusted region and then over the boxes around it, each cut into stretches.
fn in_boxes(launch: &Launch, task: &Task) -> Result<(), Failure> {
    let run = |region: Region, is_trusted| {
        in_stretches(launch, region.len(), 1, &|items, progress| task(&region, is_trusted, items, progress))
    };
    match launch.trusted_region() {
        Some(inner) if inner == launch.region => run(inner, true),
        Some(inner) => {
            run(inner, true).and_then(|()| launch.region.without(inner).try_for_each(|edge| run(edge, false)))
        }
        None => run(launch.region, false),
    }
}
