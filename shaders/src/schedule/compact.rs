//! Compaction of one tile by one workgroup, which takes the place of a scan's last pass.
//!
//! Unless it is chained, passes before it count what each tile keeps, so items are read twice. Those kept are written
//! once, by way of shared memory, so that neighbouring invocations write neighbouring elements.

use std::rc::Rc;

use granum_macros::device;

use super::accumulate::Scanned;
use super::reduce::reduce_run;
use super::scan::{first_items, scan_group};
use super::{Pattern, Variant, Workgroup};
use crate::element::{Element, Type};
use crate::ir::Program;
use crate::passes::forbid_contraction;
use crate::trace::{Traced, Tracer, Val};
use crate::twin::{any, function_of};

/// Larger items fill the memory bus one at a time, and are written directly.
const LARGEST_STAGED: usize = 32;

/// Makes a scan a compaction. Its reducer counts, in a `usize`, the `Some`s of its first kernel, and its second kernel
/// takes each of them with the number before it.
pub struct Compaction {
    /// The shared memory that each item of a tile takes.
    pub staged_bytes: usize,
    value: Type,
    item: Type,
    /// These are pointers, so that a program that never compacts does not link the code.
    pub(super) trace: fn(&Self, &Rc<Pattern>, &mut Tracer) -> Traced,
    /// Makes each pass keep the same items, even where that is down to the last bit of a float.
    pub(super) make_repeatable: fn(&Program) -> Program,
}

impl Compaction {
    /// For items of type `Option<T>`.
    pub fn of<T: Element>() -> Self {
        let value = T::describe();
        let staged_bytes = Some(value.shared_bytes()).filter(|&bytes| bytes <= LARGEST_STAGED).unwrap_or(0);
        Self {
            staged_bytes,
            value,
            item: Option::<T>::describe(),
            trace: Self::trace,
            make_repeatable: forbid_contraction,
        }
    }

    fn trace(&self, pattern: &Rc<Pattern>, t: &mut Tracer) -> Traced {
        let Variant { group, run, steps, .. } = pattern.items.variant;
        let identity = pattern.identity(t)?;
        let Scanned { shape, carry, publish } = pattern.scanned(t, &identity)?;

        let none = t.constant(&self.item, &[]);
        let load = pattern.closure(move |pattern, t, first| {
            let (first, kernel) = (t.scalar(first[0].clone())?, &pattern.bound.kernels[0]);
            let mut item = |t: &mut Tracer, _, index: &[_]| t.invoke(&kernel.call, vec![pattern.index(index)]);
            pattern.items.run(t, first, run, Some(kernel), &none, &mut item)
        });
        // The kernel tests the position itself, so it needs no checks.
        let store =
            pattern.closure(|pattern, t, input| t.invoke(&pattern.bound.kernels[1].call, vec![Val::tuple(input)]));

        let (is_staged, only) = (self.staged_bytes > 0, t.b.u32(0));
        let len = if is_staged { (group.threads * steps.unwrap_or(1)) as usize * run } else { 1 };
        let staged = t.shared_arrays(&self.value, len, 1, only)?;
        let stage = Val::tuple([Val::Scalar(t.b.bool(is_staged)), Val::reference(staged)]);
        let function =
            function_of(|| compact_tile::twin(any(), (0, [0], 0), any(), |_| 0, |_| [Some(())], |_, _| (), drop));
        t.call(Rc::new(function), vec![Val::unit(), shape, stage, carry, load, store, publish])
    }
}

/// Has `store` write what `tile` keeps, from the position that `carry` makes of their number. One invocation gets to
/// `publish` the position after the last.
#[device]
fn compact_tile<T: Copy, const STRIPES: usize, const RUN: usize>(
    group: Workgroup,
    (tile, stripes, run): (u32, [u32; STRIPES], u32),
    (is_staged, staged): (bool, &mut [T]),
    carry: impl Fn(usize) -> usize,
    load: impl Fn(u32) -> [Option<T>; RUN],
    store: impl Fn(usize, Option<T>),
    publish: impl Fn(usize),
) {
    let (runs, add) = (first_items(group, tile, stripes, run).map(load), |a: u32, b: u32| a + b);
    let kept_in = |stripe: usize| reduce_run(runs[stripe].map(|item| u32::from(item.is_some())), &add);
    let (befores, count) = scan_group(group, stripes, kept_in, 0, &add);
    // Staging needs no carry, so it gives a chain time to move on.
    let mut start = if is_staged { 0 } else { carry(count as usize) };
    let _ = stripes.map(|stripe| {
        let mut position = befores[stripe as usize];
        runs[stripe as usize].map(|item| {
            match item {
                Some(value) if is_staged => staged[position as usize] = value,
                Some(_) => store(start + position as usize, item),
                None => {}
            }
            position += u32::from(item.is_some());
        })
    });
    if is_staged {
        start = carry(count as usize);
        group.sync();
        let _ = stripes.map(|stripe| {
            for step in 0..run {
                let position = (stripe * run + step) * group.size() + group.thread();
                if position < count {
                    store(start + position as usize, Some(staged[position as usize]));
                }
            }
        });
    }
    if group.thread() == 0 {
        publish(start + count as usize);
    }
}
