//! Indexing on the CPU.
//!
//! A kernel works with an [`Alias`]: a copy of the view's address, extents and strides that lives in registers. Iterations may
//! race on a view that is written, so its scalars are loaded and stored as relaxed atomics. Where the runtime has
//! proved that they neither race nor leave the bounds, accesses are plain and unchecked, and loops vectorise.

use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64, Ordering::Relaxed};

use granum_runtime::Allocation;
use granum_shaders::element::{Sink, Source, zeroed};
use granum_shaders::report::view_index_message;
use granum_shaders::twin::{Builtin, Slot, never};

use super::{Coordinates, SubviewMut, View};
use crate::Element;
use crate::capture::Promise;

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    /// The view itself, which a `#[host_device]` function indexes on the host.
    Owner,
    /// No other iteration writes an element that this one touches.
    Plain,
    /// Other iterations may be writing to any element.
    Racing,
    /// Every index is in bounds, and no other iteration touches an element that this one writes.
    Trusted,
}

/// How the host's processor reaches a view.
#[derive(Clone, Copy)]
pub struct Host {
    /// The first element, or null if the memory is a GPU's.
    start: *mut u8,
    /// The elements that `start` is past instead, on a detour.
    skipped: usize,
    label: NonNull<str>,
    mode: Mode,
}

// SAFETY: the pointers are into the view's own allocation, and are used only as `&View` and `&mut View` allow.
unsafe impl Send for Host {}
// SAFETY: as above.
unsafe impl Sync for Host {}

impl Host {
    pub fn of(allocation: &Allocation) -> Self {
        Self {
            start: allocation.host_address().map_or(std::ptr::null_mut(), NonNull::as_ptr),
            skipped: 0,
            label: allocation.label().into(),
            mode: Mode::Owner,
        }
    }

    pub fn start(self) -> *mut u8 {
        self.start
    }

    pub fn advanced(self, bytes: usize) -> Self {
        Self { start: self.start.wrapping_add(if self.start.is_null() { 0 } else { bytes }), ..self }
    }
}

/// What one CPU thread has of a captured view.
pub struct Alias<T, const N: usize, const MUTABLE: bool> {
    view: ManuallyDrop<View<T, N>>,
    start: *mut u8,
}

impl<T, const N: usize, const MUTABLE: bool> Alias<T, N, MUTABLE> {
    /// # Safety
    /// As for [`Captures::locals`](crate::capture::Captures::locals). If `MUTABLE`, nothing but the launch's own
    /// aliases may use the view.
    #[inline(always)]
    pub unsafe fn new(view: &View<T, N>, is_trusted: bool) -> Self {
        // SAFETY: the caller's promise is the same.
        Self { view: ManuallyDrop::new(unsafe { view.host_stand_in(is_trusted, MUTABLE) }), start: view.host.start }
    }

    /// # Safety
    /// `promise` must be true.
    #[inline(always)]
    pub unsafe fn assume(&mut self, promise: Promise)
    where
        T: Element,
    {
        if MUTABLE || !matches!(promise, Promise::Detour(_)) {
            // SAFETY: the caller's promise is the same.
            unsafe { self.view.rely_on(promise) }
        }
    }
}

impl<T, const N: usize> View<T, N> {
    /// The view inside an alias, which owns nothing.
    ///
    /// # Safety
    /// As for [`Alias::new`].
    #[inline(always)]
    pub(super) unsafe fn host_stand_in(&self, is_trusted: bool, is_mutable: bool) -> Self {
        let checked = if is_mutable { Mode::Racing } else { Mode::Plain };
        let host = Host { mode: if is_trusted { Mode::Trusted } else { checked }, skipped: 0, ..self.host };
        let (extents, mut strides) = (self.extents, self.strides);
        if is_trusted && N > 0 {
            strides[N - 1] = 1;
        }
        Self { owner: None, offset: 0, extents, strides, strided: None, host, element: PhantomData }
    }

    #[inline(always)]
    pub(super) fn is_stand_in_at(&self, start: *mut u8) -> bool {
        self.host.start == start && self.owner.is_none()
    }

    /// Makes what `promise` says of a stand-in a constant, which the loop is then compiled for.
    ///
    /// # Safety
    /// It must be true.
    #[inline(always)]
    pub(super) unsafe fn rely_on(&mut self, promise: Promise)
    where
        T: Element,
    {
        let last = N.wrapping_sub(1);
        let (mode, unit_axis) = match promise {
            // A relaxed store of one scalar costs no more than a plain one, and saves the loop a test.
            Promise::Rows { is_exclusive: true } if T::LAYOUT.size != T::LAYOUT.align => (Mode::Plain, last),
            Promise::Rows { .. } => (self.host.mode, last),
            Promise::Columns => (Mode::Trusted, 0),
            Promise::Detour(detour) => {
                if self.host.start == detour.view {
                    (self.host.start, self.host.skipped) = (detour.buffer, detour.first);
                }
                return;
            }
        };
        self.host.mode = mode;
        if N > 0 {
            self.strides[unit_axis] = 1;
        }
    }
}

