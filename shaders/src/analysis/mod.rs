//! What a job does with its views, found by tracing one iteration with a symbolic index.
//!
//! With the actual range and arguments, this tells the runtime which bounds checks cannot fail, which part of a view
//! a dispatch touches, and whether iterations write to distinct elements.

mod stores;
mod term;

pub(crate) use term::Fallback;
pub use term::{Linear, Term};

use crate::Error;
use crate::arguments::{FIRST_VIEW, MAX_RANK, PARTIALS};
use crate::ir::{Atomic, Binary, Instruction, Op, Program, Scalar, Statement, Value};
use crate::job::{Job, Role, index_value};
use crate::trace::{Traced, Tracer, Val, reached};

/// Trips assumed of a loop when estimating cost.
const LOOP_WEIGHT: usize = 64;
/// The longest distance that counts as an offset.
const FURTHEST: usize = 1 << 24;

/// How a job uses one view.
pub struct Footprint {
    /// Whether it loads from the view.
    pub is_read: bool,
    /// Whether it stores to the view.
    pub is_written: bool,
    /// Whether each iteration that does not fail stores a whole element, and none loads.
    pub is_replaced: bool,
    /// Whether its accesses are atomic.
    pub is_atomic: bool,
    /// Each distinct index that it uses, with `None` for a coordinate that depends on data or is too involved.
    pub indices: Vec<Vec<Option<Term>>>,
    /// The same indices as distances from the iteration's own, if each is a constant one, and otherwise none.
    pub offsets: Vec<Vec<isize>>,
}

/// How far `index` is from the iteration's own index, if that is constant and short.
fn offsets(index: &[Option<Term>]) -> Option<Vec<isize>> {
    let offset = |(axis, term): (usize, &Option<Term>)| {
        let linear = term.as_ref().filter(|term| !term.has_argument())?.evaluate(&[])?;
        let own = Linear { constant: linear.constant, ..Term::Index(axis).evaluate(&[])? };
        (axis < MAX_RANK && linear == own && linear.constant.unsigned_abs() <= FURTHEST).then_some(linear.constant)
    };
    index.iter().enumerate().map(offset).collect()
}

/// What is known of a job before any launch.
pub struct Analysis {
    /// The captured views, from [`FIRST_VIEW`] on.
    pub views: Vec<Footprint>,
    /// Whether the first kernel stores to a view.
    pub first_kernel_writes: bool,
    /// Whether the reducer's join has a check.
    pub join_can_fail: bool,
    /// Whether the join has no check and no float, so that it gives the same however its terms are grouped.
    pub join_is_exact: bool,
    /// Whether the CPU runs code that the trace did not see.
    pub host_differs: bool,
    /// Instructions in one iteration.
    pub size: usize,
    /// An estimate of the instructions that one iteration runs.
    pub cost: usize,
    /// Whether an iteration has a loop.
    pub has_loop: bool,
    /// Whether it has one, or an operation that some targets do with one.
    pub may_loop: bool,
    /// What it asks of its teams, if it has any.
    pub teams: Option<Box<crate::schedule::TeamUsage>>,
}

