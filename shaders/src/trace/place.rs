//! Places: what can be read, written, borrowed and taken apart.

use std::cell::OnceCell;
use std::rc::Rc;

use super::storage::Cell;
use super::{Region, Traced, Tracer, Val};
use crate::element::{Kind, Shape, Type};
use crate::ir::{Scalar, Value};
use crate::report::Message;
use crate::syntax::At;

/// An array up to this long is indexed by selecting among its items, which keeps it in registers.
pub(super) const SELECTED_LEN: usize = 8;

/// Why a value can have another type than rustc gave it.
pub(super) const NO_DEREF: &str = "kernels do not follow `Deref`; name the field";

/// Where a value is.
#[derive(Clone)]
pub enum Place {
    /// Nowhere: it is an immutable value.
    Value(Val),
    /// In variables, at this `U32` index in each.
    Cell(Cell, Value),
    /// In memory, at this `U32` byte offset in the region.
    Memory(Region, Value, Type),
    /// In a variable that `let name;` declared, and that its first assignment gives a shape.
    Deferred(&'static str, Rc<OnceCell<Place>>),
    /// In the one of several places that a `U32` picks.
    Choice(Value, Rc<[Place]>),
    /// An array whose items are in these places, as the `rest @ ..` of a pattern is.
    Items(Rc<[Place]>),
}

impl Place {
    /// The same place with each IR value in it replaced, in a fixed order.
    pub(super) fn map(&self, replace: &mut dyn FnMut(Value) -> Value) -> Self {
        match self {
            Self::Value(value) => Self::Value(value.map(replace)),
            Self::Cell(cell, index) => Self::Cell(cell.clone(), replace(*index)),
            Self::Memory(Region::Element(view, index), at, ty) => {
                Self::Memory(Region::Element(*view, replace(*index)), replace(*at), ty.clone())
            }
            Self::Memory(region, at, ty) => Self::Memory(*region, replace(*at), ty.clone()),
            Self::Deferred(..) => self.clone(),
            Self::Items(items) => Self::Items(items.iter().map(|item| item.map(replace)).collect()),
            Self::Choice(selector, options) => {
                Self::Choice(replace(*selector), options.iter().map(|o| o.map(replace)).collect())
            }
        }
    }

    /// The place that this refers to if it holds a reference, and otherwise itself.
    pub(crate) fn peeled(self) -> Self {
        match self {
            Self::Value(Val::Ref(place)) | Self::Cell(Cell::Fixed(Val::Ref(place)), _) => Place::clone(&place),
            Self::Cell(Cell::Fixed(value), _) => Self::Value(value),
            Self::Deferred(_, ref place) if let Some(place) = place.get() => place.clone().peeled(),
            Self::Choice(selector, options) => {
                Self::Choice(selector, options.iter().cloned().map(Self::peeled).collect())
            }
            other => other,
        }
    }

    /// Whether the place holds a reference.
    pub(super) fn holds_reference(&self) -> bool {
        match self {
            Self::Value(value) | Self::Cell(Cell::Fixed(value), _) => matches!(value, Val::Ref(_)),
            Self::Deferred(_, place) => place.get().is_some_and(Self::holds_reference),
            Self::Choice(_, options) => options[0].holds_reference(),
            _ => false,
        }
    }

    /// Whether it is a slice whose length is known only at run time, because it was chosen from several.
    pub(super) fn is_uneven(&self) -> bool {
        let is_slice = |option: &Self| option.is_uneven() || matches!(option.shape(), Some((Kind::Array, _)));
        match self {
            Self::Choice(_, options) => options.first().is_some_and(is_slice) && self.shape().is_none(),
            _ => false,
        }
    }

    /// What kind of compound value is here, and how many parts it has.
    pub(super) fn shape(&self) -> Option<(Kind, usize)> {
        match self {
            Self::Value(Val::Compound(kind, parts)) => Some((*kind, parts.len())),
            Self::Cell(Cell::Fields(kind, cells), _) => Some((*kind, cells.len())),
            Self::Cell(Cell::Array(_, len), _) | Self::Memory(_, _, Type { shape: Shape::Array(_, len), .. }) => {
                Some((Kind::Array, *len))
            }
            Self::Memory(_, _, Type { shape: Shape::Fields(kind, fields), .. }) => Some((*kind, fields.len())),
            Self::Deferred(_, place) => place.get()?.shape(),
            Self::Choice(_, options) => {
                let shape = options.first()?.shape()?;
                options[1..]
                    .iter()
                    .all(|other| other.shape().is_none_or(|(_, len)| len == shape.1) && !other.is_uneven())
                    .then_some(shape)
            }
            Self::Items(items) => Some((Kind::Array, items.len())),
            _ => None,
        }
    }
}

impl Tracer {
    fn is_captured_struct(&self, value: &Val) -> bool {
        matches!(value, Val::Compound(Kind::Struct(adt), _) if self.captured_structs.iter().any(|known| std::ptr::eq(*known, *adt)))
    }

