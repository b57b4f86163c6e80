//! The host's side of the hash map. `probing` has the kernels'.

use std::marker::PhantomData;

use granum_runtime::{Launch, Wait};
use granum_shaders::job::Parameter;

use super::probing::{AtomicMap, MapKey, key_in};
use super::{Container, capturable, stand_in};
use crate::reducers::Sum;
use crate::{Device, Element, Error, Result, Value, View, kernel};

/// Hashes have 32 bits, and there are two slots for each key.
const MOST_KEYS: usize = 1 << (if usize::BITS > 32 { 31 } else { 28 });

/// A hash map from integers to elements, in a device's memory. With `()` for values it is a set.
///
/// Kernels look keys up in it, and change it through [`atomic`](Self::atomic). Only the host can make it grow.
///
/// ```
/// use granum::{UnorderedMap, prelude::*};
///
/// let device = Device::new()?;
/// let mut roots = UnorderedMap::<u64, f32>::with_capacity(&device, "roots", 100)?;
/// let table = roots.atomic();
/// device.parallel_for("insert", 0..100, kernel!(|i| { table.insert((i * i) as u64, i as f32); }))?;
/// let sum = device.parallel_reduce("look up", 0..10, Sum, kernel!(|i| roots.get(i as u64).unwrap_or(0.0)))?;
/// assert_eq!((sum.wait()?, roots.len()?.wait()?), (6.0, 100));
/// # Ok::<(), granum::Error>(())
/// ```
pub struct UnorderedMap<K, V = ()>(pub(super) View<u32>, pub(super) View<V>, PhantomData<K>);

capturable!([K, V] UnorderedMap<K, V>, AtomicMap<K, V>);

// SAFETY: these are its fields.
unsafe impl<K, V: Element> Container for UnorderedMap<K, V> {
    #[inline(always)]
    unsafe fn stand_in(&self, is_shared: bool) -> Self {
        // SAFETY: the caller's promise is the same.
        unsafe { Self(stand_in(&self.0, is_shared), stand_in(&self.1, is_shared), PhantomData) }
    }

    fn fields() -> Vec<Parameter> {
        vec![Parameter::View(u32::describe(), 1), Parameter::View(V::describe(), 1)]
    }

    fn bind<'a>(&'a self, launch: &mut Launch<'a>, is_shared: bool) {
        launch.push_view(self.0.argument(is_shared));
        launch.push_view(self.1.argument(is_shared));
    }
}

impl<K: MapKey, V: Element> UnorderedMap<K, V> {
    /// An empty map with room for at least `capacity` keys.
    pub fn with_capacity(device: &Device, label: &str, capacity: usize) -> Result<Self> {
        if capacity > MOST_KEYS {
            let problem = format!("a map holds at most {MOST_KEYS} keys, not {capacity}");
            return Err(Error::Shape { label: label.into(), problem });
        }
        let slots = 2 * capacity.next_power_of_two();
        Ok(Self(View::zeros(device, label, slots * K::WORDS)?, View::zeros(device, label, slots)?, PhantomData))
    }

    /// The number of keys, which a pass over the slots counts.
    #[track_caller]
    pub fn len(&self) -> Result<Value<usize>> {
        let count = kernel!(|slot| usize::from(self.key_at(slot).is_some()));
        self.0.device().parallel_reduce(self.0.label(), 0..self.slots(), Sum, count)
    }

    /// Removes every key. This clears poison.
    pub fn clear(&mut self) -> Result<()> {
        self.0.fill(0)?;
        self.1.fill(granum_shaders::element::zeroed())
    }

    /// Moves the keys to a new table, with room for `capacity` keys or for those that there are if that is more.
    /// This frees the slots of removed keys. It waits for the launches that change the map.
    #[cfg(not(target_family = "wasm"))]
    pub fn rehash(&mut self, capacity: usize) -> Result<()> {
        pollster::block_on(self.rebuild(Wait::Block, |len| len.max(capacity)))
    }

    /// The awaitable form of [`rehash`](Self::rehash).
    pub async fn rehashed(&mut self, capacity: usize) -> Result<()> {
        self.rebuild(Wait::Yield, |len| len.max(capacity)).await
    }

    /// Rehashes so that there is room for `additional` more keys. The capacity never falls.
    #[cfg(not(target_family = "wasm"))]
    pub fn reserve(&mut self, additional: usize) -> Result<()> {
        pollster::block_on(self.grow(Wait::Block, additional))
    }

    /// The awaitable form of [`reserve`](Self::reserve).
    pub async fn reserved(&mut self, additional: usize) -> Result<()> {
        self.grow(Wait::Yield, additional).await
    }

    async fn grow(&mut self, wait: Wait, additional: usize) -> Result<()> {
        let least = self.capacity();
        self.rebuild(wait, |len| len.saturating_add(additional).max(least)).await
    }

    /// `capacity` gives the new capacity for the number of keys.
    async fn rebuild(&mut self, wait: Wait, capacity: impl FnOnce(usize) -> usize) -> Result<()> {
        let len = self.len()?.0.download(wait).await?[0];
        let (old, device, label) = (&*self, self.0.device(), self.0.label());
        let mut new = Self::with_capacity(device, label, capacity(len))?;
        let table = new.atomic();
        let copy = kernel!(|slot| {
            if let Some((key, value)) = old.entry_at(slot) {
                table.insert(key, value);
            }
        });
        device.parallel_for(label, 0..old.slots(), copy)?;
        *self = new;
        Ok(())
    }

    /// Waits for the launches that change the map, and copies its entries to the host, in the order of their slots.
    #[cfg(not(target_family = "wasm"))]
    pub fn to_vec(&self) -> Result<Vec<(K, V)>> {
        pollster::block_on(self.download(Wait::Block))
    }

    /// The awaitable form of [`to_vec`](Self::to_vec).
    pub async fn read(&self) -> Result<Vec<(K, V)>> {
        self.download(Wait::Yield).await
    }

    async fn download(&self, wait: Wait) -> Result<Vec<(K, V)>> {
        let (words, values) = (self.0.download(wait).await?, self.1.download(wait).await?);
        let slots = words.chunks(K::WORDS).zip(values);
        Ok(slots.filter_map(|(words, value)| Some((key_in(|piece| words[piece])?, value))).collect())
    }
}

impl<K: MapKey, V: Element> std::fmt::Debug for UnorderedMap<K, V> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("UnorderedMap").field("label", &self.0.label()).field("capacity", &self.capacity()).finish()
    }
}
