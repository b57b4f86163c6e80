//! `parallel_reduce`: blocks of a fixed length, joined in an index-aligned pairwise tree.
//!
//! A task is a whole subtree, so neither the number of threads nor the size of tasks changes the result.

use std::sync::OnceLock;

use granum_runtime::Launch;
use granum_runtime::cpu::{Failure, Progress, Streams, share};

use super::evaluate::{Evaluator, Trust};
use super::items::Items;
use super::versions::with_best_instructions;
use super::{TASKS_PER_THREAD, workers};
use crate::policy::Position;
use crate::reducers::{Pairwise, Reduction};
use crate::{Body, Element, Precision};

/// Items in a block.
const BLOCK: usize = 1024;

/// Adds the items at some positions to a buffer.
pub(super) type Collect<'a, T> = dyn Fn(std::ops::Range<usize>, &mut Items<T>, &Progress) + Sync + 'a;

pub fn reduce<I: Position, T: Element, R: Reduction<T, I>, B: Body<I, T>>(
    launch: &Launch,
    reducer: R,
    body: &B,
    precision: Precision,
) -> Result<R::Output, Failure> {
    let (evaluator, trust) = (Evaluator::of(launch, body), Trust::of(launch));
    with_items(
        launch,
        BLOCK,
        &|stretch, items, progress| evaluator.collect(&trust, stretch, items, progress),
        |collect| {
            if precision == Precision::Exact {
                super::exact::reduce(launch, reducer, collect)
            } else {
                reduce_items(launch, reducer, collect)
            }
        },
    )
}

/// Runs `work` on each task's position and gives the results in order.
pub(super) fn gather<R: Send + Sync>(
    tasks: usize,
    workers: usize,
    work: impl Fn(usize, &Progress) -> R + Sync,
) -> Result<impl Iterator<Item = R>, Failure> {
    let results: Vec<_> = (0..tasks).map(|_| OnceLock::new()).collect();
    share(tasks, workers, &|task, progress| _ = results[task].set(work(task, progress)))?;
    Ok(results.into_iter().filter_map(OnceLock::into_inner))
}

/// Gives `consume` the items. A kernel so slow that it is worth more threads than its range has units of `unit` items
/// is first evaluated whole, in smaller pieces.
pub(super) fn with_items<T: Element, O>(
    launch: &Launch,
    unit: usize,
    collect: &Collect<T>,
    consume: impl FnOnce(&Collect<T>) -> Result<O, Failure>,
) -> Result<O, Failure> {
    let (len, workers) = (launch.region.len(), workers(launch, launch.region.len()));
    if workers == 1 || len / unit >= 2 * workers {
        return consume(collect);
    }
    let piece = len.div_ceil(workers * TASKS_PER_THREAD);
    let pieces = gather(len.div_ceil(piece), workers, |task, progress| {
        let mut items = Items::new();
        collect(task * piece..len.min((task + 1) * piece), &mut items, progress);
        items.to_vec()
    })?;
    let all: Vec<T> = pieces.flatten().collect();
    consume(&|stretch, items, _| items.extend_from_slice(&all[stretch]))
}

fn reduce_items<I: Position, T: Element, R: Reduction<T, I>>(
    launch: &Launch,
    reducer: R,
    collect: &Collect<T>,
) -> Result<R::Output, Failure> {
    let (region, len, workers) = (&launch.region, launch.region.len(), workers(launch, launch.region.len()));
    let streams = Streams::lone(launch).filter(|_| Items::<T>::fits(BLOCK));
    let subtree = |positions: std::ops::Range<usize>, progress: &Progress| {
        let mut items = Items::new();
        let mut tree = Pairwise::default();
        for first in positions.clone().step_by(BLOCK) {
            let block = first..positions.end.min(first.saturating_add(BLOCK));
            items.clear();
            match &streams {
                Some(streams) => streams.in_turns(block, &mut |turn| collect(turn, &mut items, progress)),
                None => collect(block, &mut items, progress),
            }
            let index = |position| I::at(region, first + position);
            let earlier = tree.first().unwrap_or_else(|| reducer.empty());
            let total = with_best_instructions::<true, _>(
                #[inline(always)]
                || reducer.fold(&items, |item| *item, index, earlier),
            );
            tree.push(total, |a, b| reducer.combine(a, b));
        }
        tree.total(|a, b| reducer.combine(a, b)).unwrap_or_else(|| reducer.empty())
    };
    if workers == 1 {
        return granum_runtime::cpu::alone(|progress| reducer.finish(subtree(0..len, progress)));
    }
    let task = (len / (workers * TASKS_PER_THREAD * 2)).next_power_of_two().max(BLOCK);
    let totals = gather(len.div_ceil(task), workers, |position, progress| {
        subtree(position * task..len.min((position * task).saturating_add(task)), progress)
    })?;
    granum_runtime::cpu::alone(|_| {
        let mut tree = Pairwise::default();
        totals.for_each(|total| tree.push(total, |a, b| reducer.combine(a, b)));
        reducer.finish(tree.total(|a, b| reducer.combine(a, b)).unwrap_or_else(|| reducer.empty()))
    })
}
