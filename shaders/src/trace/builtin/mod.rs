//! The functions that the tracer implements itself. `twin::library` declares them to rustc, which has checked the
//! types of their arguments.

mod float;
mod group;
mod integer;
mod option;
mod ordering;
mod sequence;

pub use group::{CollectiveMethod, Cooperation, PositionMethod, SharedArray};
pub use sequence::Sequence;

use super::{Place, Traced, Tracer, Val};
use crate::element::{Kind, OPTION, ORDERING, Shape, Type};
use crate::ir::{Binary, Op, Scalar, Value};
use crate::report::Message;
use crate::syntax::{At, Operator};

/// The routines of the intrinsics table that marked functions call, with their results.
const ROUTINES: [(&str, Scalar); 4] = [
    ("f16_to_f32", Scalar::U32),
    ("bf16_to_f32", Scalar::U32),
    ("f32_to_f16", Scalar::U16),
    ("f32_to_bf16", Scalar::U16),
];

impl Tracer {
    /// A function whose result type the arguments do not tell.
    pub(super) fn typed_builtin(&mut self, name: &str, mut arguments: Vec<Val>, result: &Type, at: At) -> Traced {
        let subject = arguments.remove(0);
        if let Shape::Array(_, len) = result.shape {
            let positions: Vec<_> =
                (0..len as u64).map(|position| Val::Scalar(self.b.literal(Scalar::USIZE, position))).collect();
            return positions
                .into_iter()
                .map(|position| self.invoke(&subject, vec![position]))
                .collect::<Traced<Vec<_>>>()
                .map(Val::array);
        }
        match (name, &result.shape) {
            ("from_bits", Shape::Fields(kind, _)) => return Ok(Val::Compound(*kind, [subject].into())),
            ("to_bits", _) => return Ok(subject.parts()[0].clone()),
            _ => {}
        }
        let ty = self.scalar_type(result)?;
        let (op, first) = match name {
            "sum" => (Binary::Add, if ty.is_float() { ty.sign_bit() } else { 0 }),
            "product" => (Binary::Mul, if ty.is_float() { ty.float_bits(1.0) } else { 1 }),
            _ => return self.scalar(subject).map(|value| Val::Scalar(self.b.convert(value, ty))),
        };
        let first = Val::Scalar(self.b.literal(ty, first));
        self.fold(subject, &first, &mut |t, total, item| {
            let (total, item) = (t.scalar(total)?, t.scalar(item)?);
            t.arithmetic(op, total, item, at).map(Val::Scalar)
        })
    }

    pub(super) fn builtin(&mut self, name: &str, arguments: Vec<Val>, at: At) -> Traced {
        let subject = Place::Value(arguments[0].clone()).peeled();
        if let Some(result) = self.any_type_builtin(name, &subject, &arguments, at)? {
            return Ok(result);
        }
        let rest = &arguments[1..];
        match (&subject, subject.shape()) {
            (Place::Value(Val::View(view)), _) => self.view_method(name, *view, rest, at),
            (Place::Value(callee @ Val::Callable(_)), _) => self.invoke(callee, rest.to_vec()),
            _ if subject.is_uneven() => self.sequence_method(name, subject, rest, at),
            (Place::Value(Val::Sequence(_)), _) | (_, Some((Kind::Array | Kind::Range { .. }, _))) => {
                self.sequence_method(name, subject, rest, at)
            }
            (_, Some((Kind::Enum(adt), _))) if adt.name == OPTION.name => self.option_method(name, &subject, rest, at),
            (_, Some((Kind::Enum(adt), _))) if adt.name == ORDERING.name => self.ordering_method(name, &subject, rest),
            (_, Some(_)) if let Some(method) = self.cooperation.slice_method => method(self, name, arguments, at),
            (_, Some(_)) => self.unknown(name),
            (Place::Choice(selector, options), _) if matches!(options[0], Place::Value(Val::View(_))) => self
                .each_option(*selector, options, &mut |t, option| {
                    t.builtin(name, [&[Val::reference(option.clone())], rest].concat(), at)
                }),
            _ if name.starts_with("then") => self.bool_method(name, &arguments),
            _ => {
                let numbers =
                    arguments.into_iter().map(|argument| self.scalar(argument)).collect::<Traced<Vec<_>>>()?;
                if self.b.ty(numbers[0]).is_float() || name == "from_bits" {
                    self.float_method(name, &numbers)
                } else {
                    self.integer_method(name, &numbers, at)
                }
            }
        }
    }

