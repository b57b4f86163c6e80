//! Opening a device, and waiting for it.

use granum_runtime::{self as runtime, Wait};

use crate::{DeviceInfo, DeviceOptions, Result};

/// A GPU, or the host's threads.
///
/// Launches run in the order in which they are made, and on a GPU they return before they have run. A `Device` is a
/// handle: clones are the same device, and any number of threads can share one.
///
/// ```
/// use granum::prelude::*;
///
/// let device = Device::new()?;
/// println!("running on {device}");
/// let total = device.parallel_reduce("count", 0..100, Sum, kernel!(|i| i))?;
/// assert_eq!(total.wait()?, 4950);
/// # Ok::<(), granum::Error>(())
/// ```
#[derive(Clone, PartialEq)]
pub struct Device(pub(crate) runtime::Device);

impl Device {
    /// Opens an NVIDIA GPU through CUDA (with the `cuda` feature), or else a hardware GPU through wgpu, or else the CPU.
    ///
    /// `GRANUM_DEVICE=cuda`, `wgpu` or `cpu` forces a back end, and `cuda:1` or `wgpu:1` one of its GPUs.
    /// `GRANUM_BASELINE=1` keeps wgpu to WebGPU's defaults.
    #[cfg(not(target_family = "wasm"))]
    pub fn new() -> Result<Self> {
        pollster::block_on(Self::request())
    }

    /// The awaitable form of [`new`](Self::new).
    pub async fn request() -> Result<Self> {
        Self::request_with(&DeviceOptions::from_env()?).await
    }

    /// Opens the device that `options` describe.
    ///
    /// ```
    /// use granum::{Backend, Device, DeviceOptions};
    ///
    /// let cpu = Device::with_options(&DeviceOptions::default().backend(Backend::Cpu))?;
    /// assert_eq!(cpu.info().backend, Backend::Cpu);
    /// # Ok::<(), granum::Error>(())
    /// ```
    #[cfg(not(target_family = "wasm"))]
    pub fn with_options(options: &DeviceOptions) -> Result<Self> {
        pollster::block_on(Self::request_with(options))
    }

    /// The awaitable form of [`with_options`](Self::with_options).
    pub async fn request_with(options: &DeviceOptions) -> Result<Self> {
        runtime::Device::open(options).await.map(Self)
    }

    /// The number of devices that `backend` has, among which [`DeviceOptions::ordinal`] chooses.
    ///
    /// ```
    /// use granum::{Backend, Device, DeviceOptions};
    ///
    /// for ordinal in 0..Device::count(Backend::Cuda) {
    ///     let gpu = Device::with_options(&DeviceOptions::default().backend(Backend::Cuda).ordinal(ordinal))?;
    ///     println!("{gpu}");
    /// }
    /// assert_eq!(Device::count(Backend::Cpu), 1);
    /// # Ok::<(), granum::Error>(())
    /// ```
    #[cfg(not(target_family = "wasm"))]
    pub fn count(backend: crate::Backend) -> usize {
        pollster::block_on(runtime::Device::count(backend))
    }

    /// What the device is.
    pub fn info(&self) -> &DeviceInfo {
        self.0.info()
    }

    /// How closely the device's floats agree with those of others.
    ///
    /// ```
    /// use granum::{Device, DeviceOptions, Precision};
    ///
    /// let device = Device::with_options(&DeviceOptions::default().precision(Precision::Exact))?;
    /// assert_eq!(device.precision(), Precision::Exact);
    /// # Ok::<(), granum::Error>(())
    /// ```
    pub fn precision(&self) -> crate::Precision {
        self.0.precision()
    }

    /// Waits for every launch so far, and fails with the first abort that nothing has returned yet.
    #[cfg(not(target_family = "wasm"))]
    pub fn fence(&self) -> Result<()> {
        Wait::now(self.0.finish(Wait::Block))
    }

    /// The awaitable form of [`fence`](Self::fence).
    pub async fn finished(&self) -> Result<()> {
        self.0.finish(Wait::Yield).await
    }
}

impl std::fmt::Display for Device {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.info().fmt(f)
    }
}

impl std::fmt::Debug for Device {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Device({self})")
    }
}
