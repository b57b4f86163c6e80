//! The untyped device, which the `granum` crate wraps.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use granum_shaders::schedule::Stage;

use crate::cpu;
use crate::gpu::{Event, Gpu, Opened};
use crate::ledger::{self, Access, Account, Ledger};
use crate::memory::Storage;
use crate::profile::Profiling;
use crate::{Allocation, Backend, DeviceInfo, DeviceOptions, Error, Launch, Plan, Precision, Result, Span, graph};

/// Transfers go in pieces of about this size, which bounds the staging memory.
const PIECE_BYTES: usize = 16 << 20;

/// How an operation that is `async` at the bottom waits for the device.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wait {
    /// By blocking the thread, so that its future is ready when first polled.
    Block,
    /// By yielding to the executor.
    Yield,
}

impl Wait {
    /// The output of a future that waits by [blocking](Self::Block), which needs no executor.
    #[inline]
    pub fn now<T>(future: impl Future<Output = T>) -> T {
        futures::FutureExt::now_or_never(future).expect("a future that blocks is ready when first polled")
    }
}

struct Shared {
    id: u64,
    info: DeviceInfo,
    precision: Precision,
    ledger: Arc<Ledger>,
    gpu: Option<Gpu>,
    host_pool: cpu::Pool,
    profiling: Profiling,
    #[cfg(not(target_family = "wasm"))]
    table: std::sync::OnceLock<crate::profile::environment::Table>,
}

impl Drop for Shared {
    fn drop(&mut self) {
        match self.gpu.take() {
            Some(gpu) => gpu.close(),
            None => self.ledger.log_unreported(),
        }
    }
}

/// A handle to an open device.
#[derive(Clone)]
pub struct Device(Arc<Shared>);

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        self.0.id == other.0.id
    }
}

impl Device {
    /// Opens the device that `options` describe.
    pub async fn open(options: &DeviceOptions) -> Result<Self> {
        let opened = match options.backend {
            Some(Backend::Cpu) => None,
            Some(Backend::Wgpu) => Some(crate::wgpu::open(options, true).await?),
            Some(Backend::Cuda) => Some(crate::cuda::open(options)?),
            None => match crate::cuda::open(options).inspect_err(|error| log::info!("{error}")) {
                Ok(opened) => Some(opened),
                Err(_) => crate::wgpu::open(options, false).await.inspect_err(|error| log::info!("{error}")).ok(),
            },
        };
        Self::on(opened, options.precision)
    }

    /// A device that runs on the application's wgpu device.
    pub async fn from_wgpu(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self> {
        Self::on(Some(crate::wgpu::adopt(device, queue).await?), Precision::Native)
    }

    /// A device that runs on `opened`, or else on the CPU.
    fn on(opened: Option<Opened>, precision: Precision) -> Result<Self> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let ledger = Arc::<Ledger>::default();
        let (info, gpu) = match opened {
            Some(opened) => (opened.info.clone(), Some(Gpu::new(opened, ledger.clone()))),
            None => (cpu::info(), None),
        };
        log::info!("opened {info}");
        let device = Self(Arc::new(Shared {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            info,
            precision,
            ledger,
            gpu,
            host_pool: cpu::Pool::default(),
            profiling: Profiling::default(),
            #[cfg(not(target_family = "wasm"))]
            table: Default::default(),
        }));
        #[cfg(not(target_family = "wasm"))]
        if let Some(table) = crate::profile::environment::start(&device)? {
            device.0.table.get_or_init(|| table);
        }
        Ok(device)
    }

    pub(crate) fn profiling(&self) -> &Profiling {
        &self.0.profiling
    }

    pub(crate) fn gpu(&self) -> Option<&Gpu> {
        self.0.gpu.as_ref()
    }

    /// The devices that `backend` has.
    pub async fn count(backend: Backend) -> usize {
        match backend {
            Backend::Cuda => crate::cuda::count(),
            Backend::Wgpu => crate::wgpu::adapters().await.len(),
            Backend::Cpu => 1,
        }
    }

    /// What the device is.
    pub fn info(&self) -> &DeviceInfo {
        &self.0.info
    }

