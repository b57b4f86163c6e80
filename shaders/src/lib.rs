//! Granum's kernel compiler: from the macros' syntax trees, through one IR, to a back end's shading language.
//!
//! Programs use it through the `granum` crate. A kernel's way through this one is [`twin`] (types from rustc),
//! [`schedule`] (the pattern around the kernel), [`trace`] (to IR), [`passes`] (down to what a target has) and
//! [`emit`].

extern crate self as granum;

pub mod analysis;
pub mod arguments;
pub mod atomic;
pub mod element;
pub mod emit;
pub mod ir;
pub mod job;
pub mod passes;
pub mod report;
pub mod schedule;
pub mod syntax;
pub mod trace;
pub mod twin;

pub use element::Element;
pub use granum_macros::{Element, builtin, device, host_device};

/// Why a kernel that rustc accepted cannot be compiled for a device.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A function calls itself, through others.
    #[error("`{function}` ({file}) is recursive, and a GPU has no recursion; write it as a loop")]
    Recursion {
        /// A function in the cycle.
        function: &'static str,
        /// The file it is in.
        file: &'static str,
    },
    /// The kernel does something that a GPU cannot.
    #[error("{0}")]
    Unsupported(String),
    /// The compiler is at fault.
    #[error("this is a bug in Granum: {0}")]
    Internal(String),
}

/// What the macros' output refers to.
#[doc(hidden)]
pub mod __private {
    pub use crate::element::{Adt, Cursor, Element, HostComparison, Kind, Layout, Sink, Source, Type, Variant, zeroed};
    pub use crate::ir::Scalar;
    pub use crate::syntax;
    pub use crate::twin::*;

    /// Holds the place of the math library's `log` in the crates that it depends on.
    #[expect(non_camel_case_types)]
    pub struct log {}
}
