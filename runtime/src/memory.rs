//! Memory on a device.

use std::any::Any;
use std::ops::Range;
use std::ptr::NonNull;
use std::sync::Arc;

use crate::bytes::{Bytes, Lattice};
use crate::cpu::Pooled;
use crate::ledger::{Access, Account, Touch};

/// The bytes that the pool of a CPU or wgpu device may keep unused.
pub(crate) const MOST_POOLED: usize = 1 << 29;

pub(crate) enum Storage {
    Host(Pooled),
    /// The back end's own kind of buffer.
    Device(Box<dyn Any + Send + Sync>),
}

/// A block of memory on one device.
pub struct Allocation {
    pub(crate) device: u64,
    pub(crate) size: usize,
    pub(crate) storage: Storage,
    pub(crate) account: Arc<Account>,
}

impl Allocation {
    /// The name that errors use.
    pub fn label(&self) -> &str {
        &self.account.label
    }

    /// The start of the memory, if it is the host's. It is aligned for any element.
    pub fn host_address(&self) -> Option<NonNull<u8>> {
        if let Storage::Host(memory) = &self.storage { Some(memory.start()) } else { None }
    }

    /// All of the memory.
    pub fn span(&self) -> Span<'_> {
        Span { allocation: self, bytes: 0..self.size, lattice: None }
    }
}

/// A part of an [`Allocation`].
#[derive(Clone)]
pub struct Span<'a> {
    /// The whole.
    pub allocation: &'a Allocation,
    /// The part.
    pub bytes: Range<usize>,
    /// Which of those bytes, if not all. Only launches take a span with gaps.
    pub lattice: Option<&'a Arc<Lattice>>,
}

impl<'a> Span<'a> {
    /// Its first byte, if it is in the host's memory.
    #[inline]
    pub fn host_start(&self) -> Option<NonNull<u8>> {
        NonNull::new(self.allocation.host_address()?.as_ptr().wrapping_add(self.bytes.start))
    }

    /// The bytes from `offset` on, at most `len` of them.
    pub(crate) fn part(&self, offset: usize, len: usize) -> Self {
        let start = self.bytes.start + offset;
        Self { allocation: self.allocation, bytes: start..self.bytes.end.min(start + len), lattice: None }
    }

    /// Whether two views have an element in common. Those with gaps are borrowed parts of a view, which the borrow
    /// checker keeps apart unless they are the same one.
    pub(crate) fn overlaps(&self, other: &Span) -> bool {
        std::ptr::eq(self.allocation, other.allocation)
            && (self.lattice.or(other.lattice).is_none() || self.bytes.start == other.bytes.start)
            && self.bytes.start.max(other.bytes.start) < self.bytes.end.min(other.bytes.end)
    }

    /// Whether the device can fill it by a copy, which on a GPU moves whole words.
    pub fn is_copyable(&self) -> bool {
        let ends_well = self.bytes.end.is_multiple_of(4) || self.bytes.end == self.allocation.size;
        self.allocation.host_address().is_some() || self.bytes.start.is_multiple_of(4) && ends_well
    }

    /// The error that reading it is already known to give.
    pub fn known_poison(&self) -> Option<crate::Error> {
        self.allocation.account.poison(&self.byte_set()).map(|error| (*error).clone())
    }

    pub(crate) fn touch(&self, access: Access) -> Touch<'a> {
        Touch { account: &self.allocation.account, bytes: self.byte_set(), access }
    }

    fn byte_set(&self) -> Bytes {
        Bytes { range: self.bytes.clone(), lattice: self.lattice.cloned() }
    }
}
