//! Carries a type from the typed copy, which never runs, to the table of entries, which does.

use std::marker::PhantomData;

use super::{Callee, Entry, conjure, never};
use crate::element::{Constant, Element};

/// A zero-sized stand-in for the type `T`.
pub struct Slot<T>(PhantomData<fn(T) -> T>);

impl<T> Clone for Slot<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Slot<T> {}

impl<T> Slot<T> {
    /// A slot whose type is yet to be inferred.
    pub const NEW: Self = Self(PhantomData);

    /// The slot for the type of `value`.
    #[inline(always)]
    pub fn like(_value: &T) -> Self {
        Self::NEW
    }

    /// Learns the type of an expression.
    pub fn of(self, value: T) -> T {
        value
    }

    /// An expression of the slot's type.
    pub fn get(self) -> T {
        never()
    }

    /// Learns how to evaluate a constant.
    pub fn evaluate<R>(self, constant: T) -> R
    where
        T: Fn() -> R,
    {
        constant()
    }

    /// The entry for a call.
    pub fn callee(self) -> Entry
    where
        T: Callee,
    {
        T::entry()
    }

    /// The entry for a call whose name means the function `T` to rustc. A twin is found in another namespace, where
    /// a function of the user's does not hide one from a glob import.
    pub fn unless_shadowed(self, callee: Entry) -> Entry {
        let function = std::any::type_name::<T>();
        let is_same = match &callee {
            Entry::Function(source) => function.starts_with(source().definition.module),
            _ => function.starts_with("core::") || function.starts_with("granum::"),
        };
        if is_same { callee } else { Entry::Shadowed }
    }

    /// The entry for a literal.
    pub fn literal(self, value: T) -> Entry
    where
        T: Evaluated,
    {
        value.entry()
    }

    /// The entry for a named constant.
    pub fn constant<R: Evaluated>(self) -> Entry
    where
        T: Fn() -> R + Copy,
    {
        conjure::<T>()().entry()
    }

    /// The entry for a cast or a constructor.
    pub fn element(self) -> Entry
    where
        T: Element,
    {
        Entry::Type(T::describe())
    }
}

impl<T, const N: usize> Slot<[T; N]> {
    /// The entry for `[value; N]`.
    pub fn length(self) -> Entry {
        Entry::Length(N)
    }
}

impl<A: Element, F: Fn(A) -> String + Copy> Slot<(A, F)> {
    /// Learns the arguments of a message and how to format them.
    pub fn format(self, _arguments: A, _format: F) {}

    /// The entry for a message.
    pub fn message(self) -> Entry {
        Entry::Message(A::describe(), |bytes| conjure::<F>()(A::decode(bytes, 0)))
    }
}

/// The types of literals and named constants.
#[diagnostic::on_unimplemented(
    message = "a constant of type `{Self}` cannot be used in a kernel",
    note = "its type must be an `Element`: derive that, or add it to the bounds of a type parameter"
)]
pub trait Evaluated {
    /// The value, for the tracer.
    fn entry(self) -> Entry;
}

impl<T: Element> Evaluated for T {
    fn entry(self) -> Entry {
        Entry::Constant(Constant::of(self))
    }
}

impl Evaluated for &'static str {
    fn entry(self) -> Entry {
        Entry::Text(self)
    }
}

/// The entry for an `Option` of an element. Method lookup tries this before [`UnknownType`].
pub trait KnownType {
    /// The type.
    fn element_if_known(&self) -> Entry;
}

impl<T: Element> KnownType for Slot<T> {
    fn element_if_known(&self) -> Entry {
        self.element()
    }
}

/// The entry for any other `Option`.
pub trait UnknownType {
    /// Nothing.
    fn element_if_known(&self) -> Entry {
        Entry::Nothing
    }
}

impl<T> UnknownType for &Slot<T> {}

/// What `&mut` may not borrow: the tracer takes a reference to a reference for the inner one.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot borrow the reference `{Self}` mutably, since it cannot change what a variable refers to",
    note = "choose between references with `if`, or keep the values themselves"
)]
pub trait Redirectable {}

/// The check of a `&mut` that borrows a shared reference. Method lookup tries this before [`LendsOther`].
pub trait LendsReference<R> {
    /// Does not compile.
    fn lent(&self) -> Entry
    where
        R: Redirectable,
    {
        Entry::Nothing
    }
}

impl<'a, T: ?Sized> LendsReference<&'a T> for Slot<&mut &'a T> {}

/// The check of any other `&mut`.
pub trait LendsOther {
    /// Nothing.
    fn lent(&self) -> Entry {
        Entry::Nothing
    }
}

impl<T> LendsOther for &Slot<T> {}

/// Takes the references off a format argument.
pub trait Printable: Element {
    /// The value.
    fn kernels_format_only_numbers_and_other_elements(&self) -> Self {
        *self
    }
}

impl<T: Element> Printable for T {}
