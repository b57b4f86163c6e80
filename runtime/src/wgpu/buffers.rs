//! Storage buffers, and the pool that they return to.
//!
//! A freed buffer can be handed out again at once: whatever its next owner does is queued behind its last owner's work.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use wgpu::BufferUsages;

use super::{Context, WgpuQueue};
use crate::memory::{MOST_POOLED, Storage};
use crate::{Allocation, Error};

const SMALLEST: usize = 256;
/// What kernels and transfers need of a buffer.
pub const USAGE: BufferUsages = BufferUsages::STORAGE.union(BufferUsages::COPY_SRC).union(BufferUsages::COPY_DST);

pub struct Buffer {
    pub raw: wgpu::Buffer,
    /// Tells it from every other buffer of its device, for the cache of bind groups.
    pub id: u64,
    /// It has come from the pool, so it is not known to be zero.
    pub was_used: bool,
    /// The application uses it too.
    is_shared: AtomicBool,
}

impl Buffer {
    pub fn new(raw: wgpu::Buffer, id: u64) -> Self {
        Self { raw, id, was_used: false, is_shared: AtomicBool::new(false) }
    }
}

/// A browser would otherwise keep the memory until it next collects garbage.
#[cfg(target_family = "wasm")]
impl Drop for Buffer {
    fn drop(&mut self) {
        if !*self.is_shared.get_mut() {
            self.raw.destroy();
        }
    }
}

/// The buffers of one allocation: one, or several of `chunk` bytes if one binding cannot hold it.
pub struct Memory {
    pub buffers: SmallVec<Buffer, 1>,
    pub chunk: usize,
    shelves: Arc<Mutex<Shelves>>,
}

impl Memory {
    pub fn of(allocation: &Allocation) -> &Self {
        let Storage::Device(memory) = &allocation.storage else { unreachable!("the allocation is on this device") };
        memory.downcast_ref().expect("the allocation is on this device")
    }

    pub fn is_shared(&self) -> bool {
        self.buffers[0].is_shared.load(Ordering::Relaxed)
    }

    /// Notes that the application uses its only buffer too.
    pub fn share(&self) {
        if !self.buffers[0].is_shared.swap(true, Ordering::Relaxed) {
            self.shelves.lock().shared.push(self.buffers[0].raw.clone());
        }
    }

    /// The parts of `len` bytes from `start` on: each one's buffer, its offset there, its offset in the whole and its length.
    pub fn pieces(&self, start: usize, len: usize) -> impl Iterator<Item = (&Buffer, u64, usize, usize)> {
        let mut done = 0;
        std::iter::from_fn(move || {
            let (position, offset) = ((start + done) / self.chunk, (start + done) % self.chunk);
            let piece = Some((len - done).min(self.chunk - offset)).filter(|&piece| piece > 0)?;
            done += piece;
            Some((&self.buffers[position], offset as u64, done - piece, piece))
        })
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        let mut shelves = self.shelves.lock();
        for mut buffer in self.buffers.drain(..) {
            shelves.in_use -= buffer.raw.size();
            if *buffer.is_shared.get_mut() {
                shelves.shared.retain(|other| *other != buffer.raw);
                shelves.released.push(buffer);
            } else if buffer.raw.size() <= shelves.room() {
                buffer.was_used = true;
                shelves.keep(buffer);
            } else {
                shelves.released.push(buffer);
            }
        }
        shelves.trim();
    }
}

#[derive(Default)]
struct Shelves {
    /// The unused buffers of each size, after the value of `returns` when one last came back.
    by_size: FxHashMap<u64, (u64, Vec<Buffer>)>,
    returns: u64,
    bytes: u64,
    /// The bytes of the buffers that views have.
    in_use: u64,
    /// Buffers that have been let go, but that unsubmitted commands and cached bind groups may still name.
    released: Vec<Buffer>,
    /// The buffers of live views that the application uses too.
    shared: Vec<wgpu::Buffer>,
}

impl Shelves {
    /// The most bytes to keep. An algorithm's temporaries are about as large as the views that it works on.
    fn room(&self) -> u64 {
        self.in_use.max(MOST_POOLED as u64)
    }

    fn keep(&mut self, buffer: Buffer) {
        (self.bytes, self.returns) = (self.bytes + buffer.raw.size(), self.returns + 1);
        let (returned, buffers) = self.by_size.entry(buffer.raw.size()).or_default();
        *returned = self.returns;
        buffers.push(buffer);
    }

