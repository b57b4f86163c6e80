//! What the macros' output calls so that rustc, not the macro, resolves types, generics and traits.
//!
//! A kernel or marked function is expanded three times:
//! 1. The **host copy** is the CPU back end.
//! 2. The **typed copy** sits in dead code, where rustc infers types but does not check borrows. Each literal, cast,
//!    operator and call in it passes through a zero-sized [`Slot`], which so learns the type that rustc chose.
//! 3. The **syntax tree** is a constant. With one [`Entry`] read out of each slot it makes a [`Function`], which the
//!    tracer turns into IR.
//!
//! Both copies reach a function through its **twin**: a sibling with the same signature that returns the result in a
//! [`Twin`], whose type says where the callee's own tree is. A function with no twin is host-only, so calling it does
//! not compile.

mod attempt;
mod indexing;
pub mod library;
pub mod operators;
mod slot;

use std::marker::PhantomData;

pub use attempt::{Attempt, Returns};
pub use slot::Slot;

use crate::element::{Constant, Type};
use crate::syntax::{At, Definition};
use crate::trace::{Traced, Tracer, Val};

/// A syntax tree with the types of one instantiation.
#[derive(Clone)]
pub struct Function {
    /// The tree.
    pub definition: &'static Definition,
    /// What the tree's typed nodes refer to.
    pub entries: Vec<Entry>,
}

/// Gives a [`Function`] on demand, so that a recursive one can be described at all.
pub type FunctionSource = fn() -> Function;

/// Traces a call, given the function's name and its arguments. A receiver comes as a reference to its place.
pub type Extension = fn(&mut Tracer, &str, Vec<Val>, At) -> Traced;

/// Formats values from their stored form.
pub type Formatter = fn(&[u8]) -> String;

/// What rustc found out about one node of a syntax tree.
#[derive(Clone)]
pub enum Entry {
    /// Nothing that the tracer cannot tell from the operands, or from a function's name.
    Nothing,
    /// A value.
    Constant(Constant),
    /// An integer in a pattern, which takes the type of what it is matched with.
    Integer(i128),
    /// A float in a pattern, in both precisions.
    Float(f32, f64),
    /// A string.
    Text(&'static str),
    /// A type. For a call, it is what a function that the tracer knows by name gives.
    Type(Type),
    /// The length of an array.
    Length(usize),
    /// A marked function.
    Function(FunctionSource),
    /// A function with its own code in the tracer, which only programs that call it link.
    Extension(Extension),
    /// The call's name is that of a host function, which hides the marked one that the twin belongs to.
    Shadowed,
    /// The type of a message's arguments, and how to format them.
    Message(Type, Formatter),
}

/// The type by which a [`Twin`] identifies its callee.
pub trait Callee {
    /// What the tracer is to call.
    fn entry() -> Entry;
}

impl<F: Fn() -> Function + Copy> Callee for F {
    fn entry() -> Entry {
        Entry::Function(|| conjure::<F>()())
    }
}

/// The callee of a function that the tracer implements itself.
pub struct Builtin;

impl Callee for Builtin {
    fn entry() -> Entry {
        Entry::Nothing
    }
}

/// The one value of a closure type that captures nothing.
#[inline(always)]
pub fn conjure<F: Copy>() -> F {
    const { assert!(size_of::<F>() == 0, "a kernel needs a constant here, not a variable") };
    // SAFETY: `F` has no bytes that could be invalid, and it is `Copy`, so holding one more of it means nothing.
    unsafe { std::mem::zeroed() }
}

/// Marks a function that may be called from anywhere.
pub struct Anywhere;
/// Marks a `#[device]` function.
pub struct DeviceOnly<Owner: ?Sized>(PhantomData<Owner>);
/// Marks a function that leaves its receiver alone.
pub struct Reads;
/// Marks a method that takes `&mut self`.
pub struct Mutates;

/// The targets that a `#[host_device]` function may call.
#[diagnostic::on_unimplemented(
    message = "a `#[host_device]` function cannot call a `#[device]` function (`{Self}`)",
    label = "this is a `#[device]` function",
    note = "mark the callee `#[host_device]`, or the caller `#[device]`, or put the call in `if_on_device!`"
)]
pub trait RunsOnHost {}
impl RunsOnHost for Anywhere {}

