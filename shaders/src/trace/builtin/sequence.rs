//! Ranges, arrays and the iterators over them. Each is a length and a way to get the item at any position.

use std::rc::Rc;

use crate::element::Kind;
use crate::ir::{Binary, Scalar, Value};
use crate::report::Message;
use crate::syntax::{At, Operator};
use crate::trace::{Place, Traced, Tracer, Val};

/// Gives the item at a `U64` position.
type Item = dyn Fn(&mut Tracer, Value) -> Traced;

/// An iterator.
pub struct Sequence {
    /// The number of items, as a `U64`.
    pub len: Value,
    /// The items.
    pub item: Box<Item>,
    /// Getting an item calls a closure, which may have effects even if the item is skipped.
    pub is_mapped: bool,
}

fn sequence(len: Value, item: impl Fn(&mut Tracer, Value) -> Traced + 'static) -> Sequence {
    Sequence { len, item: Box::new(item), is_mapped: false }
}

impl Tracer {
    /// `value.into_iter()`
    pub(in crate::trace) fn sequence(&mut self, value: Val) -> Traced<Rc<Sequence>> {
        let by_reference = matches!(value, Val::Ref(_));
        let place = Place::Value(value).peeled();
        let len = self.slice_len(&place)?;
        match (&place, place.shape()) {
            (Place::Value(Val::Sequence(items)), _) if !by_reference => Ok(items.clone()),
            (Place::Value(range), Some((Kind::Range { inclusive }, _))) if !by_reference => {
                let bounds = range.leaves();
                Ok(self.range_sequence(bounds[0], bounds[1], inclusive).into())
            }
            _ if let Some(len) = len => Ok(sequence(self.b.convert(len, Scalar::U64), move |t, position| {
                let position = t.b.convert(position, Scalar::U32);
                let item = t.item(&place, position);
                if by_reference { Ok(Val::reference(item.peeled())) } else { t.load(&item) }
            })
            .into()),
            _ => self.refuse(
                "a kernel can loop only over a range, an array, or an iterator made from them and passed by value",
            ),
        }
    }

    fn range_sequence(&mut self, start: Value, end: Value, inclusive: bool) -> Sequence {
        let (ty, has_items) =
            (self.b.ty(start), self.b.binary(if inclusive { Binary::Le } else { Binary::Lt }, start, end));
        let most = if ty.is_unsigned() { self.b.max(end) } else { ty.mask() };
        let span = self.b.sub(end, start);
        let span = self.b.bits(span);
        let span = self.b.convert(span, Scalar::U64);
        // A range of all 2^64 values loses its last one, which no loop would reach.
        let span = if inclusive && most == u64::MAX { self.b.minimum(span, u64::MAX - 1) } else { span };
        let len = self.b.add(span, u64::from(inclusive));
        let len = self.b.select(has_items, len, 0);
        sequence(self.b.bounded(len, most.saturating_add(inclusive.into())), move |t, position| {
            let position = t.b.convert(position, ty);
            let item = t.b.add(start, position);
            Ok(Val::Scalar(
                t.b.bounded(item, if ty.is_unsigned() { most.saturating_sub((!inclusive).into()) } else { most }),
            ))
        })
    }

    pub(super) fn fold(
        &mut self,
        items: Val,
        first: &Val,
        step: &mut dyn FnMut(&mut Self, Val, Val) -> Traced,
    ) -> Traced {
        let total = self.variable("total", first)?;
        self.for_each(None, items, &mut |t, item| {
            let next = t.load(&total).and_then(|so_far| step(t, so_far, item))?;
            t.store(&total, &next)
        })?;
        self.load(&total)
    }

    pub(super) fn sequence_method(&mut self, name: &str, subject: Place, arguments: &[Val], at: At) -> Traced {
        match (name, self.slice_len(&subject)?) {
            ("len", Some(len)) => Ok(Val::Scalar(len)),
            ("is_empty", Some(len)) => Ok(Val::Scalar(self.b.equal(len, 0))),
            ("iter" | "iter_mut", _) => self.sequence(Val::reference(subject)).map(Val::Sequence),
            ("swap", _) => {
                let (a, b) = (self.index(subject.clone(), &arguments[0], at)?, self.index(subject, &arguments[1], at)?);
                self.swap(&a, &b)
            }
            ("map", Some(_)) => {
                let items = self.load(&subject)?;
                items
                    .parts()
                    .iter()
                    .map(|item| self.invoke(&arguments[0], vec![item.clone()]))
                    .collect::<Traced<Vec<_>>>()
                    .map(Val::array)
            }
            ("contains", Some(_)) => {
                let (items, nowhere) = (self.load(&subject)?, self.b.bool(false));
                let compare = |found, item| self.equal(item, &arguments[0]).map(|is_equal| self.b.or(found, is_equal));
                items.parts().iter().try_fold(nowhere, compare).map(Val::Scalar)
            }
            ("contains", _) => {
                let range = self.load(&subject)?;
                let upper = if let Val::Compound(Kind::Range { inclusive: true }, _) = range {
                    Operator::Le
                } else {
                    Operator::Lt
                };
                let from_start = self.compare(Operator::Le, &range.parts()[0], &arguments[0], None)?;
                let to_end = self.compare(upper, &arguments[0], &range.parts()[1], None)?;
                Ok(Val::Scalar(self.b.and(from_start, to_end)))
            }
            _ => self.load(&subject).and_then(|items| self.iterator_method(name, items, arguments, at)),
        }
    }