    /// Lets go of the sizes that have been out of use longest, until there is room for the rest.
    fn trim(&mut self) {
        while self.bytes > self.room() {
            let stocked = self.by_size.values_mut().filter(|(_, buffers)| !buffers.is_empty());
            let Some(stale) = stocked.min_by_key(|(returned, _)| *returned).and_then(|shelf| shelf.1.pop()) else {
                break;
            };
            self.bytes -= stale.raw.size();
            self.released.push(stale);
        }
    }
}

pub struct Pool {
    shelves: Arc<Mutex<Shelves>>,
    created: u64,
    /// The size of the largest binding, as a multiple of a quad.
    pub largest: usize,
    /// The device's memory is the host's, which promises more than it has.
    is_host_memory: bool,
}

impl Pool {
    pub fn new(largest: usize, is_host_memory: bool) -> Self {
        Self { shelves: Arc::default(), created: 0, largest: largest / 16 * 16, is_host_memory }
    }

    /// Bytes in each buffer of an allocation that has several.
    pub fn chunk(&self) -> usize {
        1 << self.largest.ilog2()
    }

    pub fn has_released(&self) -> bool {
        !self.shelves.lock().released.is_empty()
    }

    pub fn take_released(&self) -> Vec<Buffer> {
        std::mem::take(&mut self.shelves.lock().released)
    }

    /// Memory that is the application's `buffer`, unless some other memory is that already.
    pub fn adopt(&mut self, buffer: &wgpu::Buffer) -> Option<Memory> {
        if self.shelves.lock().shared.contains(buffer) {
            return None;
        }
        self.created += 1;
        self.shelves.lock().in_use += buffer.size();
        let buffers = SmallVec::inline([Buffer::new(buffer.clone(), self.created)]);
        Some(Memory { buffers, chunk: self.largest, shelves: self.shelves.clone() }).inspect(Memory::share)
    }

    /// A buffer for `bytes` of the view with this label and `whole` size.
    fn buffer(&mut self, context: &Context, bytes: usize, (label, whole): (&str, usize)) -> Option<Buffer> {
        // Eight sizes to each doubling waste little, and let similar requests share buffers.
        let size =
            bytes.max(SMALLEST).next_multiple_of((bytes.next_power_of_two() / 16).max(SMALLEST)).min(self.largest)
                as u64;
        let mut shelves = self.shelves.lock();
        if let Some(buffer) = shelves.by_size.get_mut(&size).and_then(|(_, buffers)| buffers.pop()) {
            shelves.bytes -= size;
            return Some(buffer);
        }
        log::debug!("creating a buffer of {size} bytes");
        let usage = USAGE | BufferUsages::VERTEX | BufferUsages::INDEX;
        let descriptor = wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
        let no_room = Error::OutOfMemory { label: label.into(), bytes: whole as u128 };
        let raw = context.catching(|device| device.create_buffer(&descriptor), |_| no_room).ok()?;
        self.created += 1;
        Some(Buffer::new(raw, self.created))
    }

    fn memory(&mut self, context: &Context, label: &str, bytes: usize) -> Option<Memory> {
        if self.is_host_memory && bytes > self.largest {
            // The host refuses one request that it could never meet, but not the many small ones that add up to it.
            crate::cpu::HostMemory::zeroed(bytes).map(std::hint::black_box)?;
        }
        let chunk = if bytes <= self.largest { self.largest } else { self.chunk() };
        let mut memory = Memory { buffers: SmallVec::new(), chunk, shelves: self.shelves.clone() };
        for start in (0..bytes.max(1)).step_by(chunk) {
            let buffer = self.buffer(context, chunk.min(bytes - start), (label, bytes))?;
            self.shelves.lock().in_use += buffer.raw.size();
            memory.buffers.push(buffer);
        }
        Some(memory)
    }
}

impl WgpuQueue {
    /// Memory for `bytes`, if there is room even after the pool has given up what it holds.
    pub(super) fn memory(&mut self, label: &str, bytes: usize) -> Option<Memory> {
        self.pool.memory(&self.context, label, bytes).or_else(|| {
            self.empty_pool();
            self.pool.memory(&self.context, label, bytes).or_else(|| {
                self.empty_pool();
                None
            })
        })
    }

    fn empty_pool(&mut self) {
        let mut shelves = self.pool.shelves.lock();
        *shelves =
            Shelves { shared: std::mem::take(&mut shelves.shared), in_use: shelves.in_use, ..Shelves::default() };
        drop(shelves);
        self.recorder.forget_bind_groups();
        // Freed buffers go only once the work that uses them is seen to be done. A failure shows at the next wait.
        let _ = self.context.device.poll(wgpu::PollType::wait_indefinitely());
    }
}
