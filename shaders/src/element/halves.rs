//! [`Element`] for the `half` crate's floats. As there, arithmetic is done in `f32` and rounded once more.

use std::cmp::Ordering;

use granum_macros::{builtin, device, host_device};
use half::{bf16, f16};

use super::standard::stored_as;
use super::{Adt, Element, Kind, Layout, Sink, Source, Type, Variant};
use crate::twin::Twin;
use crate::twin::library::Giving;
use crate::twin::operators::{Derived, overloads};

/// The twins of a 16-bit float's bit casts.
#[expect(non_snake_case, missing_docs, reason = "twins are named for the error that their absence gives")]
pub trait HalfTwins: Element {
    fn to_bits__is_host_only__mark_it_host_device(self) -> Twin<u16, Giving<u16>>;
    fn from_bits__is_host_only__mark_it_host_device(bits: u16) -> Twin<Self, Giving<Self>>;
}

macro_rules! arithmetic {
    ($half:ident: $($name:ident $assign:ident $op:tt),*) => {$(
        #[device]
        fn $name(a: $half, b: $half) -> $half {
            narrow(widen(a) $op widen(b))
        }

        #[device]
        fn $assign(a: &mut $half, b: $half) {
            *a = $name(*a, b);
        }
    )*};
}

macro_rules! half {
    ($module:ident: $half:ident, $widen:ident, $narrow:ident) => {
        mod $module {
            use super::*;

            #[builtin]
            pub fn $widen(bits: u16) -> u32 {
                $half::from_bits(bits).to_f32().to_bits()
            }

            #[builtin]
            pub fn $narrow(bits: u32) -> u16 {
                $half::from_f32(f32::from_bits(bits)).to_bits()
            }

            #[host_device]
            fn widen(a: $half) -> f32 {
                f32::from_bits($widen(a.to_bits()))
            }

            #[host_device]
            fn narrow(a: f32) -> $half {
                $half::from_bits($narrow(a.to_bits()))
            }

            arithmetic!($half: add add_assign +, sub sub_assign -, mul mul_assign *, div div_assign /, rem rem_assign %);

            #[device]
            fn neg(a: $half) -> $half {
                $half::from_bits(a.to_bits() ^ 0x8000)
            }

            #[device]
            fn eq(a: &$half, b: &$half) -> bool {
                widen(*a) == widen(*b)
            }

            #[device]
            fn partial_cmp(a: &$half, b: &$half) -> Option<Ordering> {
                widen(*a).partial_cmp(&widen(*b))
            }

            overloads! { fn operator for $half {
                None, $half: Add add, Sub sub, Mul mul, Div div, Rem rem, Eq eq, Lt partial_cmp, AddAssign add_assign,
                    SubAssign sub_assign, MulAssign mul_assign, DivAssign div_assign, RemAssign rem_assign;
            } Neg neg }

            static DECLARATION: Adt = Adt {
                name: stringify!($half),
                variants: &[Variant { name: stringify!($half), fields: &["0"], discriminant: 0 }],
                operator,
                comparisons: &[],
            };

            impl Derived for $half {}

            impl Element for $half {
                stored_as!(
                    u16,
                    Type::fields(Kind::Struct(&DECLARATION), vec![u16::describe()]),
                    |bits| Self::from_bits(bits),
                    |value| value.to_bits()
                );

                #[inline(always)]
                fn encode_changes(self, old: Self, sink: &mut (impl Sink + ?Sized), at: usize) {
                    self.to_bits().encode_changes(old.to_bits(), sink, at);
                }
            }

            impl HalfTwins for $half {
                #[inline(always)]
                fn to_bits__is_host_only__mark_it_host_device(self) -> Twin<u16, Giving<u16>> {
                    Twin::new(self.to_bits(), Giving(None))
                }

                #[inline(always)]
                fn from_bits__is_host_only__mark_it_host_device(bits: u16) -> Twin<Self, Giving<Self>> {
                    Twin::new(Self::from_bits(bits), Giving(None))
                }
            }
        }
    };
}

half!(binary16: f16, f16_to_f32, f32_to_f16);
half!(bfloat16: bf16, bf16_to_f32, f32_to_bf16);
