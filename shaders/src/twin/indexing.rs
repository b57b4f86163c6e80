//! The host copy spells `a[i]` as a method call, because a view's elements cannot be borrowed. These are the methods
//! for when `a` turns out to be an array, or a type with a marked `Index` impl. The typed copy calls
//! `granum_indexed`, which learns the function behind the brackets.

use std::ops::{Index, IndexMut};

use super::operators::{Derived, Operands, Overload};
use super::{Builtin, Callee, Entry, Slot, never};
use crate::syntax::Operator;

const INDEX: u8 = Operator::Index as u8;
const INDEX_MUT: u8 = Operator::IndexMut as u8;

/// Indexing by `usize`.
pub trait ArrayIndexing<T> {
    /// `&self[index]`
    fn granum_at(&self, index: usize) -> &T;

    /// `&mut self[index]`
    fn granum_at_mut(&mut self, index: usize) -> &mut T;

    /// `self[index]`, in the typed copy.
    fn granum_indexed(&self, _index: usize, _callee: Slot<Builtin>) -> &mut T {
        never()
    }

    /// The same, where it is written.
    fn granum_indexed_mut(&self, _index: usize, _callee: Slot<Builtin>) -> &mut T {
        never()
    }

    /// `&mut self[index]`, about to be overwritten.
    #[inline(always)]
    #[track_caller]
    fn granum_put(&mut self, index: usize) -> &mut T {
        self.granum_at_mut(index)
    }
}

macro_rules! array_indexing {
    ($([$($generics:tt)*] $array:ty),*) => {$(
        impl<$($generics)*> ArrayIndexing<T> for $array {
            #[inline(always)]
            #[track_caller]
            fn granum_at(&self, index: usize) -> &T {
                &self[index]
            }

            #[inline(always)]
            #[track_caller]
            fn granum_at_mut(&mut self, index: usize) -> &mut T {
                &mut self[index]
            }
        }
    )*};
}
// An array that had to become a slice first would be borrowed before its index is evaluated, as in `a[a[0]] = 1`.
array_indexing!([T] [T], [T, const N: usize] [T; N]);

/// The same methods for a user's type.
#[expect(missing_docs, reason = "they are those of `ArrayIndexing`")]
pub trait OverloadedIndexing<I>: Index<I> + Sized {
    #[inline(always)]
    fn granum_at(&self, index: I) -> &Self::Output {
        &self[index]
    }

    #[inline(always)]
    fn granum_at_mut(&mut self, index: I) -> &mut Self::Output
    where
        Self: IndexMut<I>,
    {
        &mut self[index]
    }

    #[inline(always)]
    fn granum_put(&mut self, index: I) -> &mut Self::Output
    where
        Self: IndexMut<I>,
    {
        &mut self[index]
    }

    fn granum_indexed(&self, _index: I, _callee: Slot<Operands<INDEX, Self, I>>) -> &mut Self::Output
    where
        Self: Overload<INDEX, I>,
    {
        never()
    }

    fn granum_indexed_mut(&self, _index: I, _callee: Slot<Operands<INDEX_MUT, Self, I>>) -> &mut Self::Output
    where
        Self: Overload<INDEX_MUT, I>,
    {
        never()
    }
}

impl<I, T: Derived + Index<I>> OverloadedIndexing<I> for T {}

/// The entry for `IndexMut`, given the slot that has learnt of `Index`. Method lookup tries this before [`NoIndexMut`].
pub trait HasIndexMut {
    /// Its function.
    fn when_mutable(&self) -> Entry;
}

impl<T: Overload<INDEX_MUT, I>, I> HasIndexMut for Slot<Operands<INDEX, T, I>> {
    fn when_mutable(&self) -> Entry {
        Operands::<INDEX_MUT, T, I>::entry()
    }
}

/// The entry where `IndexMut` is an array's or a view's, or is not marked.
pub trait NoIndexMut {
    /// Nothing.
    fn when_mutable(&self) -> Entry {
        Entry::Nothing
    }
}

impl<T> NoIndexMut for &Slot<T> {}
