//! The loop around a user's kernel.

use std::mem::{ManuallyDrop, MaybeUninit};
use std::ops::Range;

use granum_runtime::cpu::{Detour, Progress};
use granum_runtime::{Launch, Region};
use granum_shaders::arguments::MAX_RANK;

use super::items::Items;
use super::versions::{has_vectors, with_best_instructions, with_vectors};
use crate::Body;
use crate::capture::{Captures, Promise};
use crate::policy::Position;

/// A kernel that the threads of one launch share.
pub struct Evaluator<'a, B> {
    pub(super) body: &'a B,
    has_rows: bool,
    is_exclusive: bool,
}

// SAFETY: threads only call `Captures::locals`, which its implementers promise is sound.
unsafe impl<B> Sync for Evaluator<'_, B> {}

/// Notes the index at which a loop stopped. It costs nothing until then, so it does not hinder vectorisation.
pub(super) struct Cursor<'a> {
    pub row: [usize; MAX_RANK],
    pub last_axis: usize,
    pub column: usize,
    pub progress: &'a Progress,
}

impl Drop for Cursor<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        let mut index = self.row;
        index[self.last_axis] = self.column;
        self.progress.set(index);
    }
}

impl<'a, B> Evaluator<'a, B> {
    /// An evaluator that assumes nothing of the views.
    pub fn new(body: &'a B) -> Self {
        Self { body, has_rows: false, is_exclusive: false }
    }

    /// The evaluator for the iterations of `launch`, which has bound the kernel.
    pub fn of(launch: &Launch, body: &'a B) -> Self {
        Self { has_rows: launch.has_rows(), is_exclusive: launch.is_exclusive(), ..Self::new(body) }
    }

    /// # Safety
    /// The kernel's views must be the CPU's, and `promise` must hold.
    #[inline(always)]
    pub unsafe fn locals(&self, promise: Promise) -> B::Locals
    where
        B: Captures,
    {
        // SAFETY: the caller vouches for both.
        unsafe {
            let mut locals = self.body.locals(false);
            B::assume(&mut locals, promise);
            locals
        }
    }

    /// Fills `outputs` with the results of the iterations of `region` from position `first` on. `input` makes the
    /// kernel's input from a position in `outputs` and an index.
    ///
    /// # Safety
    /// The kernel's views must be the CPU's. If `is_trusted`, the iterations must be in the launch's trusted region,
    /// and `detours` must be empty or those for exactly these iterations.
    #[inline(never)]
    pub unsafe fn evaluate<I: Position, Input, O>(
        &self,
        region: &Region,
        first: usize,
        (is_trusted, detours): (bool, &[Detour]),
        input: impl Fn(usize, I) -> Input,
        outputs: &mut [MaybeUninit<O>],
        progress: &Progress,
    ) where
        B: Body<Input, O>,
    {
        if is_trusted && has_vectors() {
            with_vectors::<true>(
                #[inline(always)]
                move || {
                    // SAFETY: the caller vouches for it. Dropping trusted locals would only keep them out of registers.
                    let mut locals = ManuallyDrop::new(unsafe { self.body.locals(true) });
                    for &detour in detours.iter().filter(|_| cfg!(target_arch = "x86_64")) {
                        // SAFETY: the caller vouches for it.
                        unsafe { B::assume(&mut locals, Promise::Detour(detour)) };
                    }
                    walk::<B, I, Input, O>(&mut locals, region, first, input, outputs, progress);
                },
            );
        } else if cfg!(not(target_family = "wasm")) && self.has_rows && has_vectors() {
            with_vectors::<false>(
                #[inline(always)]
                move || {
                    // SAFETY: the caller vouches for the views, and the launch has proved the promise.
                    let mut locals = unsafe { self.locals(Promise::Rows { is_exclusive: self.is_exclusive }) };
                    walk::<B, I, Input, O>(&mut locals, region, first, input, outputs, progress);
                },
            );
        } else {
            with_best_instructions::<false, _>(
                #[inline(always)]
                move || {
                    // SAFETY: the caller vouches for it.
                    let mut locals = unsafe { self.body.locals(false) };
                    walk::<B, I, Input, O>(&mut locals, region, first, input, outputs, progress)
                },
            );
        }
    }

    /// Adds to `items` the results of the iterations of `launch` at the positions in `stretch`.
    pub fn collect<I: Position, O: Copy>(
        &self,
        launch: &Trust,
        stretch: Range<usize>,
        items: &mut Items<O>,
        progress: &Progress,
    ) where
        B: Body<I, O>,
    {
        let is_trusted = launch.covers(&stretch);
        // SAFETY: `Trust` covers only the trusted region, and `evaluate` has written every output if it returns.
        unsafe {
            items.append(stretch.len(), |outputs| {
                self.evaluate(&launch.region, stretch.start, (is_trusted, &[]), |_, index| index, outputs, progress)
            });
        }
    }
}

#[inline(always)]
pub fn walk<B: Body<Input, O>, I: Position, Input, O>(
    locals: &mut B::Locals,
    region: &Region,
    first: usize,
    input: impl Fn(usize, I) -> Input,
    outputs: &mut [MaybeUninit<O>],
    progress: &Progress,
) {
    let (last_axis, mut done, mut row) =
        (I::SHAPE.0 - 1, 0, if I::SHAPE.0 == 1 { [region.start[0] + first; MAX_RANK] } else { region.index(first) });
    let mut cursor = Cursor { row, last_axis, column: 0, progress };
    while done < outputs.len() {
        let (start, len) = (row[last_axis], (outputs.len() - done).min(region.range(last_axis).end - row[last_axis]));
        cursor.row = row;
        for (step, output) in outputs[done..][..len].iter_mut().enumerate() {
            let mut index = row;
            (index[last_axis], cursor.column) = (start + step, start + step);
            output.write(B::run(locals, input(done + step, I::from_coordinates(&index))));
        }
        done += len;
        for axis in (0..last_axis).rev() {
            row[axis + 1] = region.start[axis + 1];
            row[axis] += 1;
            if row[axis] < region.range(axis).end {
                break;
            }
        }
    }
    // Otherwise a vectorised loop would keep count of its last index.
    std::mem::forget(cursor);
}

/// A launch's range, and the positions in it that are trusted.
pub struct Trust {
    pub region: Region,
    positions: Range<usize>,
}

impl Trust {
    pub fn of(launch: &Launch) -> Self {
        let region = launch.region;
        let positions = match launch.trusted_region().filter(|inner| region.with(0, inner.range(0)) == *inner) {
            Some(inner) => {
                let first = (inner.start[0] - region.start[0]) * (region.len() / region.extent[0]);
                first..first + inner.len()
            }
            None => 0..0,
        };
        Self { region, positions }
    }

    /// The same range, with nothing trusted.
    pub fn nowhere(&self) -> Self {
        Self { positions: 0..0, ..*self }
    }

    pub fn covers(&self, stretch: &Range<usize>) -> bool {
        self.positions.start <= stretch.start && stretch.end <= self.positions.end && !stretch.is_empty()
    }
}
