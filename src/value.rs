//! Results that stay on the device.

use std::pin::Pin;

use granum_runtime::Wait;

use crate::{Element, Result, View};

/// The result of a reduction or scan, which may not have been computed yet.
///
/// The host gets it with [`wait`](Self::wait) or `.await`. A kernel that captures it reads it with `get()`, and then it
/// never leaves the device.
///
/// ```
/// use granum::prelude::*;
///
/// let device = Device::new()?;
/// let mut x = View::from_slice(&device, "x", &[1.0f32, 3.0])?;
/// let total = device.parallel_reduce("total", 0..2, Sum, kernel!(|i| x[i]))?;
/// device.parallel_for("normalise", 0..2, kernel!(|i| x[i] /= total.get()))?;
/// assert_eq!((x.to_vec()?, total.wait()?), (vec![0.25, 0.75], 4.0));
/// # Ok::<(), granum::Error>(())
/// ```
pub struct Value<T>(pub(crate) View<T, 0>);

impl<T: Element> Value<T> {
    /// Waits for the result. Fails if its launch did, or any launch that it was computed from.
    #[cfg(not(target_family = "wasm"))]
    pub fn wait(&self) -> Result<T> {
        Wait::now(self.fetch(Wait::Block))
    }

    pub(crate) async fn fetch(&self, wait: Wait) -> Result<T> {
        let mut value = None;
        let mut decode = |bytes: &[u8]| value = Some(T::decode(bytes, 0));
        // SAFETY: nothing writes to a result after its launch.
        unsafe { self.0.device().0.download(self.0.span(), T::LAYOUT.size, wait, &mut decode) }.await?;
        Ok(value.expect("a download that succeeds gives its bytes"))
    }
}

impl<T: Element> Clone for Value<T> {
    fn clone(&self) -> Self {
        Self(self.0.part(0, [], T::LAYOUT.size))
    }
}

impl<T: Element> IntoFuture for Value<T> {
    type Output = Result<T>;
    type IntoFuture = Pin<Box<dyn Future<Output = Result<T>> + Send>>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(async move { self.fetch(Wait::Yield).await })
    }
}

impl<T: Element> IntoFuture for &Value<T> {
    type Output = Result<T>;
    type IntoFuture = <Value<T> as IntoFuture>::IntoFuture;

    fn into_future(self) -> Self::IntoFuture {
        self.clone().into_future()
    }
}

impl<T: Element> std::fmt::Debug for Value<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_tuple("Value").field(&self.0.label()).finish()
    }
}