impl<T, const N: usize> Alias<T, N, false> {
    #[inline(always)]
    pub fn get(&self) -> &View<T, N> {
        &self.view
    }
}

impl<T, const N: usize> Alias<T, N, true> {
    #[inline(always)]
    pub fn get(&mut self) -> &mut View<T, N> {
        &mut self.view
    }
}

impl<T, const N: usize, const MUTABLE: bool> Drop for Alias<T, N, MUTABLE> {
    /// Code in `if_on_host!` could swap the stand-in out and keep it beyond the life of its memory.
    #[inline(always)]
    fn drop(&mut self) {
        if MUTABLE && !self.view.is_stand_in_at(self.start) {
            std::process::abort();
        }
    }
}

/// The bytes of one element.
#[derive(Clone, Copy)]
struct Bytes {
    start: *mut u8,
    size: usize,
    is_racing: bool,
}

impl Bytes {
    #[inline(always)]
    fn scalar<const SIZE: usize>(&self, at: usize) -> *mut [u8; SIZE] {
        assert!(
            SIZE <= self.size && at <= self.size - SIZE && at.is_multiple_of(SIZE),
            "a scalar is aligned and inside its element"
        );
        // SAFETY: the offset is inside the element.
        unsafe { self.start.add(at).cast() }
    }
}

macro_rules! by_size {
    ($size:expr, $pointer:ident, |$atomic:ident: $integer:ident| $access:expr) => {
        match $size {
            1 => by_size!(@ AtomicU8, u8, $pointer, $atomic, $integer, $access),
            2 => by_size!(@ AtomicU16, u16, $pointer, $atomic, $integer, $access),
            4 => by_size!(@ AtomicU32, u32, $pointer, $atomic, $integer, $access),
            _ => by_size!(@ AtomicU64, u64, $pointer, $atomic, $integer, $access),
        }
    };
    (@ $type:ty, $primitive:ty, $pointer:ident, $atomic:ident, $integer:ident, $access:expr) => {{
        #[allow(dead_code)]
        type $integer = $primitive;
        assert!($pointer.cast::<$type>().is_aligned() || !cfg!(debug_assertions));
        // SAFETY: the scalar is in the view and aligned to its size, and every racing access to it is an atomic of
        // that size.
        let $atomic = unsafe { <$type>::from_ptr($pointer.cast()) };
        $access
    }};
}

impl Source for Bytes {
    #[inline(always)]
    fn get<const SIZE: usize>(&self, at: usize) -> [u8; SIZE] {
        let (pointer, mut bytes) = (self.scalar::<SIZE>(at), [0; SIZE]);
        if !self.is_racing {
            // SAFETY: the scalar is in the view, and nothing else is writing it.
            return unsafe { pointer.read() };
        }
        by_size!(SIZE, pointer, |atomic: Integer| bytes.copy_from_slice(&atomic.load(Relaxed).to_ne_bytes()));
        bytes
    }
}

impl Sink for Bytes {
    #[inline(always)]
    fn put<const SIZE: usize>(&mut self, at: usize, bytes: [u8; SIZE]) {
        let pointer = self.scalar::<SIZE>(at);
        if !self.is_racing {
            // SAFETY: the scalar is in the view, and nothing else is using it.
            return unsafe { pointer.write(bytes) };
        }
        by_size!(SIZE, pointer, |atomic: Integer| atomic
            .store(Integer::from_ne_bytes(Source::get(&bytes[..], 0)), Relaxed));
    }
}

/// The value of an element.
pub struct Loaded<T>(T);

impl<T> Deref for Loaded<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0
    }
}

/// An element that is being changed, and is stored when this is dropped.
pub struct Changing<'a, T: Element> {
    value: T,
    /// What was there, unless all of it is overwritten. Fields that stay the same are left to their other writers.
    old: Option<T>,
    bytes: Bytes,
    view: PhantomData<&'a mut ()>,
}

impl<T: Element> Deref for Changing<'_, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: Element> DerefMut for Changing<'_, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        &mut self.value
    }
}

impl<T: Element> Drop for Changing<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        // This has to stay small, or the drop is not inlined and the element goes through memory.
        match self.old {
            _ if !self.bytes.is_racing => {
                self.value.encode(&mut Bytes { size: T::LAYOUT.size, is_racing: false, ..self.bytes }, 0)
            }
            _ if T::LAYOUT.size == T::LAYOUT.align => {
                self.value.encode(&mut Bytes { size: T::LAYOUT.size, is_racing: true, ..self.bytes }, 0)
            }
            old => store_racing(self.value, old, self.bytes),
        }
    }
}

