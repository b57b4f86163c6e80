//! The CPU back end's untyped half: memory, threads, and the catching of aborts.

mod abort;
mod bypass;
mod caches;
mod memory;
mod pool;
mod prefetch;
mod threads;

use std::sync::LazyLock;

pub use abort::{Failure, Progress, alone};
pub use bypass::{Bypass, Detour};
pub use caches::PastCaches;
pub use memory::prefer_huge_pages;
pub(crate) use memory::{HostMemory, bytes, bytes_mut, copy, fill_pieces};
pub(crate) use pool::{Pool, Pooled};
pub use prefetch::{Streams, prefetch_bytes};
pub use threads::{Team, share, spread, threads};

use crate::{Backend, DeviceInfo};

/// Knowing this when compiling keeps the thread pool out of a page's download.
const HAS_THREADS: bool = cfg!(not(target_family = "wasm"));

/// The widest vector instructions that kernels are compiled for and this processor has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum InstructionSet {
    /// Whatever the program as a whole was compiled for.
    Base,
    /// x86-64-v3: AVX2, FMA and their contemporaries.
    Avx2,
    /// x86-64-v4: AVX-512.
    Avx512,
}

impl InstructionSet {
    /// This processor's.
    #[inline]
    pub fn detect() -> Self {
        static FOUND: LazyLock<InstructionSet> = LazyLock::new(InstructionSet::find);
        *FOUND
    }

    fn find() -> Self {
        #[cfg(target_arch = "x86_64")]
        {
            use std::arch::is_x86_feature_detected as has;
            if has!("avx2") && has!("fma") && has!("bmi1") && has!("bmi2") && has!("lzcnt") && has!("popcnt") {
                let is_wide =
                    has!("avx512f") && has!("avx512vl") && has!("avx512bw") && has!("avx512dq") && has!("avx512cd");
                return if is_wide { Self::Avx512 } else { Self::Avx2 };
            }
        }
        Self::Base
    }
}

pub(crate) fn info() -> DeviceInfo {
    let features = match InstructionSet::detect() {
        InstructionSet::Base => vec![],
        InstructionSet::Avx2 => vec!["avx2"],
        InstructionSet::Avx512 => vec!["avx2", "avx512"],
    };
    let threads = threads();
    DeviceInfo {
        backend: Backend::Cpu,
        name: format!("{threads} thread{}", if threads == 1 { "" } else { "s" }),
        features,
        limits: vec![("threads", threads as u64)],
    }
}
