//! Turns syntax trees into IR, by running them on symbolic values.
//!
//! Calls are inlined, aggregates are taken apart, references are followed, and Rust's run-time checks become
//! branches. Code behind a constant condition is not visited at all.

mod atomic;
mod builtin;
mod call;
mod compare;
mod control;
mod expr;
mod failure;
mod memory;
mod merge;
mod operators;
mod pattern;
mod place;
mod storage;
mod value;

use std::rc::Rc;

pub use atomic::{AsAtomics, AtomicMethod, SharedElement};
pub use builtin::{CollectiveMethod, Cooperation, PositionMethod, Sequence, SharedArray};
pub use call::{Library, Routine};
pub use memory::{Held, Region, ViewState};
pub use place::Place;
use rustc_hash::FxHashMap;
pub use value::Val;

use crate::Error;
use crate::ir::{Builder, Group, Label, Scalar, Value, Var};
use crate::syntax::{Definition, Expr};
use crate::twin::{Entry, Function};

/// Why tracing an expression gave no value.
pub enum Stop {
    /// Control does not get past the expression.
    Diverged,
    /// The kernel cannot be compiled.
    Failed(Error),
}

impl From<Stop> for Error {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Failed(error) => error,
            Stop::Diverged => Self::Internal("the library's own code does not return".into()),
        }
    }
}

/// The outcome of tracing.
pub type Traced<T = Val> = Result<T, Stop>;

/// Separates the outcome that ends only a branch from the one that ends the trace.
pub fn reached<T>(outcome: Traced<T>) -> Traced<Option<T>> {
    match outcome {
        Err(Stop::Diverged) => Ok(None),
        outcome => outcome.map(Some),
    }
}

/// One call of a function or closure.
#[derive(Clone)]
struct Frame {
    function: Rc<Function>,
    locals: Vec<Option<Place>>,
    /// For each label in scope, its position in [`Tracer::exits`].
    labels: Vec<(u32, usize)>,
}

/// A block or loop that is being traced.
struct Exit {
    label: Label,
    /// In an unrolled loop, the block of the current trip.
    trip: Option<Label>,
    result: merge::Merge,
}

/// The state of one trace.
#[derive(Default)]
pub struct Tracer {
    /// The program so far.
    pub b: Builder,
    /// The conditions of the `if`s whose first branch is being traced.
    facts: Vec<Value>,
    /// The views that the program can reach, by slot.
    pub views: Vec<ViewState>,
    /// The structs of views that are captured whole. Their parts refer to their fields, which so stay read-only.
    pub captured_structs: Vec<&'static crate::element::Adt>,
    /// The shape of a workgroup.
    pub group: Group,
    /// What the user's kernel has of the workgroup.
    pub cooperation: Cooperation,
    /// The functions that the target has its own code for.
    pub library: Option<Library>,
    /// The trace met `if_on_host!` or `if_on_device!`, so it does not tell all that the CPU does.
    pub host_differs: bool,
    /// The pass that the atomics so far need.
    pub atomics: Option<crate::passes::atomics::Lowering>,
    /// The checks and messages so far.
    pub failures: failure::Failures,
    frames: Vec<Frame>,
    exits: Vec<Exit>,
    /// Each `move` closure that has mutable variables, with those and its code.
    closures_with_state: Vec<(Val, Frame, &'static Expr)>,
    tables: FxHashMap<(Scalar, Vec<u64>), Var>,
}

impl Tracer {
    fn frame(&self) -> &Frame {
        self.frames.last().expect("a function is being traced")
    }

    fn frame_mut(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("a function is being traced")
    }

    pub(crate) fn definition(&self) -> &'static Definition {
        self.frame().function.definition
    }

    fn entry(&self, position: u32) -> Entry {
        self.frame().function.entries[position as usize].clone()
    }

    /// Ends the trace because the code does something that only the tracer can see is impossible on a GPU.
    pub(crate) fn refuse<T>(&self, reason: impl std::fmt::Display) -> Traced<T> {
        let Definition { name, file, .. } = self.definition();
        Err(Stop::Failed(Error::Unsupported(format!("{reason} (in `{name}`, {file})"))))
    }
}

/// Inlines a routine that takes and gives scalars. Its checks are left out.
pub fn inline_routine(b: &mut Builder, routine: Function, args: &[Value]) -> Result<Value, Error> {
    let mut tracer = Tracer { b: std::mem::take(b), ..Tracer::default() };
    let result = tracer.call(Rc::new(routine), args.iter().copied().map(Val::Scalar).collect());
    let result = result.and_then(|result| tracer.scalar(result));
    *b = tracer.b;
    Ok(result?)
}
