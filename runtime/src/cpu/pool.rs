//! Keeps large blocks of the host's memory for reuse.
//!
//! The system clears fresh pages one by one as they are first touched, which takes longer than most kernels do. An
//! algorithm's temporary views would pay that in every call.

use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::memory::{HostMemory, fill_pieces};
use crate::memory::MOST_POOLED;

/// The allocator itself reuses smaller blocks.
const SMALLEST: usize = 1 << 20;
/// Wasm has no pages to fault in.
const IS_USEFUL: bool = cfg!(not(target_family = "wasm"));

/// The blocks that are not in use, the longest unused first.
type Spares = Mutex<Vec<HostMemory>>;

/// The source of one device's memory.
#[derive(Default)]
pub struct Pool(Arc<Spares>);

impl Pool {
    /// At least `size` bytes, if there is room even after the pool has given up what it holds.
    #[inline]
    pub fn take(&self, size: usize, zeroed: bool) -> Option<Pooled> {
        let is_pooled = IS_USEFUL && size >= SMALLEST;
        let spare = if is_pooled { self.spare(size, zeroed) } else { None };
        let memory = spare.or_else(|| HostMemory::zeroed(size)).or_else(|| {
            IS_USEFUL.then(|| self.0.lock().clear())?;
            HostMemory::zeroed(size)
        })?;
        let home = if is_pooled { Arc::downgrade(&self.0) } else { Weak::new() };
        Some(Pooled { memory: ManuallyDrop::new(memory), home })
    }

    fn spare(&self, size: usize, zeroed: bool) -> Option<HostMemory> {
        let mut spares = self.0.lock();
        let position = spares.iter().rposition(|spare| (size..=size + size / 8).contains(&spare.size()))?;
        let mut spare = spares.remove(position);
        drop(spares);
        if zeroed {
            let _outside = crate::graph::suspend();
            fill_pieces(&mut spare.bytes_mut()[..size], 1, &|_, piece| piece.fill(0));
        }
        Some(spare)
    }
}

/// A block that goes back to its pool, if that is still there.
pub struct Pooled {
    memory: ManuallyDrop<HostMemory>,
    home: Weak<Spares>,
}

impl Deref for Pooled {
    type Target = HostMemory;

    fn deref(&self) -> &HostMemory {
        &self.memory
    }
}

impl Drop for Pooled {
    fn drop(&mut self) {
        // SAFETY: the field is not used again.
        let memory = unsafe { ManuallyDrop::take(&mut self.memory) };
        let fits = IS_USEFUL && memory.size() <= MOST_POOLED;
        let Some(home) = fits.then(|| self.home.upgrade()).flatten() else { return };
        let mut spares = home.lock();
        spares.push(memory);
        while spares.iter().map(HostMemory::size).sum::<usize>() > MOST_POOLED {
            spares.remove(0);
        }
    }
}