/// What the host would need in order to call a `#[device]` function.
#[diagnostic::on_unimplemented(
    message = "a `#[device]` function (`{Self}`) can be called only from a kernel or another `#[device]` function",
    label = "called from the host",
    note = "to call it from the host too, mark it `#[host_device]`"
)]
pub trait CalledFromKernel<Result = ()> {}
impl<T> CalledFromKernel<Uncalled> for T {}

/// What the stand-in for a `#[device]` function gives in the typed copy.
pub enum Uncalled {}

/// Where a function can be called from.
pub trait CallTarget {
    /// What the function that the host finds under its name gives, if its twin gives `R`.
    type HostResult<R>;
}

impl CallTarget for Anywhere {
    type HostResult<R> = R;
}

impl<Owner: ?Sized> CallTarget for DeviceOnly<Owner> {
    type HostResult<R> = Uncalled;
}

/// The methods that may be called on a copy of a captured value.
#[diagnostic::on_unimplemented(
    message = "this method takes `&mut self`, and here it would change only a copy",
    label = "the change would be lost",
    note = "to change an element of a view, write `(&mut y[i]).method()`",
    note = "a captured variable cannot be changed; to accumulate a result, use `parallel_reduce`"
)]
pub trait KeepsReceiver {}
impl KeepsReceiver for Reads {}

/// The result of a call, with what is known of the callee in its type.
pub struct Twin<R, C, Target = Anywhere, Receiver = Reads>(R, PhantomData<(C, Target, Receiver)>);

impl<R, C, Target, Receiver> Twin<R, C, Target, Receiver> {
    /// Wraps the result of `callee`.
    #[inline(always)]
    pub fn new(result: R, _callee: C) -> Self {
        Self(result, PhantomData)
    }

    /// The result.
    #[inline(always)]
    pub fn result(self) -> R {
        self.0
    }

    /// The result, in the typed copy, where `_slot` learns the callee.
    pub fn noted(self, _slot: Slot<C>) -> R {
        self.0
    }

    /// Gives its type to a call, in the typed copy, of the function that the host finds under the callee's name.
    pub fn host_result(&self, _result: Target::HostResult<R>)
    where
        Target: CallTarget,
    {
    }

    /// Compiles only if the host may make the call too.
    pub fn in_host_device(self) -> Self
    where
        Target: RunsOnHost,
    {
        self
    }

    /// Compiles only if the receiver is not changed.
    pub fn on_copy(self) -> Self
    where
        Receiver: KeepsReceiver,
    {
        self
    }
}

/// The function whose twin `call` would call.
pub fn function_of<R, C: Callee, Target>(_call: impl FnOnce() -> Twin<R, C, Target>) -> Function {
    let Entry::Function(source) = C::entry() else { panic!("a builtin has no syntax tree") };
    source()
}

/// Starts dead code.
#[inline(always)]
pub fn never() -> ! {
    unreachable!("the typed copy of a kernel is never run")
}

/// A value of any type, for dead code.
pub fn any<T>() -> T {
    never()
}

/// The traits whose methods the macros' output calls.
pub mod methods {
    pub use super::indexing::{ArrayIndexing as _, HasIndexMut as _, NoIndexMut as _, OverloadedIndexing as _};
    pub use super::library::{
        ArrayTwins as _, BoolTwins as _, CloneTwins as _, DefaultTwins as _, FloatTwins as _, FromTwins as _,
        IntegerTwins as _, IntoTwins as _, IteratorTwins as _, OptionTwins as _, OrdTwins as _, OrderingTwins as _,
        PartialOrdTwins as _, RangeTwins as _, SignedTwins as _, SliceTwins as _, TotalTwins as _, UnsignedTwins as _,
    };
    pub use super::operators::{Builtin as _, LeftDerived as _, NoOverload as _, Overloaded as _, RightDerived as _};
    pub use super::slot::{KnownType as _, LendsOther as _, LendsReference as _, Printable as _, UnknownType as _};
    pub use crate::element::{HalfTwins as _, ResultTwins as _};
}
