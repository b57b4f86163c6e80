//! Moving data into views, out of them and between them.

use granum_runtime::Wait;

use super::{Coordinates, View};
use crate::reducers::Reduction;
use crate::{Device, Element, Error, Result, kernel};

impl<T: Element> View<T> {
    /// A view with a copy of `data`.
    pub fn from_slice(device: &Device, label: &str, data: &[T]) -> Result<Self> {
        Self::from_shape(device, label, data.len(), data)
    }

    /// Replaces each element by the reduction of itself and all before it.
    ///
    /// ```
    /// use granum::prelude::*;
    ///
    /// let mut x = View::from_slice(&Device::new()?, "x", &[3, 1, 4])?;
    /// x.inclusive_scan(Sum)?;
    /// assert_eq!(x.to_vec()?, [3, 4, 8]);
    /// # Ok::<(), granum::Error>(())
    /// ```
    #[track_caller]
    pub fn inclusive_scan<R: Reduction<T, Output = T>>(&mut self, reducer: R) -> Result<crate::Value<T>> {
        let items = self.alias();
        items.device().parallel_scan(
            items.label(),
            0..items.len(),
            reducer,
            kernel!(|i| items[i]),
            kernel!(|i, prefix| self[i] = prefix.inclusive),
        )
    }

    /// Replaces each element by the reduction of all before it. Both scans give the reduction of the whole.
    ///
    /// ```
    /// use granum::prelude::*;
    ///
    /// let mut counts = View::from_slice(&Device::new()?, "counts", &[3, 1, 4])?;
    /// let total = counts.exclusive_scan(Sum)?;
    /// assert_eq!((counts.to_vec()?, total.wait()?), (vec![0, 3, 4], 8));
    /// # Ok::<(), granum::Error>(())
    /// ```
    #[track_caller]
    pub fn exclusive_scan<R: Reduction<T, Output = T>>(&mut self, reducer: R) -> Result<crate::Value<T>> {
        // A scan's first kernel is done with an element before its second writes it, and the same thread does both.
        let items = self.alias();
        items.device().parallel_scan(
            items.label(),
            0..items.len(),
            reducer,
            kernel!(|i| items[i]),
            kernel!(|i, prefix| self[i] = prefix.exclusive),
        )
    }
}

impl<T: Element, const N: usize> View<T, N> {
    /// A view with these extents and a copy of `data`, in which the last axis varies fastest.
    pub fn from_shape(device: &Device, label: &str, extents: impl Coordinates<N>, data: &[T]) -> Result<Self> {
        const { assert!(1 <= N && N <= 8, "a view's rank is from 1 to 8") };
        let mut view = Self::allocate(device, label, extents.into_array(), false)?;
        view.copy_from_slice(data)?;
        Ok(view)
    }

    /// The elements of a view with no gaps, in the order of memory, as a view of rank 1.
    pub(crate) fn flat(&self) -> View<T> {
        assert!(self.span().lattice.is_none(), "the view has no gaps");
        self.part(self.offset, [self.len()], T::LAYOUT.size)
    }

    fn bytes(&self) -> View<u8> {
        let bytes = self.span().bytes;
        self.part(bytes.start, [bytes.len()], 1)
    }

    /// Waits for the launches that write to the view, and copies its elements to the host, with the last axis varying
    /// fastest whatever the layout.
    ///
    /// Fails with the original error if a failed launch could have written to the view, or to anything that it was
    /// computed from.
    #[cfg(not(target_family = "wasm"))]
    pub fn to_vec(&self) -> Result<Vec<T>> {
        Wait::now(self.download(Wait::Block))
    }

    /// The awaitable form of [`to_vec`](Self::to_vec).
    pub async fn read(&self) -> Result<Vec<T>> {
        self.download(Wait::Yield).await
    }

    pub(crate) async fn download(&self, wait: Wait) -> Result<Vec<T>> {
        let (len, size, mut values) = (self.len(), T::LAYOUT.size, Vec::new());
        values.try_reserve_exact(len).map_err(|_| Error::OutOfMemory {
            label: self.label().into(),
            bytes: len as u128 * size_of::<T>() as u128,
        })?;
        granum_runtime::cpu::prefer_huge_pages(Vec::<T>::as_mut_ptr(&mut values).cast(), len * size_of::<T>());
        let mut decode = |bytes: &[u8]| T::decode_all(bytes, bytes.len().checked_div(size).unwrap_or(len), &mut values);
        let gathered = self.strided.is_some().then(|| self.to_contiguous()).transpose()?;
        // SAFETY: the view is borrowed until the future is done, so no kernel can be writing to it.
        unsafe { self.device().0.download(gathered.as_ref().unwrap_or(self).span(), size, wait, &mut decode) }.await?;
        Ok(values)
    }

