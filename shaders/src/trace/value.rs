//! The symbolic values that expressions give.

use std::rc::Rc;

use super::builtin::Sequence;
use super::{Place, Traced, Tracer};
use crate::element::{Adt, Kind, OPTION, Shape, Type};
use crate::ir::{Scalar, Value};

/// What a closure does with its arguments.
pub type Callable = dyn Fn(&mut Tracer, Vec<Val>) -> Traced;

/// A Rust value, as IR values and as facts known while tracing.
#[derive(Clone)]
pub enum Val {
    /// A number or a `bool`. A string is its position in the table of texts.
    Scalar(Value),
    /// A tuple, array, range, struct or enum, with parts as in [`Shape`](crate::element::Shape).
    Compound(Kind, Rc<[Val]>),
    /// A reference. One to a reference is that reference, which makes deref coercion a no-op.
    Ref(Rc<Place>),
    /// The view in this slot.
    View(u32),
    /// A closure or a captured kernel.
    Callable(Rc<Callable>),
    /// An iterator.
    Sequence(Rc<Sequence>),
    /// The payload of `None`, where its type is not an element.
    Absent,
}

impl Val {
    /// `()`
    pub fn unit() -> Self {
        Self::tuple([])
    }

    /// A tuple.
    pub fn tuple(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::Compound(Kind::Tuple, parts.into_iter().collect())
    }

    /// An array.
    pub fn array(items: impl IntoIterator<Item = Self>) -> Self {
        Self::Compound(Kind::Array, items.into_iter().collect())
    }

    /// A reference to `place`.
    pub fn reference(place: Place) -> Self {
        Self::Ref(Rc::new(place))
    }

    /// A closure.
    pub fn callable(body: impl Fn(&mut Tracer, Vec<Self>) -> Traced + 'static) -> Self {
        Self::Callable(Rc::new(body))
    }

    /// The parts of a compound value; any other has none.
    pub fn parts(&self) -> &[Self] {
        if let Self::Compound(_, parts) = self { parts } else { &[] }
    }

    /// Whether the value is only numbers, so that variables can hold it.
    pub(super) fn is_data(&self) -> bool {
        matches!(self, Self::Scalar(_)) || matches!(self, Self::Compound(_, parts) if parts.iter().all(Self::is_data))
    }

    /// Whether it can be a value of type `ty`.
    pub(super) fn fits(&self, ty: &Type) -> bool {
        match (self, &ty.shape) {
            (Self::Scalar(_), shape) => matches!(shape, Shape::Scalar(_)),
            (Self::Compound(..), Shape::Scalar(_)) => false,
            (Self::Compound(kind, _), Shape::Array(..)) => matches!(kind, Kind::Array),
            (Self::Compound(kind, parts), Shape::Fields(other, fields)) => {
                kind.adt().map(|adt| adt.name) == other.adt().map(|adt| adt.name)
                    && parts.iter().zip(fields.iter()).all(|(part, field)| part.fits(&field.ty))
            }
            _ => true,
        }
    }

    /// The declaration of its type, if that is a struct or an enum.
    pub(super) fn adt(&self) -> Option<&'static Adt> {
        if let Self::Compound(kind, _) = self { kind.adt() } else { None }
    }

    /// Whether it is or refers to a closure or an iterator, in which [`map`](Self::map) cannot see.
    pub(super) fn is_opaque(&self) -> bool {
        match self {
            Self::Ref(place) => matches!(Place::clone(place).peeled(), Place::Value(value) if value.is_opaque()),
            _ => matches!(self, Self::Callable(_) | Self::Sequence(_)) || self.parts().iter().any(Self::is_opaque),
        }
    }

    /// Whether two values that are not data are certainly the same.
    pub(super) fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Ref(a), Self::Ref(b)) => Rc::ptr_eq(a, b),
            (Self::View(a), Self::View(b)) => a == b,
            (Self::Callable(a), Self::Callable(b)) => Rc::ptr_eq(a, b),
            (Self::Sequence(a), Self::Sequence(b)) => Rc::ptr_eq(a, b),
            (_, other) => matches!(other, Self::Absent),
        }
    }

    /// The same value with each IR value in it replaced, in a fixed order.
    pub fn map(&self, replace: &mut dyn FnMut(Value) -> Value) -> Self {
        match self {
            Self::Scalar(value) => Self::Scalar(replace(*value)),
            Self::Compound(kind, parts) => Self::Compound(*kind, parts.iter().map(|part| part.map(replace)).collect()),
            Self::Ref(place) => Self::reference(place.map(replace)),
            other => other.clone(),
        }
    }

    /// The IR values in it, in the order of [`Self::map`].
    pub(crate) fn leaves(&self) -> Vec<Value> {
        let mut leaves = Vec::new();
        self.map(&mut |value| {
            leaves.push(value);
            value
        });
        leaves
    }
}

