//! Numbers that iterations change together. This file is the CPU's side; `trace::atomic` is the GPUs'.

use std::cell::UnsafeCell;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI32, AtomicI64, AtomicIsize, AtomicU32, AtomicU64, AtomicUsize};

use granum_macros::{builtin, host_device};

use crate::element::{Adt, Element, Kind, Shape, Type, Variant};
use crate::trace::AtomicMethod;

/// A number that any iteration may read and change, one indivisible step at a time.
///
/// The methods are those of [`AtomicU32`], without the ordering: each is relaxed, so it orders no other access to
/// memory. Integers wrap.
#[repr(transparent)]
pub struct Atomic<T>(UnsafeCell<T>);

// SAFETY: every access is atomic.
unsafe impl<T: AtomicNumber> Sync for Atomic<T> {}

/// The types that have atomics: `u32`, `i32`, `u64`, `i64`, `usize`, `isize`, `f32` and `f64`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no atomic operations",
    note = "integers and floats of 32 and 64 bits have them; to combine other elements, use `parallel_scatter`"
)]
pub trait AtomicNumber: Element + sealed::Number {}

/// The [`AtomicNumber`]s that have bitwise operations.
#[diagnostic::on_unimplemented(message = "`{Self}` has no bitwise atomic operations", note = "only integers have them")]
pub trait AtomicInteger: AtomicNumber + sealed::Integer {}

mod sealed {
    use super::Atomic;

    pub trait Number: Sized {
        fn atomic_load(cell: &Atomic<Self>) -> Self;
        fn atomic_store(cell: &Atomic<Self>, value: Self);
        fn atomic_swap(cell: &Atomic<Self>, value: Self) -> Self;
        fn atomic_compare_exchange(cell: &Atomic<Self>, current: Self, new: Self) -> Result<Self, Self>;
        fn atomic_add(cell: &Atomic<Self>, value: Self) -> Self;
        fn atomic_sub(cell: &Atomic<Self>, value: Self) -> Self;
        fn atomic_min(cell: &Atomic<Self>, value: Self) -> Self;
        fn atomic_max(cell: &Atomic<Self>, value: Self) -> Self;
    }

    pub trait Integer: Sized {
        fn atomic_and(cell: &Atomic<Self>, value: Self) -> Self;
        fn atomic_or(cell: &Atomic<Self>, value: Self) -> Self;
        fn atomic_xor(cell: &Atomic<Self>, value: Self) -> Self;
    }
}

#[builtin(AtomicMethod)]
impl<T: AtomicNumber> Atomic<T> {
    /// The value.
    #[inline(always)]
    pub fn load(&self) -> T {
        T::atomic_load(self)
    }

    /// Sets the value.
    #[inline(always)]
    pub fn store(&self, value: T) {
        T::atomic_store(self, value);
    }

    /// Sets the value, and gives the old one.
    #[inline(always)]
    pub fn swap(&self, value: T) -> T {
        T::atomic_swap(self, value)
    }

    /// Sets the value to `new` if it has the bits of `current`. Gives the old one, in `Ok` if it had and otherwise
    /// in `Err`. It never fails spuriously.
    #[inline(always)]
    pub fn compare_exchange(&self, current: T, new: T) -> Result<T, T> {
        T::atomic_compare_exchange(self, current, new)
    }

    /// Adds to the value, and gives the old one.
    #[inline(always)]
    pub fn fetch_add(&self, value: T) -> T {
        T::atomic_add(self, value)
    }

    /// Subtracts from the value, and gives the old one.
    #[inline(always)]
    pub fn fetch_sub(&self, value: T) -> T {
        T::atomic_sub(self, value)
    }

    /// Keeps the lesser value, and gives the old one. As in [`f32::min`], a number beats a NaN. `-0.0` is less than `0.0`.
    #[inline(always)]
    pub fn fetch_min(&self, value: T) -> T {
        T::atomic_min(self, value)
    }

    /// Keeps the greater value, and gives the old one. Floats compare as in [`fetch_min`](Self::fetch_min).
    #[inline(always)]
    pub fn fetch_max(&self, value: T) -> T {
        T::atomic_max(self, value)
    }
}

#[builtin(AtomicMethod)]
impl<T: AtomicInteger> Atomic<T> {
    /// Clears the bits that `value` lacks, and gives the old value.
    #[inline(always)]
    pub fn fetch_and(&self, value: T) -> T {
        T::atomic_and(self, value)
    }

    /// Sets the bits of `value`, and gives the old value.
    #[inline(always)]
    pub fn fetch_or(&self, value: T) -> T {
        T::atomic_or(self, value)
    }

    /// Flips the bits of `value`, and gives the old value.
    #[inline(always)]
    pub fn fetch_xor(&self, value: T) -> T {
        T::atomic_xor(self, value)
    }
}

#[host_device]
impl<T: AtomicNumber> Atomic<T> {
    /// Replaces the value by what `update` makes of it, unless that is `None`. Gives the old value, in `Ok` if it was
    /// replaced. `update` runs again whenever another iteration gets in first.
    #[doc(alias = "fetch_update")]
    pub fn try_update(&self, mut update: impl FnMut(T) -> Option<T>) -> Result<T, T> {
        let mut old = self.load();
        while let Some(new) = update(old) {
            match self.compare_exchange(old, new) {
                Ok(old) => return Ok(old),
                Err(actual) => old = actual,
            }
        }
        Err(old)
    }
}

