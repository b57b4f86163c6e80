//! Hands tasks to threads.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use parking_lot::Mutex;
use smallvec::SmallVec;

use super::{Failure, HAS_THREADS, Progress, alone};

/// A wait spins for a few microseconds before it offers the processor to other threads.
const SPINS: u32 = 256;

/// The threads that a launch from here can use.
pub fn threads() -> usize {
    if HAS_THREADS { rayon::current_num_threads() } else { 1 }
}

/// What a task can see of the others.
pub struct Team {
    next: AtomicUsize,
    has_failed: AtomicBool,
}

impl Team {
    /// Waits until `is_ready` holds, and gives whether it does; it may never if another task has failed. Tasks start
    /// in order and then run to their end, so one can safely wait for an earlier one.
    pub fn wait_for(&self, is_ready: impl Fn() -> bool) -> bool {
        for attempt in 0u32.. {
            if is_ready() || self.has_failed.load(Ordering::Relaxed) {
                break;
            }
            if attempt < SPINS { std::hint::spin_loop() } else { std::thread::yield_now() }
        }
        is_ready()
    }
}

/// Runs `worker` on up to `workers` threads, this one among them. Each takes positions below `tasks` from the
/// iterator it is given, and all stop early once one fails.
pub fn spread(
    tasks: usize,
    workers: usize,
    worker: &(dyn Fn(&mut dyn Iterator<Item = usize>, &Team, &Progress) + Sync),
) -> Result<(), Failure> {
    let team = Team { next: AtomicUsize::new(0), has_failed: AtomicBool::new(false) };
    if !HAS_THREADS || tasks.min(workers) <= 1 {
        return alone(|progress| worker(&mut (0..tasks), &team, progress));
    }
    let (failures, members) = (Mutex::new(Vec::new()), Mutex::new(SmallVec::<_, 16>::new()));
    let work = || {
        // A kernel that waits in rayon can be handed this work, and must not then wait for its own task.
        let (mut joined, this) = (members.lock(), rayon::current_thread_index());
        if joined.contains(&this) {
            return;
        }
        joined.push(this);
        drop(joined);
        let take = || {
            Some(team.next.fetch_add(1, Ordering::Relaxed))
                .filter(|&task| task < tasks && !team.has_failed.load(Ordering::Relaxed))
        };
        if let Err(failure) = alone(|progress| worker(&mut std::iter::from_fn(take), &team, progress)) {
            team.has_failed.store(true, Ordering::Relaxed);
            failures.lock().push(failure);
        }
    };
    rayon::in_place_scope(|scope| {
        (1..tasks.min(workers)).for_each(|_| scope.spawn(|_| work()));
        work();
    });
    failures.into_inner().into_iter().min_by_key(|failure| failure.index).map_or(Ok(()), Err)
}

/// The tasks of one thread that are left. It has cache lines of its own.
#[repr(align(128))]
struct Portion {
    tasks: Mutex<Range<usize>>,
    is_claimed: AtomicBool,
}

/// Does `work` for each position below `tasks`, in any order, on up to `workers` threads.
///
/// A thread starts with the same consecutive tasks in every launch, so it finds their memory in its own caches and on
/// its own node. Then it takes the last ones of other threads.
pub fn share(tasks: usize, workers: usize, work: &(dyn Fn(usize, &Progress) + Sync)) -> Result<(), Failure> {
    let workers = workers.min(tasks);
    if !HAS_THREADS || workers <= 1 {
        return alone(|progress| (0..tasks).for_each(|task| work(task, progress)));
    }
    let portion = |worker: usize| Portion {
        tasks: Mutex::new(worker * tasks / workers..(worker + 1) * tasks / workers),
        is_claimed: AtomicBool::new(false),
    };
    let portions: Vec<_> = (0..workers).map(portion).collect();
    let from = |first: usize| portions[first..].iter().chain(&portions[..first]);
    spread(workers, workers, &|_, team, progress| {
        let usual = rayon::current_thread_index().map_or(0, |thread| 1 + thread % (workers - 1));
        let own = from(usual).find(|portion| !portion.is_claimed.swap(true, Ordering::Relaxed));
        let own = std::iter::from_fn(|| own?.tasks.lock().next());
        let others = from(usual).flat_map(|portion| std::iter::from_fn(|| portion.tasks.lock().next_back()));
        let tasks = own.chain(others).take_while(|_| !team.has_failed.load(Ordering::Relaxed));
        tasks.for_each(|task| work(task, progress));
    })
}
