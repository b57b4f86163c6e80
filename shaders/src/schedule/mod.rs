//! The GPU's side of each pattern: what one workgroup does around the user's kernels.
//!
//! The algorithms are in the kernel language, and generic over the accumulator. The tracer needs no static types to
//! run them, so one instantiation serves every kernel and reducer.

mod accumulate;
mod chain;
mod compact;
mod cooperative;
mod fours;
mod items;
mod reduce;
mod scan;
pub mod scatter;
pub(crate) mod team;
mod workgroup;

use std::rc::Rc;

pub use chain::chain_bytes;
pub use compact::Compaction;
pub use cooperative::{RESERVED_SHARED, WIDEST_SUBGROUP, analyse_workgroups, build_workgroups};
use items::Items;
use smallvec::SmallVec;
pub use team::{
    Crew, LONGEST_RANGE, RANGE_TOO_LONG, ScratchArray, ScratchSite, TeamMethod, TeamShape, TeamUsage, analyse_teams,
    build_teams, scan_as_crew, trace_pattern,
};
pub use workgroup::Workgroup;

use crate::analysis::Analysis;
use crate::arguments::{FIRST_VIEW, MAX_RANK};
pub use crate::ir::Group;
use crate::ir::{Builtin, Op, Program, Scalar};
use crate::job::{BoundJob, Job, Role};
use crate::report::Sites;
use crate::trace::{Library, Traced, Tracer, Val};
use crate::{Error, passes};

/// The pass of a pattern that a program is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stage {
    /// Runs the kernel on each item.
    For,
    /// Writes the total of each tile to [`TILES`](crate::arguments::TILES).
    Reduce,
    /// Scans each tile from its carry in [`TILES`](crate::arguments::TILES).
    Scan,
}

/// How a program reaches a view.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    /// With a bounds check on each access.
    Checked,
    /// Without: the runtime has shown every index to be in bounds.
    Proved,
    /// Four elements at a time. It is proved, each iteration touches only its own element, and the dispatch is
    /// whole, aligned fours.
    Wide,
    /// The same for a view that is only read, at constant distances from the iteration's own index.
    Nearby,
}

/// Everything but the job that a program depends on.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    /// The pass.
    pub stage: Stage,
    /// The shape of a workgroup.
    pub group: Group,
    /// The teams in it, if the job has teams.
    pub teams: Option<TeamShape>,
    /// Items that an invocation takes at a time: a power of two up to 16.
    pub run: usize,
    /// Runs for each invocation, unless the arguments say, as they can for a reduction.
    pub steps: Option<u32>,
    /// The dispatch is the pattern's only tile, so its total is the result.
    pub is_only_tile: bool,
    /// The pass is a whole scan, whose workgroups pass their carries along a chain.
    pub is_chained: bool,
    /// The dispatch may end anywhere. Otherwise it is whole tiles.
    pub is_ragged: bool,
    /// No index, extent or stride is above [`SMALL`](crate::arguments::SMALL).
    pub is_small: bool,
    /// The driver may stop loops early.
    pub has_loop_budget: bool,
    /// Math functions are calls of the target's library.
    pub calls_library: bool,
    /// The mode of each captured view.
    pub views: SmallVec<Mode, 8>,
    /// Whether each captured view is contiguous, so that its strides need not be read.
    pub contiguous: SmallVec<bool, 8>,
    /// The axes of the range, from the one that varies slowest among a dispatch's items.
    pub axis_order: [u8; MAX_RANK],
}

impl Variant {
    /// Whether [`TILES`](crate::arguments::TILES) is the pattern's result.
    fn gives_result(&self) -> bool {
        self.is_only_tile || self.is_chained
    }
}

/// A view as a program sees it.
#[derive(Clone)]
pub struct Slot {
    /// Bytes in an element.
    pub element_size: usize,
    /// Where its address is in the arguments.
    pub address: usize,
    /// Whether the program touches it.
    pub is_used: bool,
    /// Whether the program changes it.
    pub is_written: bool,
}

/// One variant of a job, in IR that is not yet lowered for a target.
pub struct Shader {
    /// The entry point.
    pub program: Program,
    /// Invocations in a workgroup.
    pub threads: u32,
    /// Bytes in the shared arrays of its user's kernel.
    pub shared_bytes: usize,
    /// The last pass for WGSL, if that kernel has collective operations. Its views are then not `__restrict__` on CUDA.
    pub votes: Option<fn(Program, &[passes::Binding]) -> Program>,
    /// The views.
    pub slots: Vec<Slot>,
    /// How to read its record in the trap buffer.
    pub sites: Sites,
    /// Whether what it writes to [`TILES`](crate::arguments::TILES) is the pattern's result.
    pub gives_result: bool,
    /// The pass that its kernels' atomics need.
    pub atomics: Option<passes::atomics::Lowering>,
}

/// A function like [`build`].
pub type Build = fn(&Job, &Analysis, &Variant, Library) -> Result<Shader, Error>;

/// Traces the part of a program that runs the job's kernels.
type Run<'a> = dyn Fn(&Rc<Pattern>, &mut Tracer) -> Result<(), Error> + 'a;

