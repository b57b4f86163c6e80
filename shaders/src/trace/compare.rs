//! `==` and `<` on any data.
//!
//! A user's type is compared by its marked impl if it has one, and otherwise field by field, as `#[derive]` would.
//! A macro cannot see whether the host's impl is the derived one, so that is tested here on sample values.

use std::cmp::Ordering;
use std::rc::Rc;

use super::{Place, Traced, Tracer, Val};
use crate::element::{Adt, HostComparison, Kind, ORDERING, Type};
use crate::ir::{Scalar, Value};
use crate::syntax::Operator;
use crate::twin::FunctionSource;

const MOST_SAMPLES: usize = 64;

/// How one value compares with another.
#[derive(Clone, Copy)]
pub struct Order {
    pub less: Value,
    pub equal: Value,
}

impl Tracer {
    /// A comparison operator, through `source` if the operands' type has a marked impl.
    pub(super) fn compare(&mut self, op: Operator, a: &Val, b: &Val, source: Option<FunctionSource>) -> Traced<Value> {
        let (a, b) = (self.owned(a.clone())?, self.owned(b.clone())?);
        let is_reversed = matches!(op, Operator::Gt | Operator::Ge);
        let family = if matches!(op, Operator::Eq | Operator::Ne) { Operator::Eq } else { Operator::Lt };
        let order = match (source, &a, &b) {
            (Some(source), ..) => self.marked_order(family, source, &a, &b, is_reversed)?,
            (_, &Val::Scalar(a), &Val::Scalar(b))
                if matches!(op, Operator::Le | Operator::Ge) && self.b.ty(a) != Scalar::Bool =>
            {
                return Ok(if is_reversed { self.b.at_most(b, a) } else { self.b.at_most(a, b) });
            }
            _ if is_reversed => self.order(family, &b, &a)?,
            _ => self.order(family, &a, &b)?,
        };
        Ok(match op {
            Operator::Eq => order.equal,
            Operator::Ne => self.b.not(order.equal),
            Operator::Lt | Operator::Gt => order.less,
            _ => self.b.or(order.less, order.equal),
        })
    }

    pub(super) fn equal(&mut self, a: &Val, b: &Val) -> Traced<Value> {
        self.compare(Operator::Eq, a, b, None)
    }

    /// `a.partial_cmp(b)`, as an `Ordering` and whether there is one.
    pub(super) fn ordering(&mut self, a: &Val, b: &Val) -> Traced<(Val, Value)> {
        let (order, greater) = (self.order(Operator::Lt, a, b)?, self.compare(Operator::Gt, a, b, None)?);
        let two = self.b.u32(2);
        let tag = self.b.select(order.equal, 1, two);
        let tag = self.b.select(order.less, 0, tag);
        let at_most = self.b.or(order.less, order.equal);
        Ok((Self::plain_variant(&ORDERING, tag), self.b.or(at_most, greater)))
    }

    /// `a.cmp(b)`
    pub(super) fn total_ordering(&mut self, a: &Val, b: &Val) -> Traced {
        let operands = [self.owned(a.clone())?, self.owned(b.clone())?];
        if let Some(source) = self.overload(Operator::Cmp, &operands) {
            return self.call(Rc::new(source()), operands.map(|value| Val::reference(Place::Value(value))).to_vec());
        }
        if let Some(adt) = operands[0].adt().filter(|adt| !adt.comparisons.iter().all(orders_agree)) {
            return self.refuse_unmarked("Ord", adt);
        }
        self.ordering(a, b).map(|(ordering, _)| ordering)
    }

    fn refuse_unmarked<T>(&self, name: &str, adt: &Adt) -> Traced<T> {
        let bounds = if adt.comparisons.len() > 1 { ", and put its bounds on the type itself" } else { "" };
        self.refuse(format_args!("`impl {name} for {}` is host-only; mark it `#[host_device]`{bounds}", adt.name))
    }

    fn marked_order(
        &mut self,
        family: Operator,
        source: FunctionSource,
        a: &Val,
        b: &Val,
        is_reversed: bool,
    ) -> Traced<Order> {
        let references = [a, b].map(|value| Val::reference(Place::Value(value.clone())));
        let result = self.call(Rc::new(source()), references.to_vec())?;
        if family == Operator::Eq {
            return Ok(Order { less: self.b.bool(false), equal: self.scalar(result)? });
        }
        let (is_ordered, ordering) = self.unwrap_option(&result)?;
        let [less, equal] = [if is_reversed { 2 } else { 0 }, 1].map(|tag| match ordering.leaves().first() {
            Some(&actual) => self.b.equal(actual, tag),
            None => is_ordered,
        });
        Ok(Order { less: self.b.and(is_ordered, less), equal: self.b.and(is_ordered, equal) })
    }

    /// Compares by `family`, which is `Eq` or `Lt`. With `Eq`, only the result's `equal` has a meaning.
    fn order(&mut self, family: Operator, a: &Val, b: &Val) -> Traced<Order> {
        let (a, b) = (self.owned(a.clone())?, self.owned(b.clone())?);
        if let Some(source) = self.overload(family, &[a.clone(), b.clone()]) {
            return self.marked_order(family, source, &a, &b, false);
        }
        let name = if family == Operator::Eq { "PartialEq" } else { "PartialOrd" };
        match [a.adt(), b.adt()] {
            _ if matches!(a, Val::Absent) || matches!(b, Val::Absent) => {}
            [Some(adt), Some(other)] if adt.name == other.name => {
                for host in adt.comparisons {
                    if !self.is_derived(family, host)? {
                        return self.refuse_unmarked(name, adt);
                    }
                }
            }
            [Some(adt), _] | [_, Some(adt)] => {
                return self.refuse(format_args!(
                    "the `impl {name}` between `{}` and another type is host-only; mark it `#[host_device]`",
                    adt.name
                ));
            }
            _ => {}
        }
        self.order_by_fields(family, &a, &b)
    }