impl Tracer {
    /// The value of type `ty` whose scalars `leaf` gives from their types and offsets.
    pub fn assemble(&mut self, ty: &Type, at: usize, leaf: &mut dyn FnMut(&mut Self, Scalar, usize) -> Value) -> Val {
        match ty.parts() {
            Err(scalar) => Val::Scalar(leaf(self, scalar, at)),
            Ok((kind, parts)) => Val::Compound(
                kind,
                parts.into_iter().map(|(offset, ty)| self.assemble(ty, at + offset, leaf)).collect(),
            ),
        }
    }

    /// The scalars of `value`, which has type `ty`, with their offsets.
    pub fn disassemble(&mut self, value: &Val, ty: &Type, at: usize) -> Vec<(usize, Value)> {
        match (value, ty.parts()) {
            (Val::Scalar(value), _) => vec![(at, *value)],
            (Val::Compound(_, values), Ok((_, parts))) => values
                .iter()
                .zip(parts)
                .flat_map(|(value, (offset, ty))| self.disassemble(value, ty, at + offset))
                .collect(),
            _ => {
                let zero = self.constant(ty, &[]);
                self.disassemble(&zero, ty, at)
            }
        }
    }

    /// The constant stored in `bytes`, which are zero beyond their end.
    pub fn constant(&mut self, ty: &Type, bytes: &[u8]) -> Val {
        self.assemble(ty, 0, &mut |t, scalar, at| {
            let stored = bytes.iter().skip(at).take(scalar.size());
            t.b.literal(scalar, stored.rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)))
        })
    }

    /// The stored form of `value`, which has type `ty`, as words.
    pub fn pack(&mut self, value: &Val, ty: &Type) -> Vec<Value> {
        let mut words = vec![self.b.u32(0); ty.layout.size.div_ceil(4)];
        for (at, leaf) in self.disassemble(value, ty, 0) {
            for (word, part) in words[at / 4..].iter_mut().zip(self.b.split_words(leaf)) {
                let shifted = self.b.shl(part, at as u64 % 4 * 8);
                *word = self.b.or(*word, shifted);
            }
        }
        words
    }

    /// The value of type `ty` that `words` are the stored form of.
    pub fn unpack(&mut self, words: &[Value], ty: &Type) -> Val {
        self.assemble(ty, 0, &mut |t, scalar, at| {
            let shift = t.b.u32(at as u32 % 4 * 8);
            t.b.join_words(scalar, &words[at / 4..][..scalar.size().div_ceil(4)], shift)
        })
    }

    /// `value`, or what it refers to.
    pub(crate) fn owned(&mut self, value: Val) -> Traced {
        if let Val::Ref(place) = value { self.load(&place) } else { Ok(value) }
    }

    /// The number that `value` is or refers to.
    pub fn scalar(&mut self, value: Val) -> Traced<Value> {
        match self.owned(value)? {
            Val::Scalar(value) => Ok(value),
            // A branch that diverges has given no value, and a constant condition has made it the only one.
            Val::Absent => Err(super::Stop::Diverged),
            _ => self.refuse(
                "this operation works on numbers only; mark the `impl` that provides it `#[host_device]` and, if that is \
                 generic, put its bounds on the type itself",
            ),
        }
    }

    /// `if condition { a } else { b }`, for data.
    pub(super) fn select(&mut self, condition: Value, a: Val, b: Val) -> Traced {
        self.choose(condition, |_| Ok(a), |_| Ok(b))
    }

    /// The variant of an enum without fields whose position is `tag`.
    pub(super) fn plain_variant(adt: &'static Adt, tag: Value) -> Val {
        Val::Compound(
            Kind::Enum(adt),
            [Val::Scalar(tag)].into_iter().chain(adt.variants.iter().map(|_| Val::unit())).collect(),
        )
    }

    /// `is_some.then_some(value)`. The payload of `None` is zero, as it is in memory.
    pub(super) fn option(&mut self, is_some: Value, value: Val) -> Val {
        let value = if value.is_data() { value.map(&mut |leaf| self.b.select(is_some, leaf, 0)) } else { value };
        let tag = self.b.convert(is_some, Scalar::U32);
        Val::Compound(Kind::Enum(&OPTION), Rc::new([Val::Scalar(tag), Val::unit(), Val::tuple([value])]))
    }

    /// Whether `option` is `Some`, and its payload.
    pub(super) fn unwrap_option(&mut self, option: &Val) -> Traced<(Value, Val)> {
        let tag = self.scalar(option.parts()[0].clone())?;
        Ok((self.b.differ(tag, 0), option.parts()[2].parts()[0].clone()))
    }
}