    /// The functions that do not care what their arguments are.
    fn any_type_builtin(&mut self, name: &str, subject: &Place, arguments: &[Val], at: At) -> Traced<Option<Val>> {
        Ok(Some(match (name, arguments) {
            ("abort", [text]) => self.scalar(text.clone()).and_then(|text| self.fail(Message::Chosen, &[text], at))?,
            (_, &[Val::Scalar(bits)]) if let Some(&(routine, ty)) = ROUTINES.iter().find(|row| row.0 == name) => {
                Val::Scalar(self.b.emit(Op::Call(routine), ty, &[bits]))
            }
            ("clone", _) => self.load(subject)?,
            ("swap", [_, other]) => self.swap(subject, &Place::Value(other.clone()).peeled())?,
            ("replace", [_, new]) => self.load(subject).and_then(|old| self.store(subject, new).map(|()| old))?,
            ("cmp", [a, b]) => self.total_ordering(a, b)?,
            ("partial_cmp", [a, b]) => {
                self.ordering(a, b).map(|(ordering, is_ordered)| self.option(is_ordered, ordering))?
            }
            ("min" | "max", [a, b]) => match (self.owned(a.clone())?, self.owned(b.clone())?) {
                (Val::Scalar(a), Val::Scalar(b)) if self.b.ty(a) != Scalar::Bool => {
                    Val::Scalar(self.b.binary(if name == "min" { Binary::Min } else { Binary::Max }, a, b))
                }
                (a, b) => {
                    let is_less = self.compare(Operator::Lt, &b, &a, None)?;
                    if name == "min" { self.select(is_less, b, a)? } else { self.select(is_less, a, b)? }
                }
            },
            ("clamp", [value, least, most]) => {
                let is_ordered = self.compare(Operator::Le, least, most, None)?;
                let is_reversed = self.b.not(is_ordered);
                let is_float = matches!(value, &Val::Scalar(value) if self.b.ty(value).is_float());
                let message = if is_float { "min > max, or either was NaN" } else { "min > max" };
                self.check(is_reversed, Message::Text(message), &[], at)?;
                let (below, above) =
                    (self.compare(Operator::Lt, value, least, None)?, self.compare(Operator::Gt, value, most, None)?);
                let raised = self.select(below, least.clone(), value.clone())?;
                self.select(above, most.clone(), raised)?
            }
            _ => return Ok(None),
        }))
    }

    pub(crate) fn swap(&mut self, a: &Place, b: &Place) -> Traced {
        let (first, second) = (self.load(a)?, self.load(b)?);
        self.store(a, &second)?;
        self.store(b, &first).map(|()| Val::unit())
    }

    fn view_method(&mut self, name: &str, view: u32, arguments: &[Val], at: At) -> Traced {
        let extents = self.views[view as usize].extents.clone();
        let all = Val::array(extents.iter().copied().map(Val::Scalar));
        let len = extents.iter().fold(self.b.literal(Scalar::USIZE, 1), |len, &extent| self.b.mul(len, extent));
        match name {
            "len" => Ok(Val::Scalar(len)),
            "is_empty" => Ok(Val::Scalar(self.b.equal(len, 0))),
            "extents" => Ok(all),
            "extent" => self.index(Place::Value(all), &arguments[0], at).and_then(|extent| self.load(&extent)),
            "get" => self.view_element(view, &Val::unit(), at).and_then(|value| self.load(&value)),
            _ => self.unknown(name),
        }
    }

    pub(crate) fn unknown<T>(&self, name: &str) -> Traced<T> {
        self.refuse(format_args!("kernels do not have `{name}` for this type"))
    }

    /// A count of bits, as the `u32` that Rust gives.
    fn bit_count(&mut self, op: crate::ir::Unary, a: Value) -> Value {
        let bits = self.b.bits(a);
        let count = self.b.unary(op, bits);
        self.b.convert(count, Scalar::U32)
    }
}