impl<T> Atomic<T> {
    /// The numbers in `slice` as atomics.
    #[doc(hidden)]
    #[inline(always)]
    pub fn from_mut_slice(slice: &mut [T]) -> &[Self] {
        const { assert!(align_of::<T>() == size_of::<T>(), "this target does not align the type as its atomics need") };
        // SAFETY: the two types have one representation, and the slice is borrowed mutably.
        unsafe { &*(std::ptr::from_mut(slice) as *const [Self]) }
    }

    /// # Safety
    /// `A` must be the standard atomic of the size of `T`.
    #[inline(always)]
    unsafe fn standard<A>(&self) -> &A {
        // SAFETY: an `Atomic` is made only of a number that is aligned to its size.
        unsafe { &*self.0.get().cast() }
    }
}

macro_rules! integers {
    ($($type:ty: $atomic:ty),*) => {$(
        impl AtomicNumber for $type {}
        impl AtomicInteger for $type {}

        impl sealed::Number for $type {
            integers!(@ $atomic, atomic_load load() -> Self);
            integers!(@ $atomic, atomic_store store(value) -> ());
            integers!(@ $atomic, atomic_swap swap(value) -> Self);
            integers!(@ $atomic, atomic_compare_exchange compare_exchange(current, new) -> Result<Self, Self>, Relaxed);
            integers!(@ $atomic, atomic_add fetch_add(value) -> Self);
            integers!(@ $atomic, atomic_sub fetch_sub(value) -> Self);
            integers!(@ $atomic, atomic_min fetch_min(value) -> Self);
            integers!(@ $atomic, atomic_max fetch_max(value) -> Self);
        }

        impl sealed::Integer for $type {
            integers!(@ $atomic, atomic_and fetch_and(value) -> Self);
            integers!(@ $atomic, atomic_or fetch_or(value) -> Self);
            integers!(@ $atomic, atomic_xor fetch_xor(value) -> Self);
        }
    )*};
    (@ $atomic:ty, $name:ident $method:ident($($operand:ident),*) -> $result:ty $(, $failure:ident)?) => {
        #[inline(always)]
        fn $name(cell: &Atomic<Self> $(, $operand: Self)*) -> $result {
            // SAFETY: the table below pairs each type with its own atomic.
            unsafe { cell.standard::<$atomic>() }.$method($($operand,)* Relaxed $(, $failure)?)
        }
    };
}
integers!(u32: AtomicU32, i32: AtomicI32, u64: AtomicU64, i64: AtomicI64, usize: AtomicUsize, isize: AtomicIsize);

macro_rules! floats {
    ($($type:ty: $atomic:ty),*) => {$(
        impl AtomicNumber for $type {}

        impl Atomic<$type> {
            #[inline(always)]
            fn bits(&self) -> &$atomic {
                // SAFETY: the table below pairs each type with the atomic of its size.
                unsafe { self.standard() }
            }

            #[inline(always)]
            fn apply(&self, change: impl Fn($type) -> $type) -> $type {
                let changed = |old| Some(change(<$type>::from_bits(old)).to_bits()).filter(|&new| new != old);
                let (Ok(old) | Err(old)) = self.bits().try_update(Relaxed, Relaxed, changed);
                <$type>::from_bits(old)
            }

            #[inline(always)]
            fn keep(&self, value: $type, side: std::cmp::Ordering) -> $type {
                self.apply(|old| if !value.is_nan() && (old.is_nan() || value.total_cmp(&old) == side) { value } else { old })
            }
        }

        impl sealed::Number for $type {
            floats! { @
                atomic_load(cell) -> Self = Self::from_bits(cell.bits().load(Relaxed));
                atomic_store(cell, value) -> () = cell.bits().store(value.to_bits(), Relaxed);
                atomic_swap(cell, value) -> Self = Self::from_bits(cell.bits().swap(value.to_bits(), Relaxed));
                atomic_compare_exchange(cell, current, new) -> Result<Self, Self> = cell
                    .bits()
                    .compare_exchange(current.to_bits(), new.to_bits(), Relaxed, Relaxed)
                    .map(Self::from_bits)
                    .map_err(Self::from_bits);
                atomic_add(cell, value) -> Self = cell.apply(|old| old + value);
                atomic_sub(cell, value) -> Self = cell.apply(|old| old - value);
                atomic_min(cell, value) -> Self = cell.keep(value, std::cmp::Ordering::Less);
                atomic_max(cell, value) -> Self = cell.keep(value, std::cmp::Ordering::Greater);
            }
        }
    )*};
    (@ $($name:ident($cell:ident $(, $operand:ident)*) -> $result:ty = $body:expr;)*) => {$(
        #[inline(always)]
        fn $name($cell: &Atomic<Self> $(, $operand: Self)*) -> $result {
            $body
        }
    )*};
}
floats!(f32: AtomicU32, f64: AtomicU64);

impl<T: AtomicNumber + std::fmt::Debug> std::fmt::Debug for Atomic<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.load().fmt(f)
    }
}

/// Its name is one that no declaration can have.
static ATOMIC: Adt =
    Adt::without_operators("granum::Atomic", &[Variant { name: "Atomic", fields: &["0"], discriminant: 0 }]);

impl Type {
    /// The type of an element with the stored form of `self` that is only ever accessed atomically.
    pub fn atomic(self) -> Self {
        Self::fields(Kind::Struct(&ATOMIC), vec![self])
    }

    /// Whether [`atomic`](Self::atomic) made this type.
    pub fn is_atomic(&self) -> bool {
        matches!(self.shape, Shape::Fields(Kind::Struct(adt), _) if std::ptr::eq(adt, &ATOMIC))
    }
}
