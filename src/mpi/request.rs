//! Communication that is either waited for or awaited.

use std::pin::Pin;

use granum_runtime::Wait;

use crate::Result;

type Progress<'a, T> = Pin<Box<dyn Future<Output = Result<T>> + 'a>>;

/// Communication, which takes place when it is given to [`wait`](Self::wait) or `.await`.
///
/// MPI cannot wake a task, so the future asks to be polled again at once.
#[must_use = "nothing is sent or received until it is waited for or awaited"]
pub struct Request<'a, T>(Box<dyn FnOnce(Wait) -> Progress<'a, T> + 'a>);

impl<'a, T: 'a> Request<'a, T> {
    pub(super) fn new(work: impl AsyncFnOnce(Wait) -> Result<T> + 'a) -> Self {
        Self(Box::new(|wait| Box::pin(async move { work(wait).await })))
    }

    /// Blocks until the communication is done, and gives its result.
    pub fn wait(self) -> Result<T> {
        pollster::block_on(self.0(Wait::Block))
    }
}

impl<'a, T> IntoFuture for Request<'a, T> {
    type Output = Result<T>;
    type IntoFuture = Progress<'a, T>;

    fn into_future(self) -> Self::IntoFuture {
        self.0(Wait::Yield)
    }
}

impl<T> std::fmt::Debug for Request<'_, T> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Request").finish_non_exhaustive()
    }
}
