//! The round-to-nearest routines under the names that the compiler knows. Floats are passed as bits.

use super::{Format, Rounding, add, convert, div, fma, mul, rem_quo, round_to_integral, sqrt};
use super::{from_signed, from_unsigned, to_signed, to_unsigned};
use granum::host_device;

const NEAREST: Rounding = Rounding::TiesToEven;

/// Defines public host-device functions from a table of documentation, signatures and bodies.
macro_rules! functions {
    ($($doc:literal $name:ident($($argument:ident: $type:ident),*) -> $result:ident $body:block)*) => {$(
        #[doc = $doc]
        #[host_device]
        pub fn $name($($argument: $type),*) -> $result $body
    )*};
}
pub(crate) use functions;

functions! {
    "`a + b`." f32_add(a: u32, b: u32) -> u32 { add(a, b, NEAREST) }
    "`a * b`." f32_mul(a: u32, b: u32) -> u32 { mul(a, b, NEAREST) }
    "`a / b`." f32_div(a: u32, b: u32) -> u32 { div(a, b, NEAREST) }
    "`a % b`." f32_rem(a: u32, b: u32) -> u32 { rem_quo(a, b, false).0 }
    "`a.sqrt()`." f32_sqrt(a: u32) -> u32 { sqrt(a, NEAREST) }
    "`a.mul_add(b, c)`." f32_fma(a: u32, b: u32, c: u32) -> u32 { fma(a, b, c, NEAREST) }
    "`a.floor()`." f32_floor(a: u32) -> u32 { round_to_integral(a, Rounding::Down) }
    "`a.ceil()`." f32_ceil(a: u32) -> u32 { round_to_integral(a, Rounding::Up) }
    "`a.trunc()`." f32_trunc(a: u32) -> u32 { round_to_integral(a, Rounding::TowardZero) }
    "`a.round()`." f32_round(a: u32) -> u32 { round_to_integral(a, Rounding::TiesAway) }
    "`a.round_ties_even()`." f32_round_ties_even(a: u32) -> u32 { round_to_integral(a, NEAREST) }
    "`n as f32`." u64_to_f32(n: u64) -> u32 { from_unsigned::<u64, u32>(n, Format::of::<u32>(), NEAREST) }
    "`n as f32`." i64_to_f32(n: i64) -> u32 { from_signed::<u64, u32>(n as u64, Format::of::<u32>(), NEAREST) }
    "`a as u64`." f32_to_u64(a: u32) -> u64 { to_unsigned::<u32, u64>(a) }
    "`a as i64`." f32_to_i64(a: u32) -> i64 { to_signed::<u32, u64>(a) as i64 }
}

functions! {
    "`a + b`." f64_add(a: u64, b: u64) -> u64 { add(a, b, NEAREST) }
    "`a * b`." f64_mul(a: u64, b: u64) -> u64 { mul(a, b, NEAREST) }
    "`a / b`." f64_div(a: u64, b: u64) -> u64 { div(a, b, NEAREST) }
    "`a % b`." f64_rem(a: u64, b: u64) -> u64 { rem_quo(a, b, false).0 }
    "`a.sqrt()`." f64_sqrt(a: u64) -> u64 { sqrt(a, NEAREST) }
    "`a.mul_add(b, c)`." f64_fma(a: u64, b: u64, c: u64) -> u64 { fma(a, b, c, NEAREST) }
    "`a.floor()`." f64_floor(a: u64) -> u64 { round_to_integral(a, Rounding::Down) }
    "`a.ceil()`." f64_ceil(a: u64) -> u64 { round_to_integral(a, Rounding::Up) }
    "`a.trunc()`." f64_trunc(a: u64) -> u64 { round_to_integral(a, Rounding::TowardZero) }
    "`a.round()`." f64_round(a: u64) -> u64 { round_to_integral(a, Rounding::TiesAway) }
    "`a.round_ties_even()`." f64_round_ties_even(a: u64) -> u64 { round_to_integral(a, NEAREST) }
    "`n as f64`." u64_to_f64(n: u64) -> u64 { from_unsigned::<u64, u64>(n, Format::of::<u64>(), NEAREST) }
    "`n as f64`." i64_to_f64(n: i64) -> u64 { from_signed::<u64, u64>(n as u64, Format::of::<u64>(), NEAREST) }
    "`a as u64`." f64_to_u64(a: u64) -> u64 { to_unsigned::<u64, u64>(a) }
    "`a as i64`." f64_to_i64(a: u64) -> i64 { to_signed::<u64, u64>(a) as i64 }
}

functions! {
    "`a as f64`."
    f32_to_f64(a: u32) -> u64 { convert::<u32, u64>(a, Format::of::<u32>(), Format::of::<u64>(), NEAREST) }
    "`a as f32`."
    f64_to_f32(a: u64) -> u32 { convert::<u64, u32>(a, Format::of::<u64>(), Format::of::<u32>(), NEAREST) }
    "`a as f16`."
    f32_to_f16(a: u32) -> u16 { convert::<u32, u32>(a, Format::of::<u32>(), Format::binary16(), NEAREST) as u16 }
    "`a as bf16`."
    f32_to_bf16(a: u32) -> u16 { convert::<u32, u32>(a, Format::of::<u32>(), Format::bfloat16(), NEAREST) as u16 }
    "`a as f16`."
    f64_to_f16(a: u64) -> u16 { convert::<u64, u32>(a, Format::of::<u64>(), Format::binary16(), NEAREST) as u16 }
    "`a as bf16`."
    f64_to_bf16(a: u64) -> u16 { convert::<u64, u32>(a, Format::of::<u64>(), Format::bfloat16(), NEAREST) as u16 }
    "`a as f32`."
    f16_to_f32(a: u16) -> u32 { convert::<u32, u32>(a as u32, Format::binary16(), Format::of::<u32>(), NEAREST) }
    "`a as f32`."
    bf16_to_f32(a: u16) -> u32 { convert::<u32, u32>(a as u32, Format::bfloat16(), Format::of::<u32>(), NEAREST) }
}
