//! The host's own access to the views of the CPU device, with no copy.
//!
//! That device has run a launch by the time the call returns, so the borrow checker is all that is needed to keep the
//! host and kernels apart.

use std::ptr::NonNull;

use granum_shaders::report::view_index_message;

use super::{Coordinates, View};
use crate::{Complex, Element, Error, Result, bf16, f16};

/// An element that a view stores just as Rust does, so that the host can borrow it: a number, or an array of them.
///
/// # Safety
/// The type has no padding, any bytes are a value of it, and its size and the places of its fields are those of its
/// stored form. A `#[repr(C)]` struct of such fields with no padding between them qualifies.
#[diagnostic::on_unimplemented(
    message = "the host cannot borrow elements of type `{Self}`, which a view stores in another form",
    note = "use `get` and `set`, or `to_vec` and `copy_from_slice`"
)]
pub unsafe trait Plain: Element {}

macro_rules! numbers {
    ($($number:ty)*) => {$(
        // SAFETY: a number is stored as its bytes.
        unsafe impl Plain for $number {}
    )*};
}
numbers!(u8 i8 u16 i16 u32 i32 u64 i64 usize isize f16 bf16 f32 f64);

// SAFETY: both forms have the items one after another.
unsafe impl<T: Plain, const N: usize> Plain for [T; N] {}
// SAFETY: it is `repr(C)`, and is stored with the real part first.
unsafe impl<T: Plain> Plain for Complex<T> where Self: Element {}

impl<T: Element, const N: usize> View<T, N> {
    /// The first element, if the host may use the view.
    pub(super) fn host_start(&self) -> Result<NonNull<u8>> {
        let span = self.span();
        let start = span.host_start().ok_or_else(|| Error::NotOnHost { view: self.label().into() })?;
        self.device().0.check_poison(&span).map(|()| start)
    }

    fn require_index(&self, index: [usize; N]) -> Result<()> {
        self.host_start()?;
        if index.iter().zip(self.extents).any(|(&index, extent)| index >= extent) {
            return Err(self.misfit(view_index_message(self.label(), &index, &self.extents)));
        }
        Ok(())
    }

    /// One element of a view on the CPU device, in any layout. Fails on a GPU, and if the view is poisoned.
    ///
    /// ```
    /// # use granum::{Backend, DeviceOptions, prelude::*};
    /// let cpu = Device::with_options(&DeviceOptions::default().backend(Backend::Cpu))?;
    /// let mut a = View::<Option<u8>, 2>::zeros(&cpu, "a", [2, 2])?;
    /// a.set([0, 1], Some(7))?;
    /// assert_eq!(a.transpose().get([1, 0])?, Some(7));
    /// # Ok::<(), granum::Error>(())
    /// ```
    pub fn get(&self, index: impl Coordinates<N>) -> Result<T> {
        self.require_index(index.into_array()).map(|()| *self.granum_at(index))
    }

    /// Overwrites one element, where [`get`](Self::get) could read it.
    pub fn set(&mut self, index: impl Coordinates<N>, value: T) -> Result<()> {
        self.require_index(index.into_array()).map(|()| *self.granum_put(index) = value)
    }
}

impl<T: Plain, const N: usize> View<T, N> {
    /// The first element, as the host's type. Allocations are aligned for any number.
    pub(super) fn plain_start(&self) -> Result<NonNull<T>> {
        const { assert!(size_of::<T>() == T::LAYOUT.size && align_of::<T>() <= 64, "the type is not `Plain`") };
        self.host_start().map(NonNull::cast)
    }

    fn elements(&self) -> Result<NonNull<[T]>> {
        let start = self.plain_start()?;
        if !self.is_contiguous() {
            return Err(
                self.misfit(format!("with strides {:?} it is not contiguous, as a slice must be", self.strides))
            );
        }
        Ok(NonNull::slice_from_raw_parts(start, self.len()))
    }

    /// The elements of a contiguous view on the CPU device. Fails on a GPU, and if the view is poisoned.
    ///
    /// ```
    /// # use granum::{Backend, DeviceOptions, prelude::*};
    /// let cpu = Device::with_options(&DeviceOptions::default().backend(Backend::Cpu))?;
    /// let mut x = View::from_slice(&cpu, "x", &[3, 1, 2])?;
    /// x.as_mut_slice()?.reverse();
    /// assert_eq!(x.as_slice()?, [2, 1, 3]);
    /// # Ok::<(), granum::Error>(())
    /// ```
    pub fn as_slice(&self) -> Result<&[T]> {
        // SAFETY: they are the view's own elements, initialised and valid for `T`, and the view is borrowed.
        self.elements().map(|elements| unsafe { elements.as_ref() })
    }

    /// As [`as_slice`](Self::as_slice), for writing.
    pub fn as_mut_slice(&mut self) -> Result<&mut [T]> {
        // SAFETY: as above, and the borrow is mutable.
        self.elements().map(|mut elements| unsafe { elements.as_mut() })
    }
}
