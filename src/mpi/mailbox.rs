//! The only code that sends and receives through MPI.
//!
//! MPI's own collectives and blocking receives wait for ever for a rank that has given up. So everything is built on
//! messages that a waiting rank takes from all sources as they come, one of which says that its sender has left. MPI
//! keeps one sender's messages in order, so that notice comes after all else.

use std::cell::RefCell;
use std::collections::{HashMap, VecDeque};
use std::rc::Rc;
use std::task::Poll;
use std::time::{Duration, Instant};

use granum_runtime::Wait;
use mpi::request::{Request, StaticScope};
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, Destination, Equivalence, Source};

use super::message::Message;

/// MPI counts in `i32`, so a message goes in pieces of this size.
const PIECE_BYTES: usize = 16 << 20;
/// The tags of a piece with more to follow, of a message's last piece, and of the notice that a rank has left.
const MORE: i32 = 0;
const LAST: i32 = 1;
const LEFT: i32 = 2;
/// A wait that has lasted this long naps between polls.
const PATIENCE: Duration = Duration::from_millis(2);
const NAP: Duration = Duration::from_micros(100);

/// What has come from one rank.
#[derive(Default)]
struct Inbox {
    /// The pieces so far of its next message.
    unfinished: Vec<u8>,
    /// Its messages, by channel.
    messages: HashMap<u64, VecDeque<Message>>,
    has_left: bool,
}

/// A piece that is being sent, with the bytes that MPI reads.
type Outgoing = (Request<'static, [u8]>, Rc<Vec<u8>>);

pub struct Mailbox {
    pub rank: usize,
    pub size: usize,
    communicator: SimpleCommunicator,
    inboxes: RefCell<Vec<Inbox>>,
    outgoing: RefCell<Vec<Outgoing>>,
}

impl Mailbox {
    pub fn new(communicator: SimpleCommunicator) -> Self {
        let (rank, size) = (communicator.rank() as usize, communicator.size() as usize);
        let inboxes = RefCell::new((0..size).map(|_| Inbox::default()).collect());
        Self { rank, size, communicator, inboxes, outgoing: RefCell::default() }
    }

    /// Starts to send `message`.
    pub fn post(&self, to: usize, channel: u64, mut message: Message) {
        message.push_number(channel);
        self.post_pieces(to, Rc::new(message.0), LAST);
    }

    fn post_pieces(&self, to: usize, bytes: Rc<Vec<u8>>, last_tag: i32) {
        let (target, mut pieces) = (self.communicator.process_at_rank(to as i32), bytes.chunks(PIECE_BYTES).peekable());
        while let Some(piece) = pieces.next() {
            let tag = if pieces.peek().is_some() { MORE } else { last_tag };
            // SAFETY: the request is kept with a handle to the bytes, which nothing changes, until it is complete.
            let piece: &'static [u8] = unsafe { &*std::ptr::from_ref(piece) };
            self.outgoing.borrow_mut().push((target.immediate_send_with_tag(StaticScope, piece, tag), bytes.clone()));
        }
    }

    /// Takes in what has arrived, and lets go of what has been sent.
    fn poll(&self) {
        while let Some((arrival, status)) = self.communicator.any_process().immediate_matched_probe() {
            let inbox = &mut self.inboxes.borrow_mut()[status.source_rank() as usize];
            let start = inbox.unfinished.len();
            inbox.unfinished.resize(start + status.count(u8::equivalent_datatype()) as usize, 0);
            arrival.matched_receive_into(&mut inbox.unfinished[start..]);
            inbox.has_left |= status.tag() == LEFT;
            if status.tag() == LAST {
                let mut message = Message(std::mem::take(&mut inbox.unfinished));
                inbox.messages.entry(message.pop_number()).or_default().push_back(message);
            }
        }
        let unsent = |(request, bytes): Outgoing| request.test().err().map(|request| (request, bytes));
        self.outgoing.replace(self.outgoing.take().into_iter().filter_map(unsent).collect());
    }

    /// Polls until `outcome` gives something.
    async fn until<T>(&self, wait: Wait, mut outcome: impl FnMut() -> Option<T>) -> T {
        let start = Instant::now();
        std::future::poll_fn(|context| {
            self.poll();
            if let Some(outcome) = outcome() {
                return Poll::Ready(outcome);
            }
            match wait {
                Wait::Block if start.elapsed() > PATIENCE => std::thread::sleep(NAP),
                Wait::Block => std::thread::yield_now(),
                Wait::Yield => {}
            }
            context.waker().wake_by_ref();
            Poll::Pending
        })
        .await
    }

    /// The next message on `channel`, or `None` if its sender has left without sending one.
    pub async fn take(&self, from: usize, channel: u64, wait: Wait) -> Option<Message> {
        let arrived = || {
            let inbox = &mut self.inboxes.borrow_mut()[from];
            let Some(mut queue) = inbox.messages.remove(&channel) else { return inbox.has_left.then_some(None) };
            let message = queue.pop_front();
            inbox.messages.extend((!queue.is_empty()).then_some((channel, queue)));
            Some(message)
        };
        self.until(wait, arrived).await
    }

    /// Undoes [`take`](Self::take).
    pub fn put_back(&self, from: usize, channel: u64, message: Message) {
        self.inboxes.borrow_mut()[from].messages.entry(channel).or_default().push_front(message);
    }

    /// Waits until MPI has taken all that was posted. It might otherwise sit on that until this rank next polls.
    pub async fn flush(&self, wait: Wait) {
        self.until(wait, || self.outgoing.borrow().is_empty().then_some(())).await;
    }

    /// Whether `rank` is known to have left.
    pub fn has_left(&self, rank: usize) -> bool {
        self.inboxes.borrow()[rank].has_left
    }
}

impl Drop for Mailbox {
    /// Goes on taking messages until every rank has left, so that no sender is kept waiting.
    fn drop(&mut self) {
        let notice = Rc::new(vec![0]);
        (0..self.size).for_each(|rank| self.post_pieces(rank, notice.clone(), LEFT));
        let is_over = || {
            self.inboxes.borrow_mut().iter_mut().for_each(|inbox| inbox.messages.clear());
            (self.outgoing.borrow().is_empty() && (0..self.size).all(|rank| self.has_left(rank))).then_some(())
        };
        pollster::block_on(self.until(Wait::Block, is_over));
    }
}
