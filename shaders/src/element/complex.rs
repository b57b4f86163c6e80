//! [`Element`] for `num_complex`'s numbers, and the operators of those with `f32` and `f64` parts, by its formulas.

use std::any::TypeId;

use granum_macros::device;
use num_complex::Complex;

use super::standard::stored_as;
use super::{Adt, Element, Kind, Layout, Sink, Source, Type, Variant};
use crate::ir::Scalar;
use crate::syntax::Operator;
use crate::twin::FunctionSource;
use crate::twin::operators::{Derived, overloads};

macro_rules! operators {
    ($module:ident: $float:ident, $scalar:ident) => {
        mod $module {
            use super::*;

            type C = Complex<$float>;

            operators! { @functions
                add add_assign(z: C, w: C) { (z.re + w.re, z.im + w.im) }
                sub sub_assign(z: C, w: C) { (z.re - w.re, z.im - w.im) }
                mul mul_assign(z: C, w: C) { (z.re * w.re - z.im * w.im, z.re * w.im + z.im * w.re) }
                div div_assign(z: C, w: C) {
                    let square = w.re * w.re + w.im * w.im;
                    ((z.re * w.re + z.im * w.im) / square, (z.im * w.re - z.re * w.im) / square)
                }
                add_real add_real_assign(z: C, x: $float) { (z.re + x, z.im) }
                sub_real sub_real_assign(z: C, x: $float) { (z.re - x, z.im) }
                mul_real mul_real_assign(z: C, x: $float) { (z.re * x, z.im * x) }
                div_real div_real_assign(z: C, x: $float) { (z.re / x, z.im / x) }
                real_add(x: $float, z: C) { (x + z.re, z.im) }
                real_sub(x: $float, z: C) { (x - z.re, 0.0 - z.im) }
                real_mul(x: $float, z: C) { (x * z.re, x * z.im) }
                real_div(x: $float, z: C) {
                    let square = z.re * z.re + z.im * z.im;
                    (x * z.re / square, 0.0 - x * z.im / square)
                }
            }

            #[device]
            fn neg(z: C) -> C {
                Complex { re: -z.re, im: -z.im }
            }

            #[device]
            fn eq(z: &C, w: &C) -> bool {
                (z.re == w.re) & (z.im == w.im)
            }

            overloads! { fn operator for C {
                None, C: Add add, Sub sub, Mul mul, Div div, Eq eq, AddAssign add_assign, SubAssign sub_assign,
                    MulAssign mul_assign, DivAssign div_assign;
                Some(Scalar::$scalar), $float: Add add_real, Sub sub_real, Mul mul_real, Div div_real,
                    AddAssign add_real_assign, SubAssign sub_real_assign, MulAssign mul_real_assign,
                    DivAssign div_real_assign;
            } Neg neg }
            overloads!(@one $float, Add, C, real_add::twin(crate::twin::any(), crate::twin::any()));
            overloads!(@one $float, Sub, C, real_sub::twin(crate::twin::any(), crate::twin::any()));
            overloads!(@one $float, Mul, C, real_mul::twin(crate::twin::any(), crate::twin::any()));
            overloads!(@one $float, Div, C, real_div::twin(crate::twin::any(), crate::twin::any()));
        }
    };
    (@functions $($name:ident $($assign:ident)? ($a:ident: $left:ty, $b:ident: $right:ty) $parts:block)*) => {$(
        #[device]
        fn $name($a: $left, $b: $right) -> C {
            let (re, im) = $parts;
            Complex { re, im }
        }

        $(#[device]
        fn $assign(z: &mut C, operand: $right) {
            *z = $name(*z, operand);
        })?
    )*};
}

operators!(single: f32, F32);
operators!(double: f64, F64);

fn operator<T: 'static>(op: Operator, right: Option<Scalar>) -> Option<FunctionSource> {
    match TypeId::of::<T>() {
        part if part == TypeId::of::<f32>() => single::operator(op, right),
        part if part == TypeId::of::<f64>() => double::operator(op, right),
        _ => None,
    }
}

fn declaration<T: Element>() -> &'static Adt {
    const {
        &Adt {
            name: "Complex",
            variants: &[Variant { name: "Complex", fields: &["re", "im"], discriminant: 0 }],
            operator: operator::<T>,
            comparisons: &[],
        }
    }
}

impl<T: Element> Derived for Complex<T> {}

impl<T: Element> Element for Complex<T> {
    stored_as!(
        (T, T),
        Type::fields(Kind::Struct(declaration::<T>()), vec![T::describe(); 2]),
        |(re, im)| Self { re, im },
        |z| (z.re, z.im)
    );

    #[inline(always)]
    fn encode_changes(self, old: Self, sink: &mut (impl Sink + ?Sized), at: usize) {
        (self.re, self.im).encode_changes((old.re, old.im), sink, at);
    }
}
