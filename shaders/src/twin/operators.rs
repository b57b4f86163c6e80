//! Finds the `#[host_device]` impl behind an operator.
//!
//! Method lookup on `&&&&Operands` tries the traits here from the most references to the fewest, and takes the first
//! whose bounds can hold. So a marked impl wins, an unmarked one on a user's type is a compile error, and the rest
//! (numbers, comparisons and generic code) is left to the tracer, which sees the actual operands.

use std::cmp::Ordering;
use std::marker::PhantomData;

use super::{Callee, Entry, FunctionSource};
use crate::element::Element;
use crate::syntax::Operator;

/// Implemented by `#[host_device] impl Add<Rhs> for T` and its like. `OP` is an [`Operator`].
#[diagnostic::on_unimplemented(
    message = "this operator between `{Self}` and `{Rhs}` is host-only",
    label = "cannot be used in a kernel",
    note = "mark the operator's `impl` block `#[host_device]`"
)]
pub trait Overload<const OP: u8, Rhs> {
    /// The operator's function, or `None` for a number's own.
    const SOURCE: Option<FunctionSource>;
}

/// Implemented by `#[derive(Element)]`.
pub trait Derived {}
impl<T: Derived> Derived for &T {}

/// The types on both sides of an operator. A unary one has `()` on the right.
pub struct Operands<const OP: u8, A, B>(PhantomData<fn(A, B) -> A>);

impl<const OP: u8, A, B> Clone for Operands<OP, A, B> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<const OP: u8, A, B> Copy for Operands<OP, A, B> {}

impl<const OP: u8, A, B> Operands<OP, A, B> {
    /// Operands whose types are yet to be inferred.
    pub const NEW: Self = Self(PhantomData);

    /// Learns the type on the left.
    pub fn left(self, value: A) -> A {
        value
    }

    /// Learns the type on the left of an assignment.
    pub fn place(self, place: &mut A) -> &mut A {
        place
    }

    /// Learns the type on the right.
    pub fn right(self, value: B) -> B {
        value
    }
}

impl<const OP: u8, A: Overload<OP, B>, B> Callee for Operands<OP, A, B> {
    fn entry() -> Entry {
        entry(A::SOURCE)
    }
}

/// An operator whose operands on numbers have one type.
pub trait Symmetric {}

macro_rules! symmetric {
    ($($op:ident)*) => {$(impl Symmetric for Operands<{ Operator::$op as u8 }, (), ()> {})*};
}
symmetric!(Add Sub Mul Div Rem BitAnd BitOr BitXor Eq Lt);
symmetric!(AddAssign SubAssign MulAssign DivAssign RemAssign BitAndAssign BitOrAssign BitXorAssign);

// Lookup takes `Overloaded` while an operand's type is still open, so numbers have to qualify for it.
macro_rules! numbers {
    ($($number:ty)*) => {$(
        impl<const OP: u8> Overload<OP, $number> for $number where Operands<OP, (), ()>: Symmetric {
            const SOURCE: Option<FunctionSource> = None;
        }

        impl<const OP: u8> Overload<OP, ()> for $number where Operands<OP, (), ()>: Unary {
            const SOURCE: Option<FunctionSource> = None;
        }
    )*};
}
numbers!(bool u8 i8 u16 i16 u32 i32 u64 i64 usize isize f32 f64);

/// An operator with one operand.
pub trait Unary {}
impl Unary for Operands<{ Operator::Neg as u8 }, (), ()> {}
impl Unary for Operands<{ Operator::Not as u8 }, (), ()> {}

/// The operator has a marked impl.
pub trait Overloaded {
    /// The impl's function.
    fn overload(&self) -> Option<FunctionSource>;

    /// The entry for the operator.
    fn operator(&self) -> Entry {
        entry(self.overload())
    }
}

impl<const OP: u8, A: Overload<OP, B>, B> Overloaded for &&&Operands<OP, A, B> {
    fn overload(&self) -> Option<FunctionSource> {
        A::SOURCE
    }
}

/// The entry for an operator with this function.
pub fn entry(source: Option<FunctionSource>) -> Entry {
    source.map_or(Entry::Nothing, Entry::Function)
}