/// Traces one variant of `job`. `library` matters only if the variant calls it.
pub fn build(job: &Job, analysis: &Analysis, variant: &Variant, library: Library) -> Result<Shader, Error> {
    build_around(job, analysis, variant, library, &|pattern, t| {
        match &job.reducer {
            _ if let (Some(compaction), Stage::Scan) = (job.compaction(), variant.stage) => {
                (compaction.trace)(compaction, pattern, t)
            }
            Some(_) if variant.stage == Stage::Scan => pattern.scan(t),
            Some(reducer) => pattern.reduce(t, reducer.is_commutative),
            None => pattern.for_each(t),
        }?;
        Ok(())
    })
}

fn build_around(
    job: &Job,
    analysis: &Analysis,
    variant: &Variant,
    library: Library,
    run: &Run,
) -> Result<Shader, Error> {
    let mut t = Tracer::default();
    t.group = variant.group;
    t.library = variant.calls_library.then_some(library);
    t.begin_reports();
    let bound = job.bind(&mut t, variant.is_small, variant.gives_result());
    t.views[FIRST_VIEW as usize..]
        .iter_mut()
        .zip(&variant.views)
        .for_each(|(view, mode)| view.is_checked = *mode == Mode::Checked);
    for (view, _) in t.views[FIRST_VIEW as usize..].iter_mut().zip(&variant.contiguous).filter(|(_, is)| **is) {
        view.strides = None;
    }
    let offsets = analysis.views.iter().map(|view| view.offsets.clone()).collect();
    let written = analysis.views.iter().map(|view| view.is_written).collect();
    let pattern = Rc::new(Pattern {
        items: Items { rank: job.index.0, variant: variant.clone(), written, offsets },
        bound,
        is_array: job.index.1,
    });
    run(&pattern, &mut t)?;
    if variant.has_loop_budget && analysis.may_loop {
        t.check_loop_budget();
    }
    let sites = t.end_reports(|t, item| pattern.items.coordinates(t, item))?;
    let mut slots: Vec<_> = t
        .views
        .iter()
        .map(|view| Slot {
            element_size: view.element.layout.size,
            address: view.address,
            is_used: false,
            is_written: false,
        })
        .collect();
    let mut program = passes::clean(t.b.finish());
    if let Some(compaction) = job.compaction() {
        program = (compaction.make_repeatable)(&program);
    }
    for instruction in program.instructions() {
        use crate::ir::Address::View;
        if let Op::Load(View(slot)) | Op::Store(View(slot)) | Op::Atomic(_, View(slot)) = instruction.op {
            slots[slot as usize].is_used = true;
            slots[slot as usize].is_written |= instruction.op.has_effect();
        }
    }
    Ok(Shader {
        program,
        threads: variant.group.threads,
        shared_bytes: 0,
        votes: None,
        slots,
        sites,
        gives_result: variant.gives_result(),
        atomics: t.atomics,
    })
}

/// Connects a job's kernels to an algorithm.
struct Pattern {
    items: Items,
    bound: BoundJob,
    is_array: bool,
}

impl Pattern {
    fn index(&self, coordinates: &[crate::ir::Value]) -> Val {
        crate::job::index_value(self.is_array, coordinates)
    }

    fn for_each(&self, t: &mut Tracer) -> Traced {
        let (tile, kernel) = (t.b.emit(Op::Builtin(Builtin::Group), Scalar::U32, &[]), &self.bound.kernels[0].call);
        self.each_in_tile(t, tile, &mut |t, _, coordinates| t.invoke(kernel, vec![self.index(coordinates)]))
    }

    /// Visits this invocation's items in the tile at position `tile`.
    fn each_in_tile(&self, t: &mut Tracer, tile: crate::ir::Value, visit: &mut items::Visit) -> Traced {
        let (Variant { group, run, .. }, kernel) = (&self.items.variant, &self.bound.kernels[0]);
        let thread = t.b.emit(Op::Builtin(Builtin::Thread), Scalar::U32, &[]);
        let first = t.b.mul(tile, u64::from(group.threads) * *run as u64);
        // Neighbouring invocations take neighbouring items, or fours of them, so that their accesses coalesce.
        let together = if self.items.is_wide() { 4 } else { 1 };
        let offset = t.b.mul(thread, together as u64);
        let first = t.b.add(first, offset);
        (0..*run).step_by(together).try_fold(Val::unit(), |_, position| {
            let item = t.b.add(first, position as u64 * u64::from(group.threads));
            self.items.run(t, item, together, Some(kernel), &Val::unit(), visit)
        })
    }

    fn apply(&self, t: &mut Tracer, role: Role, input: impl IntoIterator<Item = Val>) -> Traced {
        let mut input: Vec<_> = input.into_iter().collect();
        let input = if input.len() == 1 { input.remove(0) } else { Val::tuple(input) };
        t.invoke(&self.bound.reducer[role as usize], vec![input])
    }

    /// A closure for an algorithm to call.
    fn closure(self: &Rc<Self>, body: impl Fn(&Self, &mut Tracer, Vec<Val>) -> Traced + 'static) -> Val {
        let pattern = self.clone();
        Val::callable(move |t, arguments| body(&pattern, t, arguments))
    }
}