    /// The part of `place` at a position known now.
    pub(super) fn part(&mut self, place: &Place, position: usize) -> Place {
        match place {
            Place::Value(value) if self.is_captured_struct(value) => {
                Place::Value(value.parts()[position].clone()).peeled()
            }
            Place::Value(value) => Place::Value(value.parts().get(position).cloned().unwrap_or(Val::Absent)),
            Place::Cell(Cell::Fields(_, cells), index) => Place::Cell(cells[position].clone(), *index),
            Place::Memory(region, at, Type { shape: Shape::Fields(_, fields), .. }) => {
                Place::Memory(*region, self.b.add(*at, fields[position].offset as u64), fields[position].ty.clone())
            }
            Place::Deferred(_, place) if let Some(place) = place.get() => self.part(place, position),
            Place::Choice(selector, options) => {
                Place::Choice(*selector, options.iter().map(|o| self.part(o, position)).collect())
            }
            _ => {
                let index = self.b.u32(position as u32);
                self.item(place, index)
            }
        }
    }

    /// The item of the array at `place` that the `U32` `index` picks, which is in bounds.
    pub(crate) fn item(&mut self, place: &Place, index: Value) -> Place {
        match place {
            Place::Cell(Cell::Array(item, len), outer) => {
                let first = self.b.mul(*outer, *len as u64);
                Place::Cell(Cell::clone(item), self.b.add(first, index))
            }
            Place::Memory(region, at, Type { shape: Shape::Array(item, _), .. }) => {
                let offset = self.b.mul(index, item.layout.size as u64);
                Place::Memory(*region, self.b.add(*at, offset), Type::clone(item))
            }
            Place::Cell(Cell::Fields(_, cells), outer) => {
                self.item(&Place::Items(cells.iter().map(|cell| Place::Cell(cell.clone(), *outer)).collect()), index)
            }
            Place::Value(_) if let Some(position) = self.b.constant(index) => self.part(place, position as usize),
            Place::Value(array) if array.parts().len() > SELECTED_LEN && array.is_data() => {
                let stored = self.stored("items", array);
                self.item(&stored, index)
            }
            Place::Value(array) if !array.parts().is_empty() => {
                Place::Choice(index, array.parts().iter().cloned().map(Place::Value).collect())
            }
            Place::Deferred(_, place) if let Some(place) = place.get() => self.item(place, index),
            Place::Choice(selector, options) => {
                Place::Choice(*selector, options.iter().map(|o| self.item(o, index)).collect())
            }
            Place::Items(items) if !items.is_empty() => {
                let known = self.b.constant(index).and_then(|position| items.get(position as usize));
                known.cloned().unwrap_or_else(|| Place::Choice(index, items.clone()))
            }
            _ => Place::Value(Val::Absent),
        }
    }

    /// `place.name`
    pub(super) fn field(&mut self, place: Place, name: &str) -> Traced<Place> {
        let place = place.peeled();
        let position = match place.shape() {
            Some((Kind::Struct(adt), _)) => adt.variants[0].fields.iter().position(|field| *field == name),
            Some((Kind::Range { .. }, _)) => ["start", "end"].iter().position(|field| *field == name),
            _ => name.parse().ok(),
        };
        match position {
            Some(position) => Ok(self.part(&place, position)),
            None => {
                self.refuse(format_args!("the field `{name}` is reached through `Deref`, which kernels do not follow"))
            }
        }
    }

    /// `place[index]`, with its bounds check.
    pub(crate) fn index(&mut self, place: Place, index: &Val, at: At) -> Traced<Place> {
        let place = place.peeled();
        match (&place, place.shape()) {
            (Place::Value(Val::View(view)), _) => self.view_element(*view, index, at),
            (_, Some((Kind::Array, len))) => {
                let index = self.scalar(index.clone())?;
                let outside = self.b.at_most(len as u64, index);
                self.check(outside, Message::ArrayIndex(len), &[index], at)?;
                let index = self.b.convert(index, Scalar::U32);
                Ok(self.item(&place, index))
            }
            (_, Some((Kind::Struct(_), _))) if let Some(method) = self.cooperation.slice_method => {
                let item = method(self, "index", vec![Val::reference(place), index.clone()], at)?;
                Ok(Place::Value(item).peeled())
            }
            (Place::Choice(selector, options), _) => {
                let found = self.each_option(*selector, options, &mut |t, option| {
                    t.index(option.clone(), index, at).map(Val::reference)
                })?;
                Ok(Place::Value(found).peeled())
            }
            _ => {
                self.refuse("a kernel can index only arrays, views, and types whose `Index` and `IndexMut` are marked")
            }
        }
    }

