//! Gathers operations into batches, and settles them when their batch comes back.

use std::any::Any;
use std::cell::Cell;
use std::collections::VecDeque;
use std::panic::Location;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::task::Poll;

use granum_shaders::arguments::{LOG, RECORD};
use granum_shaders::element::Element;
use granum_shaders::schedule::Shader;
use parking_lot::{Mutex, MutexGuard};
use smallvec::SmallVec;

use super::{Batch, Dispatch, Event, Limits, Opened, Queue, STATUS_WORDS, Tuning};
use crate::bytes::Bytes;
use crate::ledger::{Access, Account, Ledger, NO_BYTES, Touch};
use crate::profile::{Observer, Receipt};
use crate::{AbortReport, Allocation, Error, Index, Launch, Result, Span, Wait};

/// A batch is submitted once it has this many operations, or this many items, so that the device has work to do.
pub const BATCH_OPERATIONS: usize = 256;
const BATCH_ITEMS: usize = 1 << 22;
/// A graph's run stays in one batch up to this many operations.
const HELD_OPERATIONS: usize = 1 << 14;
/// Launching waits while this many batches are unfinished, which bounds the memory they hold. A browser
/// cannot wait, so there the program paces itself by awaiting a result.
const MOST_IN_FLIGHT: usize = 8;

thread_local! {
    /// The launch of this thread's last dispatch.
    static LAST_LAUNCH: Cell<u64> = const { Cell::new(u64::MAX) };
}

/// A number that tells one launch's dispatches from those of all others.
pub fn next_launch_number() -> u64 {
    static LAUNCHES: AtomicU64 = AtomicU64::new(0);
    LAUNCHES.fetch_add(1, Ordering::Relaxed)
}

/// Where a dispatch that can fail or print has its record.
struct Record {
    shader: Arc<Shader>,
    first_word: u32,
    label: Box<str>,
    location: &'static Location<'static>,
    /// The same for all dispatches of one launch.
    launch: u64,
}

type Touches = SmallVec<(Arc<Account>, Bytes, Access), 4>;

/// An operation that is not yet settled.
#[derive(Default)]
struct Operation {
    /// For a dispatch, the captured views come first, in order.
    touches: Touches,
    record: Option<Record>,
    receipt: Option<Receipt>,
}

struct Stream {
    queue: Box<dyn Queue>,
    /// The operations of the batch being gathered, with their items and their words of the trap buffer.
    open: Vec<Operation>,
    items: usize,
    status_words: u32,
    in_flight: VecDeque<(Arc<dyn Batch>, Vec<Operation>)>,
    /// The batches that have been settled.
    settled: usize,
    /// The launch that failed last, whose other dispatches may fail too.
    failed_launch: Option<u64>,
    /// Why the device can no longer be used.
    lost: Option<Error>,
    observer: Option<Arc<dyn Observer>>,
}

/// An open GPU.
pub struct Gpu {
    stream: Mutex<Stream>,
    ledger: Arc<Ledger>,
    pub(super) limits: Limits,
    pub(super) tuning: Tuning,
}

fn owned<'a>(touches: impl Iterator<Item = Touch<'a>>) -> Touches {
    touches.map(|touch| (touch.account.clone(), touch.bytes, touch.access)).collect()
}

impl Gpu {
    pub fn new(Opened { queue, limits, tuning, .. }: Opened, ledger: Arc<Ledger>) -> Self {
        let stream = Stream {
            queue,
            open: Vec::new(),
            items: 0,
            status_words: 0,
            in_flight: VecDeque::new(),
            settled: 0,
            failed_launch: None,
            lost: None,
            observer: None,
        };
        Self { stream: Mutex::new(stream), ledger, limits, tuning }
    }