    fn iterator_method(&mut self, name: &str, items: Val, arguments: &[Val], at: At) -> Traced {
        let argument = arguments.last().cloned().unwrap_or(Val::Absent);
        let inner = match name {
            "fold" => {
                return self.fold(items, &arguments[0], &mut |t, total, item| t.invoke(&argument, vec![total, item]));
            }
            "for_each" => return self.for_each(None, items, &mut |t, item| t.invoke(&argument, vec![item]).map(drop)),
            "any" | "all" => {
                let decisive = self.b.bool(name == "any");
                return self.block(None, |t, exit| {
                    t.for_each(None, items, &mut |t, item| {
                        let verdict = t.invoke(&argument, vec![item]).and_then(|verdict| t.scalar(verdict))?;
                        let decides = if name == "any" { verdict } else { t.b.not(verdict) };
                        t.when(decides, |t| t.leave(exit, &Val::Scalar(decisive)))
                    })?;
                    Ok(Val::Scalar(t.b.not(decisive)))
                });
            }
            _ => self.sequence(items)?,
        };
        let (len, mut is_mapped) = (inner.len, inner.is_mapped || name == "map");
        let adapted = match name {
            "into_iter" => return Ok(Val::Sequence(inner)),
            "copied" => sequence(len, move |t, position| (inner.item)(t, position).and_then(|item| t.owned(item))),
            "map" => sequence(len, move |t, position| {
                (inner.item)(t, position).and_then(|item| t.invoke(&argument, vec![item]))
            }),
            "enumerate" => sequence(len, move |t, position| {
                Ok(Val::tuple([Val::Scalar(t.b.convert(position, Scalar::USIZE)), (inner.item)(t, position)?]))
            }),
            "zip" => {
                let other = self.sequence(argument)?;
                is_mapped |= other.is_mapped;
                sequence(self.b.minimum(len, other.len), move |t, position| {
                    Ok(Val::tuple([(inner.item)(t, position)?, (other.item)(t, position)?]))
                })
            }
            "rev" => sequence(len, move |t, position| {
                let last = t.b.sub(len, 1);
                let position = t.b.sub(last, position);
                let position = t.b.bounded(position, t.b.max(len).saturating_sub(1));
                (inner.item)(t, position)
            }),
            "step_by" => {
                let step = self.scalar(argument).map(|step| self.b.convert(step, Scalar::U64))?;
                let is_zero = self.b.equal(step, 0);
                self.check(is_zero, Message::Text("assertion failed: step != 0"), &[], at)?;
                let (last, is_empty, most) = (self.b.sub(len, 1), self.b.equal(len, 0), self.b.max(len));
                let last = self.b.select(is_empty, 0, last);
                let last = self.b.bounded(last, most.saturating_sub(1));
                let steps = self.b.div(last, step);
                let steps = self.b.add(steps, 1);
                sequence(self.b.select(is_empty, 0, steps), move |t, position| {
                    let position = t.b.mul(position, step);
                    let position = t.b.bounded(position, most.saturating_sub(1));
                    let item = (inner.item)(t, position)?;
                    if inner.is_mapped {
                        let (next, left) = (t.b.add(position, 1), t.b.sub(len, position));
                        let taken = t.b.minimum(left, step);
                        let skipped = t.b.sub(taken, 1);
                        t.counting(skipped, &mut |t, trip| {
                            let position = t.b.add(next, trip);
                            (inner.item)(t, position).map(drop)
                        })?;
                    }
                    Ok(item)
                })
            }
            _ => return self.unknown(name),
        };
        Ok(Val::Sequence(Rc::new(Sequence { is_mapped, ..adapted })))
    }
}
