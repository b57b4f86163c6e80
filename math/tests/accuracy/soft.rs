//! The emulated arithmetic against the host's hardware, and its 16-bit formats against `rustc_apfloat`.

use granum_math::soft::*;
use granum_oracle::patterns::Patterns;
use granum_oracle::sampling::scaled;
use rustc_apfloat::ieee::{BFloat, Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert};

const CASES: usize = 300_000;

/// Asserts that two floats have the same bits or are both NaN; the rest of the arguments describe the case.
macro_rules! assert_same {
    ($got:expr, $want:expr, $($case:expr),*) => {{
        let (got, want) = ($got, $want);
        let same = got.to_bits() == want.to_bits() || (got.is_nan() && want.is_nan());
        assert!(same, "{} gave {got:e}, not {want:e}, for {:?}", stringify!($got), ($($case,)*));
    }};
}

macro_rules! against_hardware {
    ($test:ident, $float:ident, $near:ident, $fma:ident,
     binary: $($binary:ident $operator:tt)*,
     unary: $($unary:ident $method:ident)*,
     integers: $($integer:ident $to:ident $from:ident)*) => {
        #[test]
        fn $test() {
            let mut patterns = Patterns::default();
            for _ in 0..scaled(CASES) {
                let x = patterns.$float();
                let y = patterns.$near(x);
                let z = patterns.$near(x * y);
                let (a, b, c) = (x.to_bits(), y.to_bits(), z.to_bits());
                $(assert_same!($float::from_bits($binary(a, b)), x $operator y, x, y);)*
                $(assert_same!($float::from_bits($unary(a)), x.$method(), x);)*
                $(assert_same!($float::from_bits($unary((x * x).to_bits())), (x * x).$method(), x * x);)*
                assert_same!($float::from_bits($fma(a, b, c)), x.mul_add(y, z), x, y, z);
                $(
                    let n = patterns.integer($integer::BITS.into()) as $integer;
                    assert_eq!($to(a), x as $integer, "{x:e} as {}", stringify!($integer));
                    assert_same!($float::from_bits($from(n)), n as $float, n);
                )*
            }
        }
    };
}

against_hardware!(binary32_matches_the_hardware, f32, f32_near, f32_fma,
    binary: f32_add + f32_mul * f32_div / f32_rem %,
    unary: f32_sqrt sqrt f32_floor floor f32_ceil ceil f32_trunc trunc f32_round round
        f32_round_ties_even round_ties_even,
    integers: u64 f32_to_u64 u64_to_f32 i64 f32_to_i64 i64_to_f32);

against_hardware!(binary64_matches_the_hardware, f64, f64_near, f64_fma,
    binary: f64_add + f64_mul * f64_div / f64_rem %,
    unary: f64_sqrt sqrt f64_floor floor f64_ceil ceil f64_trunc trunc f64_round round
        f64_round_ties_even round_ties_even,
    integers: u64 f64_to_u64 u64_to_f64 i64 f64_to_i64 i64_to_f64);

fn assert_converts<From: FloatConvert<To>, To: Float>(bits: impl Into<u128>, got: impl Into<u128>) {
    let (bits, got) = (bits.into(), To::from_bits(got.into()));
    let want = From::from_bits(bits).convert(&mut false).value;
    assert!(got.bitwise_eq(want) || (got.is_nan() && want.is_nan()), "{bits:#x} gave {got}, not {want}");
}

#[test]
fn formats_convert_with_one_rounding() {
    let mut patterns = Patterns::default();
    for _ in 0..scaled(CASES) {
        let (x, y) = (patterns.f32(), patterns.f64());
        let (a, b) = (x.to_bits(), y.to_bits());
        assert_same!(f64::from_bits(f32_to_f64(a)), x as f64, x);
        let close = patterns.f64_near(x as f64);
        assert_same!(f32::from_bits(f64_to_f32(close.to_bits())), close as f32, close);
        assert_converts::<Single, Half>(a, f32_to_f16(a));
        assert_converts::<Single, BFloat>(a, f32_to_bf16(a));
        assert_converts::<Double, Half>(b, f64_to_f16(b));
        assert_converts::<Double, BFloat>(b, f64_to_bf16(b));
    }
    for bits in 0..=u16::MAX {
        assert_converts::<Half, Single>(bits, f16_to_f32(bits));
        assert_converts::<BFloat, Single>(bits, bf16_to_f32(bits));
    }
}