    fn lock(&self) -> Result<MutexGuard<'_, Stream>> {
        let stream = self.stream.lock();
        stream.lost.clone().map_or(Ok(stream), Err)
    }

    pub fn allocate(&self, label: &str, bytes: usize, zeroed: bool) -> Result<Option<Box<dyn Any + Send + Sync>>> {
        let mut stream = self.lock()?;
        let mut buffer = stream.queue.allocate(label, bytes, zeroed)?;
        if buffer.is_none() {
            // Work that is not yet submitted may be all that keeps some dropped views in memory.
            self.submit(&mut stream, None)?;
            buffer = stream.queue.allocate(label, bytes, zeroed)?;
        }
        if zeroed || stream.queue.is_urgent() {
            self.record(stream, Operation::default(), if zeroed { bytes / 4 } else { 0 })?;
        }
        Ok(buffer)
    }

    /// Submits the open batch, if it has anything.
    pub fn start(&self) -> Result<()> {
        self.started().map(drop)
    }

    fn started(&self) -> Result<MutexGuard<'_, Stream>> {
        let mut stream = self.lock()?;
        if !stream.open.is_empty() {
            self.submit(&mut stream, None)?;
        }
        Ok(stream)
    }

    /// Submits the open batch, and gives the back end's queue to `visit` if it is a `Q`.
    pub fn with_queue<Q: Queue, T>(&self, visit: impl FnOnce(&mut Q) -> T) -> Result<Option<T>> {
        Ok((&mut *self.started()?.queue as &mut dyn Any).downcast_mut().map(visit))
    }

    /// Submits the open batch, and has `observer` told of later dispatches. `set_timing` gets the back end's queue.
    pub(crate) fn set_observer<T>(
        &self,
        observer: Option<Arc<dyn Observer>>,
        set_timing: impl FnOnce(&mut dyn Any) -> Result<T>,
    ) -> Result<T> {
        let mut stream = self.started()?;
        stream.observer = observer;
        set_timing(&mut *stream.queue)
    }

    /// Adds an operation that only moves poison. If the device fails here, the next wait says so.
    pub fn note<'a>(&self, touches: impl Iterator<Item = Touch<'a>>) {
        self.note_owned(owned(touches));
    }

    fn note_owned(&self, touches: Touches) {
        let _ = self.lock().and_then(|stream| self.record(stream, Operation { touches, ..Operation::default() }, 0));
    }

    /// Poisons what `touches` write with `error`, which the caller reports.
    pub fn spoil<'a>(&self, touches: impl Iterator<Item = Touch<'a>>, error: &Error) {
        let mut touches = owned(touches);
        touches.insert(0, (Account::poisoned(error.clone()), NO_BYTES, Access::READ));
        self.note_owned(touches);
    }

    /// Queues `launch` by calling `issue`, or by replaying what that did in a graph's last run; so what `issue` does must
    /// depend on `launch` alone. If it fails after a first dispatch, the launch's outputs are poisoned.
    pub fn launch(&self, launch: &Launch, result: Option<&Allocation>, issue: &dyn Fn() -> Result<()>) -> Result<()> {
        let before = LAST_LAUNCH.get();
        crate::graph::current().map_or_else(issue, |run| run.launch(launch, result, issue)).inspect_err(|error| {
            if LAST_LAUNCH.get() != before {
                self.spoil(launch.touches(), error);
            }
        })
    }

    pub fn upload(&self, to: &Span, bytes: &[u8]) -> Result<()> {
        let mut stream = self.lock()?;
        self.submit(&mut stream, None)?;
        stream.queue.upload(to, bytes)?;
        self.record(stream, Operation::default(), bytes.len())
    }

    pub fn copy(&self, from: &Span, to: &Span) -> Result<()> {
        let mut stream = self.lock()?;
        stream.queue.copy(from, to)?;
        self.record(stream, Operation::default(), from.bytes.len() / 4)
    }

    /// Queues one of the dispatches of the launch numbered `launch`.
    pub(super) fn dispatch<'a>(
        &self,
        dispatch: Dispatch,
        items: usize,
        (launch, location): (u64, &'static Location<'static>),
        touches: impl Iterator<Item = Touch<'a>>,
    ) -> Result<()> {
        let (touches, label) = (owned(touches), dispatch.label);
        crate::graph::note(Event::Dispatch { dispatch: &dispatch, items, touches: &touches });
        let (mut stream, sites) = (self.lock()?, &dispatch.shader.sites);
        if stream.status_words + sites.words() > STATUS_WORDS {
            self.submit(&mut stream, None)?;
        }
        let first_word = stream.status_words;
        first_word.encode(dispatch.arguments, RECORD);
        (first_word + sites.record_words).encode(dispatch.arguments, LOG);
        let record = (sites.words() > 0).then(|| Record {
            shader: dispatch.shader.clone(),
            first_word,
            label: dispatch.label.into(),
            location,
            launch,
        });
        stream.queue.dispatch(dispatch)?;
        stream.status_words += sites.words();
        let is_first = LAST_LAUNCH.replace(launch) != launch;
        let receipt = stream.observer.clone().map(|observer| observer.queued(label, is_first));
        self.record(stream, Operation { touches, record, receipt }, items)
    }

    fn record(&self, mut stream: MutexGuard<Stream>, operation: Operation, items: usize) -> Result<()> {
        stream.open.push(operation);
        stream.items = stream.items.saturating_add(items);
        self.pace(stream)
    }

    /// Submits the open batch if it is full, and waits if the device is far behind.
    fn pace(&self, mut stream: MutexGuard<Stream>) -> Result<()> {
        let is_full = stream.open.len() >= BATCH_OPERATIONS || stream.items >= BATCH_ITEMS || stream.queue.is_urgent();
        if is_full && (!stream.queue.is_holding() || stream.open.len() >= HELD_OPERATIONS) {
            self.submit(&mut stream, None)?;
        }
        if cfg!(not(target_family = "wasm")) && stream.in_flight.len() >= MOST_IN_FLIGHT {
            let oldest = stream.in_flight[0].0.clone();
            MutexGuard::unlocked(&mut stream, || oldest.wait());
            self.settle(&mut stream);
        }
        Ok(())
    }

    fn submit(&self, stream: &mut Stream, read: Option<&Span>) -> Result<Arc<dyn Batch>> {
        let batch = stream
            .queue
            .submit(std::mem::take(&mut stream.status_words), read)
            .inspect_err(|error| stream.lost = Some(error.clone()))?;
        let operations = std::mem::take(&mut stream.open);
        stream.items = 0;
        self.settle(stream);
        stream.in_flight.push_back((batch.clone(), operations));
        Ok(batch)
    }

    /// Settles the batches that are done, oldest first.
    fn settle(&self, stream: &mut Stream) {
        while let Some((batch, operations)) = stream.in_flight.pop_front_if(|(batch, _)| batch.is_done(None)) {
            let outcome = batch.read(&mut |status, _| {
                for operation in &operations {
                    let failure = operation
                        .record
                        .as_ref()
                        .and_then(|record| operation.failure(record, status).map(|error| (record.launch, error)));
                    let failure = failure.filter(|(launch, _)| stream.failed_launch.replace(*launch) != Some(*launch));
                    let touches = || {
                        operation.touches.iter().map(|(account, bytes, access)| Touch {
                            account,
                            bytes: bytes.clone(),
                            access: *access,
                        })
                    };
                    self.ledger.settle(touches, failure.map(|(_, error)| error));
                }
            });
            let mut receipts = operations.into_iter().filter_map(|operation| operation.receipt).peekable();
            if outcome.is_ok() && receipts.peek().is_some() {
                let mut times = batch.times().into_iter();
                receipts.for_each(|receipt| receipt(times.next()));
            }
            stream.lost = stream.lost.take().or(outcome.err());
            stream.settled += 1;
        }
    }

    /// Submits the open batch, with a read of `read`, and waits until it is settled.
    pub async fn finish(&self, read: Option<&Span<'_>>, wait: Wait) -> Result<Arc<dyn Batch>> {
        let (batch, goal) = {
            let mut stream = self.lock()?;
            (self.submit(&mut stream, read)?, stream.settled + stream.in_flight.len())
        };
        while let Some(oldest) = self.oldest_before(goal)? {
            match wait {
                Wait::Block => oldest.wait(),
                Wait::Yield => {
                    std::future::poll_fn(|context| {
                        if oldest.is_done(Some(context.waker())) { Poll::Ready(()) } else { Poll::Pending }
                    })
                    .await
                }
            }
        }
        Ok(batch)
    }

    /// The batch to wait for next, unless `goal` batches have been settled.
    fn oldest_before(&self, goal: usize) -> Result<Option<Arc<dyn Batch>>> {
        let mut stream = self.stream.lock();
        self.settle(&mut stream);
        stream.lost.clone().map_or_else(|| Ok((stream.settled < goal).then(|| stream.in_flight[0].0.clone())), Err)
    }

    /// Finishes what is left, so that its prints and errors are not lost. In a browser that goes on in the background.
    pub fn close(self) {
        let is_idle = self.lock().is_ok_and(|stream| stream.open.is_empty() && stream.in_flight.is_empty());
        let drain = async move |wait| {
            if !is_idle && let Err(error) = self.finish(None, wait).await {
                log::error!("{error}");
            }
            self.ledger.log_unreported();
        };
        #[cfg(target_family = "wasm")]
        wasm_bindgen_futures::spawn_local(async move { drain(Wait::Yield).await });
        #[cfg(not(target_family = "wasm"))]
        pollster::block_on(drain(Wait::Block));
    }
}

