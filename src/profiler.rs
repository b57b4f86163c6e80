//! Timing launches from within a program.

use granum_runtime::{self as runtime, Wait};

use crate::{Device, Profile, Result};

/// Times the launches that any thread makes on a device, from its [`start`](Self::start) until it is dropped.
///
/// `GRANUM_PROFILE=1` prints the same figures for a whole program. Any number of profilers can overlap.
///
/// ```
/// use granum::{Profiler, prelude::*};
///
/// let device = Device::new()?;
/// let mut x = View::<f32>::zeros(&device, "x", 1000)?;
/// let profiler = Profiler::start(&device)?;
/// for _ in 0..3 {
///     device.parallel_for("step", 0..1000, kernel!(|i| x[i] += 1.0))?;
/// }
/// let profile = profiler.wait()?;
/// assert_eq!(profile.get("step").unwrap().count, 3);
/// println!("{profile}");
/// # Ok::<(), granum::Error>(())
/// ```
#[must_use = "profiling stops when the profiler is dropped"]
pub struct Profiler(runtime::Profiler);

impl Profiler {
    /// Starts with the next launch on `device`.
    pub fn start(device: &Device) -> Result<Self> {
        runtime::Profiler::start(&device.0).map(Self)
    }

    /// Waits for the launches so far, and gives their profile. Aborts are left for [`Device::fence`] to report.
    #[cfg(not(target_family = "wasm"))]
    pub fn wait(&self) -> Result<Profile> {
        pollster::block_on(self.0.read(Wait::Block))
    }

    /// The awaitable form of [`wait`](Self::wait).
    pub async fn read(&self) -> Result<Profile> {
        self.0.read(Wait::Yield).await
    }
}

impl std::fmt::Debug for Profiler {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Profiler").finish_non_exhaustive()
    }
}