    /// Traces `body` for each option, in a branch that is taken if `selector` picks it.
    pub(crate) fn each_option(
        &mut self,
        selector: Value,
        options: &[Place],
        body: &mut dyn FnMut(&mut Self, &Place) -> Traced,
    ) -> Traced {
        let [earlier @ .., last] = options else { return Err(super::Stop::Diverged) };
        if earlier.is_empty() {
            return body(self, last);
        }
        let is_last = self.b.equal(selector, earlier.len() as u64);
        self.either(is_last, &mut |t, taken| if taken { body(t, last) } else { t.each_option(selector, earlier, body) })
    }

    /// The `usize` length of the array or slice at `place`.
    pub(super) fn slice_len(&mut self, place: &Place) -> Traced<Option<Value>> {
        match (place, place.shape()) {
            (_, Some((Kind::Array, len))) => Ok(Some(self.b.literal(Scalar::USIZE, len as u64))),
            (Place::Choice(selector, options), _) if place.is_uneven() => {
                let mut len = |t: &mut Self, option: &Place| Ok(t.slice_len(option)?.map_or(Val::Absent, Val::Scalar));
                self.each_option(*selector, options, &mut len).and_then(|len| self.scalar(len)).map(Some)
            }
            _ => Ok(None),
        }
    }

    pub(super) fn refuse_uneven<T>(&self) -> Traced<T> {
        self.refuse("a slice that is chosen from several lengths can only be indexed, measured and looped over")
    }

    /// Reads `place`.
    pub fn load(&mut self, place: &Place) -> Traced {
        match place {
            Place::Value(value) => Ok(value.clone()),
            Place::Cell(cell, index) => Ok(self.load_cell(cell, *index)),
            Place::Memory(region, at, ty) => Ok(self.load_memory(*region, *at, ty)),
            Place::Deferred(_, place) => place.get().map_or(Ok(Val::Absent), |place| self.load(place)),
            Place::Choice(..) if place.is_uneven() => self.refuse_uneven(),
            Place::Choice(selector, options) => self.each_option(*selector, options, &mut Self::load),
            Place::Items(items) => items.iter().map(|item| self.load(item)).collect::<Traced<Vec<_>>>().map(Val::array),
        }
    }

    /// Writes `value` to `place`.
    pub fn store(&mut self, place: &Place, value: &Val) -> Traced<()> {
        match place {
            Place::Cell(cell, index) => self.store_cell(cell, *index, value),
            Place::Memory(Region::Element(view, index), at, ty) if !matches!(value, Val::Ref(_)) => {
                if !value.fits(ty) {
                    return self.refuse(NO_DEREF);
                }
                self.store_memory(*view, *index, *at, ty, value);
                Ok(())
            }
            Place::Deferred(name, place) => {
                self.b.may_escape |= !value.is_data();
                let place = place.get_or_init(|| self.declare_like(name, value));
                self.store(place, value)
            }
            Place::Choice(selector, options) => self
                .each_option(*selector, options, &mut |t, option| t.store(option, value).map(|()| Val::unit()))
                .map(drop),
            Place::Items(items) => items.iter().zip(value.parts()).try_for_each(|(item, part)| self.store(item, part)),
            Place::Memory(Region::Arguments, ..) => self.refuse(
                "a kernel cannot change a field of a captured struct, because its iterations run at the same time",
            ),
            _ => self
                .refuse("a kernel cannot assign through a reference to a reference; pass the inner reference itself"),
        }
    }

    /// `&place`. The host borrows a copy of a view's element, unless it is an atomic, so this does too.
    pub(super) fn borrow(&mut self, place: Place) -> Traced {
        let place = place.peeled();
        if matches!(&place, Place::Memory(Region::Element(..), _, ty) if !ty.is_atomic()) {
            return self.load(&place).map(|copy| Val::reference(Place::Value(copy)));
        }
        Ok(Val::reference(place))
    }

    /// `&mut place`, which gives a temporary somewhere to live.
    pub(super) fn borrow_mut(&mut self, place: Place) -> Traced {
        Ok(Val::reference(match place.peeled() {
            Place::Value(value @ (Val::Scalar(_) | Val::Compound(..))) if !self.is_captured_struct(&value) => {
                self.variable("temporary", &value)?
            }
            place => place,
        }))
    }
}