macro_rules! unmarked {
    ($name:ident, $side:ident, $($reference:tt)*) => {
        /// An operand is of a user's type, so the impl should have been marked.
        pub trait $name<const OP: u8, A, B> {
            /// Does not compile.
            fn operator(&self) -> Entry where A: Overload<OP, B> {
                entry(A::SOURCE)
            }
        }

        impl<const OP: u8, A, B> $name<OP, A, B> for $($reference)* Operands<OP, A, B> where $side: Derived {}
    };
}
unmarked!(LeftDerived, A, &&);
unmarked!(RightDerived, B, &);

/// The tracer decides.
pub trait Builtin {
    /// The entry for the operator.
    fn operator(&self) -> Entry {
        Entry::Nothing
    }
}

impl<const OP: u8, A, B> Builtin for Operands<OP, A, B> {}

/// The operator has no marked impl.
pub trait NoOverload {
    /// Nothing.
    fn overload(&self) -> Option<FunctionSource> {
        None
    }
}

impl<const OP: u8, A, B> NoOverload for Operands<OP, A, B> {}

/// The host's comparison of `T`s by `OP`, which is `Eq`, `Lt` or `Cmp`.
pub struct Comparison<T, const OP: u8>(pub PhantomData<T>);

/// The type has the comparison.
pub trait Compares {
    /// Compares two stored values. For `==`, values that differ are unordered.
    fn compare(&self, a: &[u8], b: &[u8]) -> Option<Option<Ordering>>;
}

impl<T: Element + PartialEq> Compares for &Comparison<T, { Operator::Eq as u8 }> {
    fn compare(&self, a: &[u8], b: &[u8]) -> Option<Option<Ordering>> {
        Some((T::decode(a, 0) == T::decode(b, 0)).then_some(Ordering::Equal))
    }
}

impl<T: Element + PartialOrd> Compares for &Comparison<T, { Operator::Lt as u8 }> {
    fn compare(&self, a: &[u8], b: &[u8]) -> Option<Option<Ordering>> {
        Some(T::decode(a, 0).partial_cmp(&T::decode(b, 0)))
    }
}

impl<T: Element + Ord> Compares for &Comparison<T, { Operator::Cmp as u8 }> {
    fn compare(&self, a: &[u8], b: &[u8]) -> Option<Option<Ordering>> {
        Some(Some(T::decode(a, 0).cmp(&T::decode(b, 0))))
    }
}

/// The type is not known to have the comparison.
pub trait CannotCompare {
    /// Nothing.
    fn compare(&self, _: &[u8], _: &[u8]) -> Option<Option<Ordering>> {
        None
    }
}

impl<T, const OP: u8> CannotCompare for Comparison<T, OP> {}

/// Gives another crate's type its operators, from marked functions: an [`Overload`] for each, and a function for its
/// [`Adt`](crate::element::Adt). A row starts with the right operand, as that function gets it and as a type.
macro_rules! overloads {
    (fn $lookup:ident for $left:ty { $($scalar:pat, $right:ty: $($op:ident $function:ident),*;)* } Neg $neg:ident) => {
        $($(overloads!(@one $left, $op, $right, $function::twin($crate::twin::any(), $crate::twin::any()));)*)*
        overloads!(@one $left, Neg, (), $neg::twin($crate::twin::any()));

        pub fn $lookup(
            op: $crate::syntax::Operator,
            right: Option<$crate::ir::Scalar>,
        ) -> Option<$crate::twin::FunctionSource> {
            use $crate::{syntax::Operator, twin::operators::Overload};
            match (op, right) {
                $($((Operator::$op, $scalar) => <$left as Overload<{ Operator::$op as u8 }, $right>>::SOURCE,)*)*
                (Operator::Neg, _) => <$left as Overload<{ Operator::Neg as u8 }, ()>>::SOURCE,
                _ => None,
            }
        }
    };
    (@one $left:ty, $op:ident, $right:ty, $call:expr) => {
        #[diagnostic::do_not_recommend]
        impl $crate::twin::operators::Overload<{ $crate::syntax::Operator::$op as u8 }, $right> for $left {
            const SOURCE: Option<$crate::twin::FunctionSource> = Some(|| $crate::twin::function_of(|| $call));
        }
    };
}
pub(crate) use overloads;
