//! `?` in the typed copy. Unlike Rust's own, it converts no error, since the tracer would not see that.

use super::{Uncalled, never};

/// What `?` takes.
#[diagnostic::on_unimplemented(message = "in a kernel, `?` takes an `Option` or a `Result`, not `{Self}`")]
pub trait Attempt: Sized {
    /// What it gives if it goes on.
    type Value;

    /// That, or else the failure.
    fn split(self) -> Result<Self::Value, Self> {
        never()
    }
}

impl<T> Attempt for Option<T> {
    type Value = T;
}

impl<T, E> Attempt for Result<T, E> {
    type Value = T;
}

/// A failure that a function which gives `R` can return as it is.
#[diagnostic::on_unimplemented(
    message = "in a kernel, `?` cannot take `{Self}` and return `{R}`",
    note = "it converts no error; use `match` to do that"
)]
pub trait Returns<R>: Sized {
    /// What the function returns.
    fn returned(self) -> R {
        never()
    }
}

#[diagnostic::do_not_recommend]
impl<T, U> Returns<Option<U>> for Option<T> {}
#[diagnostic::do_not_recommend]
impl<T, U, E> Returns<Result<U, E>> for Result<T, E> {}
// With one impl to choose, rustc would infer `R` from it and report a bare mismatch.
#[diagnostic::do_not_recommend]
impl<T> Returns<Uncalled> for T {}