    pub(super) fn order_by_fields(&mut self, family: Operator, a: &Val, b: &Val) -> Traced<Order> {
        let same = Order { less: self.b.bool(false), equal: self.b.bool(true) };
        let mut steps = Vec::new();
        match (a, b) {
            (&Val::Scalar(a), &Val::Scalar(b)) => {
                let [x, y] = [a, b].map(|value| {
                    if self.b.ty(value) == Scalar::Bool { self.b.convert(value, Scalar::U32) } else { value }
                });
                return Ok(Order { less: self.b.less(x, y), equal: self.b.equal(a, b) });
            }
            (Val::Compound(Kind::Enum(_), left), Val::Compound(_, right)) => {
                let keys = if family == Operator::Eq {
                    [left[0].clone(), right[0].clone()]
                } else {
                    [Val::Scalar(self.discriminant(a, Scalar::I64)?), Val::Scalar(self.discriminant(b, Scalar::I64)?)]
                };
                steps.push(self.order_by_fields(family, &keys[0], &keys[1])?);
                let tag = self.scalar(left[0].clone())?;
                for (position, (a, b)) in (0u64..).zip(left[1..].iter().zip(&right[1..])) {
                    let (is_this, Order { less, equal }) = (self.b.equal(tag, position), self.order(family, a, b)?);
                    steps.push(Order { less: self.b.and(is_this, less), equal: self.b.select(is_this, equal, 1) });
                }
            }
            _ => {
                steps =
                    a.parts().iter().zip(b.parts()).map(|(a, b)| self.order(family, a, b)).collect::<Traced<_>>()?;
                let (left, right) = (a.parts().len(), b.parts().len());
                steps.push(Order {
                    less: self.b.bool(left < right),
                    equal: self.b.bool(left == right || matches!(a, Val::Absent) || matches!(b, Val::Absent)),
                });
            }
        }
        Ok(steps.into_iter().fold(same, |so_far, next| {
            let decides = self.b.and(so_far.equal, next.less);
            Order { less: self.b.or(so_far.less, decides), equal: self.b.and(so_far.equal, next.equal) }
        }))
    }

    /// Whether the `host`'s comparison is not seen to differ from the one field by field.
    fn is_derived(&mut self, family: Operator, host: &HostComparison) -> Traced<bool> {
        let ty = (host.describe)();
        let samples = samples(&ty);
        // The constants of the test stay out of the program.
        let mut scratch = Tracer { frames: self.frames.clone(), ..Tracer::default() };
        let values: Vec<_> = samples.iter().map(|bytes| scratch.constant(&ty, bytes)).collect();
        for (i, j) in
            (0..samples.len()).flat_map(|i| [(i, i), (0, i), (i, i.saturating_sub(1)), (i.saturating_sub(2), i)])
        {
            let Some(on_host) = (host.compare)(family, &samples[i], &samples[j]) else { return Ok(true) };
            let Order { less, equal } = scratch.order_by_fields(family, &values[i], &values[j])?;
            let differs = |value, expected| {
                scratch.b.constant(value).is_some_and(|bit| (bit != 0) != (on_host == Some(expected)))
            };
            if differs(equal, Ordering::Equal) || family == Operator::Lt && differs(less, Ordering::Less) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// Whether the `host`'s `cmp` is not seen to differ from its `partial_cmp`.
fn orders_agree(host: &HostComparison) -> bool {
    let samples = samples(&(host.describe)());
    samples.iter().all(|sample| {
        let [total, partial] = [Operator::Cmp, Operator::Lt].map(|op| (host.compare)(op, &samples[0], sample));
        total.is_none() || total == partial
    })
}

/// Stored values of `ty`: zero, and then each with a single scalar changed, by much, by little and in its sign.
fn samples(ty: &Type) -> Vec<Vec<u8>> {
    let zero = vec![0; ty.layout.size];
    let mut found = vec![zero.clone()];
    match ty.parts() {
        Err(scalar) => {
            let one = if scalar.is_float() { scalar.float_bits(1.0) } else { 1 };
            let others = if scalar.is_float() { &[one, one + 1, scalar.sign_bit()][..] } else { &[one, scalar.mask()] };
            found.extend(others.iter().map(|bits| bits.to_le_bytes()[..scalar.size()].to_vec()));
        }
        Ok((kind, parts)) => {
            let is_enum = matches!(kind, Kind::Enum(_));
            for (position, (offset, part)) in parts.into_iter().skip(is_enum.into()).enumerate().take(MOST_SAMPLES) {
                for sample in samples(part).into_iter().skip((!is_enum).into()) {
                    let mut bytes = zero.clone();
                    bytes[offset..][..sample.len()].copy_from_slice(&sample);
                    if is_enum {
                        bytes[..4].copy_from_slice(&(position as u32).to_le_bytes());
                    }
                    found.push(bytes);
                }
            }
        }
    }
    found.truncate(MOST_SAMPLES);
    found
}