/// Analyses `job`, and so finds any reason why no device could run it.
pub fn analyse(job: &Job) -> Result<Analysis, Error> {
    let mut t = Tracer::default();
    t.begin_reports();
    let bound = job.bind(&mut t, false, false);
    t.views.iter_mut().for_each(|view| view.strides = None);
    let coordinates: Vec<_> =
        (0..job.index.0 as u8).map(|axis| t.b.emit(Op::Index(axis), Scalar::USIZE, &[])).collect();
    let index = index_value(job.index.1, &coordinates);
    let mut attempt = |callee: &Val, input: Val| -> Traced<Option<Val>> {
        let mut output = None;
        t.catching(Val::unit(), |t| {
            output = reached(t.invoke(callee, vec![input]))?;
            Ok(Val::unit())
        })?;
        Ok(output)
    };
    let item = bound
        .kernels
        .first()
        .map(|first| attempt(&first.call, index.clone()))
        .transpose()
        .map_err(Error::from)?
        .flatten();
    let (mut join_can_fail, mut join_is_exact) = (false, false);
    if job.reducer.is_some() {
        let unknown = t.element_at(PARTIALS, coordinates[0]);
        let mut rest = |t: &mut Tracer| {
            let (role, unknown) = (|role: Role| &bound.reducer[role as usize], t.load(&unknown)?);
            let pair = Val::tuple([unknown.clone(), unknown.clone()]);
            let lift = item.clone().map(|item| (Role::Lift, Val::tuple([item, index.clone()])));
            for (which, input) in [(Role::Identity, Val::unit()), (Role::Join, pair.clone()), (Role::Finish, unknown)]
                .into_iter()
                .chain(lift)
            {
                let (sites, start) = (t.failures.count(), t.b.size());
                t.catching(Val::unit(), |t| t.invoke(role(which), vec![input]).map(|_| Val::unit()))?;
                if matches!(which, Role::Join) {
                    join_can_fail = t.failures.count() > sites;
                    join_is_exact = !join_can_fail && !(start..t.b.size()).any(|at| has_float(&t.b, Value(at as u32)));
                }
            }
            let Some(second) = bound.kernels.get(1) else { return Ok(Val::unit()) };
            if job.compaction().is_some() {
                let input = item.clone().map(|item| Val::tuple([pair.parts()[0].clone(), item]));
                return input.map_or(Ok(Val::unit()), |input| t.invoke(&second.call, vec![input]));
            }
            t.catching(Val::unit(), |t| {
                let prefix = t.invoke(role(Role::Prefix), vec![pair])?;
                t.invoke(&second.call, vec![Val::tuple([index.clone(), prefix])])
            })
        };
        rest(&mut t)?;
    }

    let first_kernel_writes =
        bound.kernels.first().is_some_and(|first| first.slots.clone().any(|slot| t.views[slot as usize].is_written));
    let program = std::mem::take(&mut t.b).finish();
    Ok(Analysis { join_can_fail, join_is_exact, ..summarise(&t, &program, first_kernel_writes, |_, _| None) })
}

/// What `t` has found in tracing `program`.
pub(crate) fn summarise(t: &Tracer, program: &Program, first_kernel_writes: bool, fallback: Fallback) -> Analysis {
    let footprint = |(slot, view): (u32, &crate::trace::ViewState)| {
        let mut indices = Vec::new();
        for index in &view.indices {
            let terms = index.iter().map(|&coordinate| Term::of(program, coordinate, 0, fallback)).collect();
            if !indices.contains(&terms) {
                indices.push(terms);
            }
        }
        let offsets = indices.iter().map(|index: &Vec<_>| offsets(index)).collect::<Option<_>>().unwrap_or_default();
        // Only x86-64 has a use for it, and a page's download is smaller without.
        let may_replace = cfg!(target_arch = "x86_64") && view.is_written && !view.is_read && !view.is_shared;
        let is_replaced =
            may_replace && stores::are_whole(program, t.failures.notes[0], slot, view.element.layout.size);
        Footprint {
            is_replaced,
            offsets,
            is_read: view.is_read,
            is_written: view.is_written,
            is_atomic: view.is_shared,
            indices,
        }
    };
    Analysis {
        views: (0..).zip(&t.views).skip(FIRST_VIEW as usize).map(footprint).collect(),
        first_kernel_writes,
        join_can_fail: false,
        join_is_exact: false,
        host_differs: t.host_differs,
        size: cost(program, &program.body, 1),
        cost: cost(program, &program.body, LOOP_WEIGHT),
        has_loop: program.has_loop(),
        teams: None,
        may_loop: program.has_loop() || program.instructions().into_iter().any(is_emulated_by_loop),
    }
}

fn has_float(program: &Program, value: Value) -> bool {
    program[value].args.iter().chain([&value]).any(|&value| program[value].ty.is_float())
}

fn is_emulated_by_loop(&Instruction { op, ty, .. }: &Instruction) -> bool {
    match op {
        Op::Binary(Binary::Rem) => ty.is_float() || ty.size() == 8,
        Op::Binary(Binary::Div) => ty.is_integer() && ty.size() == 8,
        Op::Atomic(op, _) => op == Atomic::CompareExchange || ty != Scalar::U32,
        Op::Store(_) => ty.size() < 4,
        _ => false,
    }
}

fn cost(program: &Program, block: &[Statement], trips: usize) -> usize {
    let of = |statement: &Statement| match statement {
        Statement::Do(value) => {
            usize::from(!matches!(program[*value].op, Op::Set(_) | Op::Word(_) | Op::Argument | Op::Bitcast))
        }
        Statement::If(_, yes, no) => cost(program, yes, trips).saturating_add(cost(program, no, trips)),
        Statement::Block(_, body) => cost(program, body, trips),
        Statement::Loop(_, body) => cost(program, body, trips).saturating_mul(trips),
        Statement::Break(_) | Statement::Continue(_) => 0,
    };
    block.iter().map(of).fold(0, usize::saturating_add)
}