#[inline(never)]
fn store_racing<T: Element>(value: T, old: Option<T>, bytes: Bytes) {
    let mut bytes = Bytes { size: T::LAYOUT.size, is_racing: true, ..bytes };
    match old {
        Some(old) => value.encode_changes(old, &mut bytes, 0),
        None => value.encode(&mut bytes, 0),
    }
}

/// Runs a block for each axis. A loop is unrolled too late: an array that it indexes has by then been left in memory,
/// with the whole alias around it.
macro_rules! each_axis {
    ($rank:ident, |$axis:ident| $block:block) => { each_axis!(@ $rank, $axis, $block, 0 1 2 3 4 5 6 7) };
    (@ $rank:ident, $axis:ident, $block:block, $($position:literal)*) => {{$(
        if const { $position < $rank } {
            let $axis = $position;
            $block
        }
    )*}};
}

/// A copy for a call to take the address of, so that the original can stay in registers.
#[inline(always)]
fn copied<const N: usize>(numbers: &[usize; N]) -> [usize; N] {
    let mut copy = [0; N];
    each_axis!(N, |axis| { copy[axis] = numbers[axis] });
    copy
}

#[cold]
#[inline(never)]
#[track_caller]
fn out_of_bounds<const N: usize>(label: NonNull<str>, index: [usize; N], extents: [usize; N]) -> ! {
    // SAFETY: the label lives as long as the view's memory.
    panic!("{}", view_index_message(unsafe { label.as_ref() }, &index, &extents))
}

#[doc(hidden)]
impl<T: Element, const N: usize> View<T, N> {
    #[inline(never)]
    #[track_caller]
    fn require_usable_on_host(&self) {
        assert!(
            !self.host.start.is_null(),
            "the host cannot index view \"{}\", which is on a GPU; read it with `to_vec`",
            self.label()
        );
        if let Some(error) = self.span().known_poison() {
            panic!("view \"{}\" is poisoned: {error}", self.label());
        }
    }

    #[inline(always)]
    #[track_caller]
    fn locate(&self, index: [usize; N]) -> Bytes {
        let Host { start, skipped, label, mode } = self.host;
        if mode == Mode::Owner {
            // SAFETY: the copy is only read. Lending `self` to a call would keep an alias out of registers.
            ManuallyDrop::new(unsafe { std::ptr::read(self) }).require_usable_on_host();
        }
        let (mut position, mut is_outside) = (skipped.wrapping_neg(), false);
        each_axis!(N, |axis| {
            is_outside = is_outside || index[axis] >= self.extents[axis];
            position = position.wrapping_add(index[axis].wrapping_mul(self.strides[axis]));
        });
        if (mode != Mode::Trusted || cfg!(debug_assertions)) && is_outside {
            out_of_bounds(label, copied(&index), copied(&self.extents));
        }
        // SAFETY: the index is in bounds, by the check above or by the runtime's proof.
        let start = unsafe { start.add(position * T::LAYOUT.size) };
        Bytes { start, size: T::LAYOUT.size, is_racing: mode == Mode::Racing }
    }

    /// The address of an element, with the checks that indexing makes.
    #[inline(always)]
    #[track_caller]
    pub(crate) fn address(&self, index: [usize; N]) -> *mut u8 {
        self.locate(index).start
    }

    pub fn granum_indexed<'a>(&self, _index: impl Coordinates<N>, _callee: Slot<Builtin>) -> &'a mut T {
        never()
    }

    pub fn granum_indexed_mut<'a>(&self, _index: impl Coordinates<N>, _callee: Slot<Builtin>) -> &'a mut T {
        never()
    }

    #[inline(always)]
    #[track_caller]
    pub fn granum_at(&self, index: impl Coordinates<N>) -> Loaded<T> {
        Loaded(T::decode(&self.locate(index.into_array()), 0))
    }

    #[inline(always)]
    #[track_caller]
    pub fn granum_at_mut(&mut self, index: impl Coordinates<N>) -> Changing<'_, T> {
        let bytes = self.locate(index.into_array());
        let value = T::decode(&bytes, 0);
        Changing { value, old: Some(value), bytes, view: PhantomData }
    }

    #[inline(always)]
    #[track_caller]
    pub fn granum_put(&mut self, index: impl Coordinates<N>) -> Changing<'_, T> {
        Changing { value: zeroed(), old: None, bytes: self.locate(index.into_array()), view: PhantomData }
    }
}

/// A kernel writes through these to a subview that is a field of a captured struct.
#[doc(hidden)]
impl<T: Element, const N: usize> SubviewMut<'_, T, N> {
    #[inline(always)]
    #[track_caller]
    pub fn granum_at_mut(&mut self, index: impl Coordinates<N>) -> Changing<'_, T> {
        self.view_mut().granum_at_mut(index)
    }

    #[inline(always)]
    #[track_caller]
    pub fn granum_put(&mut self, index: impl Coordinates<N>) -> Changing<'_, T> {
        self.view_mut().granum_put(index)
    }
}