/// The ends of a graph's run, for a back end whose queue is a `Q`.
#[cfg(all(feature = "cuda", not(target_family = "wasm")))]
impl Gpu {
    pub fn begin_run<Q: Queue>(&self, begin: impl FnOnce(&mut Q) -> Result<()>) -> Result<()> {
        let mut stream = self.lock()?;
        // Each run's records then have the same places in the trap buffer, so its arguments are the same.
        if stream.status_words > 0 && (&*stream.queue as &dyn Any).is::<Q>() {
            self.submit(&mut stream, None)?;
        }
        (&mut *stream.queue as &mut dyn Any).downcast_mut().map_or(Ok(()), begin)
    }

    pub fn end_run<Q: Queue>(&self, end: impl FnOnce(&mut Q) -> Result<()>) -> Result<()> {
        let mut stream = self.lock()?;
        (&mut *stream.queue as &mut dyn Any).downcast_mut().map_or(Ok(()), end)?;
        self.pace(stream)
    }
}

impl Operation {
    /// Prints what the dispatch printed, and gives its failure.
    fn failure(&self, record: &Record, status: &[u32]) -> Option<Error> {
        let (sites, words) = (&record.shader.sites, &status[record.first_word as usize..]);
        if sites.prints {
            let [output, errors] = sites.printed(words);
            #[cfg(target_family = "wasm")]
            crate::browser::print(&output, &errors);
            print!("{output}");
            eprint!("{errors}");
        }
        let label =
            |slot: u32| self.touches[(slot - granum_shaders::arguments::FIRST_VIEW) as usize].0.label.to_string();
        let failure = sites.failure(words, &label)?;
        let location = failure.location.unwrap_or_else(|| record.location.into());
        Some(Error::Abort(Box::new(AbortReport {
            kernel: record.label.to_string(),
            index: Index(failure.index),
            message: failure.message,
            location,
        })))
    }
}
