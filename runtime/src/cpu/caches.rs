//! What is known of the processor's caches, and the stores that go past them.

use std::sync::LazyLock;

use super::memory::LINE;

/// No last level of cache is smaller.
const SMALLEST: usize = 4 << 20;

/// Whether `bytes` are more than all threads can keep in cache, on a processor where sequential accesses then gain from
/// help. Those are AMD's: on many of Intel's, one core writes a stream more slowly if it goes past the caches.
#[inline]
pub fn are_exceeded(bytes: usize) -> bool {
    static LAST_LEVEL: LazyLock<Option<Cache>> = LazyLock::new(Cache::last_level);
    let is_exceeded = |cache: &Cache| bytes > cache.bytes * super::threads().div_ceil(cache.threads);
    cfg!(target_arch = "x86_64") && bytes > SMALLEST && LAST_LEVEL.as_ref().is_some_and(is_exceeded)
}

struct Cache {
    bytes: usize,
    /// The most threads that share one.
    threads: usize,
}

impl Cache {
    fn last_level() -> Option<Self> {
        cfg_select! {
            target_arch = "x86_64" => {
                let processor = raw_cpuid::CpuId::new();
                processor.get_vendor_info().filter(|vendor| vendor.as_str() == "AuthenticAMD")?;
                let cache = processor.get_cache_parameters()?.max_by_key(|cache| cache.level())?;
                let lines = cache.sets() * cache.associativity() * cache.physical_line_partitions();
                Some(Self { bytes: lines * cache.coherency_line_size(), threads: cache.max_cores_for_cache() })
            }
            _ => None,
        }
    }
}

/// Makes copies that do not fetch their targets. Its drop orders them before the thread's later accesses.
pub struct PastCaches;

impl PastCaches {
    /// Copies `len` bytes.
    ///
    /// # Safety
    /// As for `copy_nonoverlapping`, and nothing else may use the target until `self` is dropped.
    #[inline(always)]
    pub unsafe fn copy(&self, from: *const u8, to: *mut u8, len: usize) {
        let head = len.min(to.addr().wrapping_neg() % LINE);
        let lines = if cfg!(target_arch = "x86_64") { (len - head) / LINE } else { 0 };
        #[cfg(target_arch = "x86_64")]
        for line in 0..lines {
            use std::arch::x86_64::{_mm_loadu_si128, _mm_stream_si128};
            for at in [0, 16, 32, 48].map(|at| head + line * LINE + at) {
                // SAFETY: the caller vouches for the bytes, which are aligned in the target.
                unsafe { _mm_stream_si128(to.add(at).cast(), _mm_loadu_si128(from.add(at).cast())) };
            }
        }
        for rest in [0..head, head + lines * LINE..len].into_iter().filter(|rest| !rest.is_empty()) {
            // SAFETY: the caller vouches for the bytes.
            unsafe { to.add(rest.start).copy_from_nonoverlapping(from.add(rest.start), rest.len()) };
        }
    }
}

impl Drop for PastCaches {
    fn drop(&mut self) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: every x86-64 processor has SSE.
        unsafe {
            std::arch::x86_64::_mm_sfence();
        }
    }
}