    /// The precision that it was opened with.
    #[inline]
    pub fn precision(&self) -> Precision {
        self.0.precision
    }

    /// Whether kernels run on the host's threads.
    #[inline]
    pub fn is_cpu(&self) -> bool {
        self.0.gpu.is_none()
    }

    /// Fails unless `span` is on this device.
    #[inline]
    pub(crate) fn require_own(&self, operation: &str, span: &Span) -> Result<()> {
        if span.allocation.device == self.0.id {
            Ok(())
        } else {
            Err(Error::WrongDevice { operation: operation.into(), view: span.allocation.label().into() })
        }
    }

    /// Allocates `bytes`, which are zero if `zeroed`, and otherwise arbitrary.
    pub fn allocate(&self, label: &str, bytes: u128, zeroed: bool) -> Result<Allocation> {
        let out_of_memory = || Error::OutOfMemory { label: label.into(), bytes };
        let size = isize::try_from(bytes).map_err(|_| out_of_memory())? as usize;
        let storage = match &self.0.gpu {
            Some(gpu) => gpu.allocate(label, size, zeroed)?.map(Storage::Device),
            None => self.0.host_pool.take(size, zeroed).map(Storage::Host),
        };
        let allocation = self.allocation(label, size, storage.ok_or_else(out_of_memory)?);
        graph::note(Event::Allocate { allocation: &allocation, zeroed });
        Ok(allocation)
    }

    pub(crate) fn allocation(&self, label: &str, size: usize, storage: Storage) -> Allocation {
        Allocation { device: self.0.id, size, storage, account: Account::new(label) }
    }

    /// Records that `to` is about to be written whole, from `from` if that is given.
    pub fn note_replaced(&self, to: &Span, from: Option<&Span>) {
        graph::note(Event::Transfer);
        let touches = || [to.touch(Access::REPLACE)].into_iter().chain(from.map(|from| from.touch(Access::READ)));
        match &self.0.gpu {
            Some(gpu) => gpu.note(touches()),
            None => self.0.ledger.settle(touches, None),
        }
    }

    /// Poisons `span` with `error`, which the caller reports.
    pub fn spoil(&self, span: &Span, error: &Error) {
        let source = Account::poisoned(error.clone());
        let cause = ledger::Touch { account: &source, bytes: ledger::NO_BYTES, access: Access::READ };
        let touches = || [cause.clone(), span.touch(Access::REPLACE)].into_iter();
        match &self.0.gpu {
            Some(gpu) => gpu.note(touches()),
            None => self.0.ledger.settle(touches, None),
        }
    }

    /// Fails if `span` is known to be poisoned, and that failure then counts as reported.
    pub fn check_poison(&self, span: &Span) -> Result<()> {
        self.0.ledger.check(span.touch(Access::READ))
    }

    /// Fills `to`, which [is copyable](Span::is_copyable), piece by piece. `encode` gets each piece, which is whole
    /// elements of `element_size`, and its offset.
    ///
    /// # Safety
    /// Nothing else may be using the bytes of `to`.
    pub unsafe fn upload(
        &self,
        to: &Span,
        element_size: usize,
        encode: &(dyn Fn(usize, &mut [u8]) + Sync),
    ) -> Result<()> {
        graph::admit(self, to.allocation.label(), false)?;
        self.note_replaced(to, None);
        let _outside = graph::suspend();
        let Some(gpu) = &self.0.gpu else {
            // SAFETY: the caller has the bytes to itself.
            cpu::fill_pieces(unsafe { cpu::bytes_mut(to) }, element_size, encode);
            return Ok(());
        };
        let piece = piece_size(element_size);
        let mut buffer = vec![0; piece.min(to.bytes.len()).next_multiple_of(4)];
        (0..to.bytes.len()).step_by(piece).try_for_each(|offset| {
            let part = to.part(offset, piece);
            encode(offset, &mut buffer[..part.bytes.len()]);
            gpu.upload(&part, &buffer[..part.bytes.len().next_multiple_of(4)])
                .inspect_err(|error| gpu.spoil([to.touch(Access::UPDATE)].into_iter(), error))
        })
    }

