//! IEEE 754 binary32 and binary64 arithmetic on bit patterns, with integer operations only.
//!
//! Each operation is written once over the word that holds the float, with the rounding direction as a parameter that
//! folds away. Only the remainder and `u64_div` loop, nothing can abort, and nothing here depends on the rest of the
//! crate, so the compiler can substitute these routines for float instructions. A NaN result is quiet and has no
//! payload.

mod compare;
mod conversion;
mod division;
mod entry;
mod format;
mod fused;
mod integral;
mod product;
mod quotient;
mod root;
mod rounding;
mod sum;
mod word;

pub use division::u64_div;
pub use entry::*;

pub(crate) use compare::{equal, extremum, less, less_or_equal};
pub(crate) use conversion::{convert, from_signed, from_unsigned, scale, to_signed, to_unsigned};
pub(crate) use format::{Format, magnitude, unpacked};
pub(crate) use fused::fma;
pub(crate) use integral::round_to_integral;
pub(crate) use product::mul;
pub(crate) use quotient::{div, rem_quo};
pub(crate) use root::{rsqrt, sqrt};
pub(crate) use rounding::Rounding;
pub(crate) use sum::{add, sub};
pub(crate) use word::{Word, wide_product};
