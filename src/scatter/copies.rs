//! The scatter on the CPU. The range is cut into stretches, each with a copy of the target, and the copies are then
//! combined in order. The first stretch uses the target itself, so a short range costs nothing for a large target.

use std::ops::Range;

use granum_runtime::Launch;
use granum_runtime::cpu::{Progress, share};
use granum_shaders::schedule::scatter::Method;

use super::view::{Update, combine_into, logged};
use super::{Call, Input, ScatterView};
use crate::cpu::{Evaluator, LANES, Trust, workers};
use crate::policy::Position;
use crate::reducers::Reduction;
use crate::{Body, Element, Result, View, kernel};

/// Iterations that run at a time. Only those near the edges of a stencil then keep their checks.
const BLOCK: usize = 1 << 14;
/// Neighbouring iterations use different copies of a small target, so that equal keys do not wait for each other.
/// So many bytes of them stay in the first-level cache.
const LANE_BYTES: usize = 16 << 10;
/// With this many iterations for each element, one more copy costs next to nothing.
const ITEMS_PER_ELEMENT: usize = 256;
/// Stretches for each thread, which even out their loads.
const MOST_STRETCHES: usize = 8;
/// The most memory for copies.
const MOST_BYTES: usize = 1 << 30;
/// Copies start on cache lines of their own, and not a multiple of a page apart.
const GAP: usize = 64;

/// Where a stretch combines its updates: in a copy of the target for each lane, `stride` bytes apart or all the same.
#[derive(Clone, Copy)]
pub struct Bins {
    start: *mut u8,
    stride: usize,
}

// SAFETY: each stretch is given copies of its own.
unsafe impl Sync for Bins {}

/// The kernel of one launch, for all threads.
pub struct Iterations<'a, T, I, R, const N: usize, B> {
    evaluator: Evaluator<'a, B>,
    trust: Trust,
    reducer: R,
    label: &'a str,
    extents: [usize; N],
    /// The kernel can run any code, and so could keep its scatter view.
    may_escape: bool,
    types: std::marker::PhantomData<(T, I)>,
}

impl<T: Element, I: Position, R: Reduction<T, I>, const N: usize, B: Body<Input<T, I, R, N>, ()>>
    Iterations<'_, T, I, R, N, B>
{
    /// Runs the iterations in `stretch`, and gives their updates unless there are `bins` for them.
    ///
    /// # Safety
    /// The bins must have the target's extents, and nothing else may be using them.
    pub unsafe fn run(
        &self,
        stretch: Range<usize>,
        bins: Option<Bins>,
        progress: &Progress,
    ) -> Vec<Update<R::Partial>> {
        let (reducer, direct) = (self.reducer, bins.filter(|_| !self.may_escape));
        let Bins { start, stride } = direct.unwrap_or(Bins { start: std::ptr::null_mut(), stride: 0 });
        let (extents, mut all) = (if direct.is_some() { self.extents } else { [0; N] }, Vec::new());
        let input = move |lane: usize, index, is_trusted: bool| {
            // SAFETY: a view with extents cannot outlive its iteration, and the caller vouches for the bins.
            (index, unsafe {
                ScatterView::new(start.wrapping_add(lane * stride), extents, !is_trusted, reducer, index)
            })
        };
        let trust = if direct.is_some() { &self.trust } else { &self.trust.nowhere() };
        for first in stretch.clone().step_by(BLOCK) {
            let block = first..first + BLOCK.min(stretch.end - first);
            let mut updates =
                logged(self.label, &self.extents, || self.evaluator.in_lanes(trust, block, input, progress));
            let Some(bins) = bins else {
                all.append(&mut updates);
                continue;
            };
            // SAFETY: only positions in the target are logged.
            updates.into_iter().for_each(|update| unsafe { combine_into(reducer, bins.start, update) });
        }
        all
    }
}

impl<T: Element, I: Position, R: Reduction<T, I>, const N: usize, B: Body<Input<T, I, R, N>, ()>>
    Call<'_, T, I, R, N, B>
{
    pub(super) fn iterations<'a>(
        &'a self,
        launch: &Launch,
        target: &'a View<R::Partial, N>,
    ) -> Iterations<'a, T, I, R, N, B> {
        Iterations {
            evaluator: Evaluator::new(self.body),
            trust: Trust::of(launch),
            reducer: self.reducer,
            label: target.label(),
            extents: target.extents(),
            may_escape: launch.plan.analysis.host_differs,
            types: self.types,
        }
    }

    #[track_caller]
    pub(super) fn through_copies(&self, target: &mut View<R::Partial, N>) -> Result<()> {
        let launch = self.launch(Method::Host, self.region, target, &|| None)?;
        let (items, len, size, reducer) = (self.region.len(), target.len(), R::Partial::LAYOUT.size, self.reducer);
        let (workers, cheap) = (workers(&launch, items), items / ITEMS_PER_ELEMENT / len.max(GAP));
        let lanes =
            if R::IS_COMMUTATIVE && LANES * len * size <= LANE_BYTES && cheap >= LANES * workers { LANES } else { 1 };
        // A thread is worth a copy if its share of the work is more than setting that up and combining it.
        let worth = items.saturating_mul(launch.plan.analysis.cost.max(4)) / (4 * len.max(1));
        let workers = workers.min(worth).min(1 + MOST_BYTES / (len * size).max(1)).max(1);
        let stretches = if workers == 1 { 1 } else { workers * (cheap / lanes / workers).clamp(1, MOST_STRETCHES) };
        let (in_target, stride) = (usize::from(lanes == 1), len + GAP.div_ceil(size.max(1)));
        let count = (stretches - in_target) * lanes;
        let copies = View::<R::Partial>::allocate(self.device, self.label, [count * stride], false)?;

        let bins = |span: granum_runtime::Span| {
            let start = span.host_start().expect("the device is the CPU").as_ptr();
            Bins { start, stride: if lanes == 1 { 0 } else { stride * size } }
        };
        let (own, others, iterations) = (&bins(target.span()), &bins(copies.span()), self.iterations(&launch, target));
        let (stretch, empty) = (items.div_ceil(stretches), reducer.empty());
        let fresh = |position: usize| {
            let (bytes, start) = (lanes * stride * size, others.start.wrapping_add(position * lanes * stride * size));
            // SAFETY: these are the copies of one stretch, which only its thread uses.
            let elements = unsafe { std::slice::from_raw_parts_mut(start, bytes) };
            elements.chunks_exact_mut(size.max(1)).for_each(|element| empty.encode(element, 0));
            Bins { start, ..*others }
        };
        self.device.0.run(&launch, None, &mut || {
            share(stretches, workers, &|task, progress| {
                let (bins, bound) = (task.checked_sub(in_target).map_or(*own, &fresh), |task: usize| {
                    items.min(task.saturating_mul(stretch))
                });
                // SAFETY: the target is borrowed mutably, and each stretch has bins of its own.
                unsafe { iterations.run(bound(task)..bound(task + 1), Some(bins), progress) };
            })
        })?;
        if count == 0 {
            return Ok(());
        }
        let mut totals = target.flat();
        let combine = kernel!(|position| {
            let copy = |total, copy: usize| reducer.combine(total, copies[copy * stride + position]);
            totals[position] = (0..count).fold(totals[position], copy);
        });
        self.device.parallel_for(self.label, 0..len, combine)
    }
}