    /// Overwrites the elements with `data`, which must be as many and in the order of [`read`](Self::read). This clears poison.
    pub fn copy_from_slice(&mut self, data: &[T]) -> Result<()> {
        self.require_len(data.len())?;
        if !self.is_contiguous() || !self.span().is_copyable() {
            return self.copy_on_device(&Self::from_shape(self.device(), self.label(), self.extents, data)?);
        }
        let size = T::LAYOUT.size.max(1);
        let encode =
            |offset: usize, bytes: &mut [u8]| T::encode_all(&data[offset / size..][..bytes.len() / size], bytes);
        // SAFETY: the view is borrowed mutably.
        unsafe { self.device().0.upload(&self.span(), size, &encode) }
    }

    /// Overwrites the elements with those of `source`, which must have the same extents and may have any layout
    /// and be on any device. The view is then poisoned only if `source` is. In a browser, a copy from one GPU device to another device is an
    /// error, since it would block.
    ///
    /// ```
    /// use granum::prelude::*;
    ///
    /// let device = Device::new()?;
    /// let mut x = View::<u8>::zeros(&device, "x", 5)?;
    /// x.fill(9)?;
    /// x.slice_mut(1..3)?.copy_from(&View::from_slice(&device, "part", &[1, 2])?)?;
    /// assert_eq!(x.to_vec()?, [9, 1, 2, 9, 9]);
    /// # Ok::<(), granum::Error>(())
    /// ```
    pub fn copy_from(&mut self, source: &Self) -> Result<()> {
        if source.extents != self.extents {
            return Err(self.mismatch(format_args!("\"{}\", with extents {:?}", source.label(), source.extents)));
        }
        if source.device() != self.device() {
            return self.copy_from_slice(&Wait::now(source.download(Wait::Block))?);
        }
        self.copy_on_device(source)
    }

    /// Copies from a view with the same extents on the same device.
    pub(super) fn copy_on_device(&mut self, source: &Self) -> Result<()> {
        let (from, to) = (source.span(), self.span());
        if let Some(strided) = self.strided.as_ref().or(source.strided.as_ref())
            && (self.strides != source.strides || to.lattice.is_some())
        {
            self.device().0.note_replaced(&to, None);
            return (strided.copy)(&source.erased(), &self.erased(), T::LAYOUT.size);
        }
        if to.is_copyable() && (from.is_copyable() || from.bytes.start.is_multiple_of(4)) {
            // SAFETY: the view is borrowed mutably, and the source is borrowed.
            return unsafe { self.device().0.copy(&from, &to) };
        }
        self.clear_poison();
        copy_bytes(&source.bytes(), &mut self.bytes())
    }

    /// Sets every element to `value`. This clears poison.
    pub fn fill(&mut self, value: T) -> Result<()> {
        self.clear_poison();
        match self.strided.clone().filter(|strided| strided.lattice.is_some()) {
            Some(strided) => self.fill_strided(value, &strided),
            None => self.fill_span(value),
        }
    }

    pub(super) fn fill_span(&mut self, value: T) -> Result<()> {
        let mut elements = self.flat();
        self.device().parallel_for("fill", 0..self.len(), kernel!(|i| elements[i] = value))
    }

    /// Accepts whatever a failed launch has left in the view, so that it can be read again.
    pub fn clear_poison(&mut self) {
        self.device().0.note_replaced(&self.span(), None);
    }

    pub(super) fn require_len(&self, len: usize) -> Result<()> {
        if len == self.len() { Ok(()) } else { Err(self.mismatch(format_args!("{len} elements"))) }
    }

    pub(super) fn mismatch(&self, source: std::fmt::Arguments) -> Error {
        self.misfit(format!("a view with extents {:?} cannot be filled from {source}", self.extents))
    }
}

/// Copies what a GPU's own copy cannot, which moves only whole words.
fn copy_bytes(from: &View<u8>, to: &mut View<u8>) -> Result<()> {
    from.device().parallel_for("copy", 0..from.len(), kernel!(|i| to[i] = from[i]))
}