    /// Copies between two spans of this device that have one length and [are copyable](Span::is_copyable).
    ///
    /// # Safety
    /// Nothing else may be using the bytes of `to`, or writing those of `from`.
    pub unsafe fn copy(&self, from: &Span, to: &Span) -> Result<()> {
        graph::admit(self, to.allocation.label(), false)?;
        self.note_replaced(to, Some(from));
        let _outside = graph::suspend();
        if let Some(gpu) = &self.0.gpu {
            return gpu.copy(from, to).inspect_err(|error| gpu.spoil([to.touch(Access::UPDATE)].into_iter(), error));
        }
        // SAFETY: the caller vouches for both, so they do not overlap either.
        let (source, target) = unsafe { (cpu::bytes(from), cpu::bytes_mut(to)) };
        cpu::copy(source, target);
        Ok(())
    }

    /// Waits for `from`, and gives it to `decode` in pieces of whole elements. Fails if it is poisoned.
    ///
    /// # Safety
    /// Nothing may write the bytes of `from` until the future is done.
    pub async unsafe fn download(
        &self,
        from: Span<'_>,
        element_size: usize,
        wait: Wait,
        decode: &mut (dyn FnMut(&[u8]) + Send),
    ) -> Result<()> {
        graph::admit(self, from.allocation.label(), true)?;
        let check = || self.check_poison(&from);
        let Some(gpu) = &self.0.gpu else {
            // SAFETY: the caller keeps writers away.
            return check().map(|()| decode(unsafe { cpu::bytes(&from) }));
        };
        if cfg!(target_family = "wasm") && wait == Wait::Block {
            return Err(Error::WouldBlock { view: from.allocation.label().into() });
        }
        let piece = piece_size(element_size);
        for offset in (0..from.bytes.len().max(1)).step_by(piece) {
            let batch = gpu.finish(Some(&from.part(offset, piece)), wait).await?;
            check()?;
            batch.read(&mut |_, bytes| decode(bytes))?;
        }
        Ok(())
    }

    /// Waits for everything launched so far, and fails with the first abort not yet reported.
    pub async fn finish(&self, wait: Wait) -> Result<()> {
        graph::admit(self, "fence", true)?;
        if let Some(gpu) = &self.0.gpu {
            gpu.finish(None, wait).await?;
        }
        self.0.ledger.report_next()
    }

    /// Queues `launch` on a GPU. A reduction or scan comes with the plan for its partial results, and the place for
    /// its result.
    pub fn launch(&self, launch: &Launch, accumulation: Option<(Stage, &'static Plan, &Allocation)>) -> Result<()> {
        launch.validate(self)?;
        let gpu = self.0.gpu.as_ref().expect("the CPU runs typed kernels through `run`");
        let issue = || match accumulation {
            Some((stage, partials, result)) => crate::gpu::accumulate(self, gpu, launch, stage, partials, result),
            None => crate::gpu::for_each(gpu, launch),
        };
        gpu.launch(launch, accumulation.map(|(.., result)| result), &issue)
    }

    /// Calls `run`, which runs `launch` on the CPU and writes the new `result`, unless its inputs are poisoned.
    pub fn run(
        &self,
        launch: &Launch,
        result: Option<&Allocation>,
        run: &mut dyn FnMut() -> Result<(), cpu::Failure>,
    ) -> Result<()> {
        launch.validate(self)?;
        let touches = || launch.touches().chain(result.map(|result| result.span().touch(Access::REPLACE)));
        let (mut failure, is_sound, _outside) = (None, !launch.may_meet_poison(), graph::suspend());
        let mut attempt = || {
            if is_sound || ledger::inherited(touches()).is_none() {
                failure = run().err();
            }
        };
        // As on a GPU, a launch with nothing to do is not counted.
        match self.0.profiling.observer().filter(|_| result.is_some() || !launch.region.is_empty()) {
            Some(observer) => observer.time(launch.label, &mut attempt),
            None => attempt(),
        }
        if !is_sound || failure.is_some() {
            self.0.ledger.settle(touches, failure.map(|failure| failure.into_error(launch)));
        }
        Ok(())
    }
}

/// The size of a piece that is whole elements and whole words.
fn piece_size(element_size: usize) -> usize {
    PIECE_BYTES.next_multiple_of(4 * element_size.max(1))
}
