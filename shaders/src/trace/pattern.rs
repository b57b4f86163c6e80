//! Matches places against patterns, without branching.

use std::rc::Rc;

use super::place::SELECTED_LEN;
use super::{Place, Stop, Traced, Tracer, Val};
use crate::element::Kind;
use crate::ir::Value;
use crate::syntax::{Binding, Local, Operator, Pat};

/// One way in which a pattern can match.
#[derive(Clone)]
pub struct Way {
    pub condition: Value,
    bindings: Vec<(Local, Binding, Place)>,
}

fn is_rest(pattern: &Pat) -> bool {
    matches!(pattern, Pat::Rest | Pat::Bind(_, _, Pat::Rest))
}

/// Whether a slice's pattern with these `parts` can match `len` items.
fn can_cover(parts: &[Pat], len: usize) -> bool {
    if parts.iter().any(is_rest) { parts.len() <= len + 1 } else { parts.len() == len }
}

impl Tracer {
    /// The ways in which `place` can match, in the order in which Rust tries them.
    pub(super) fn alternatives(&mut self, pattern: &'static Pat, place: &Place) -> Traced<Vec<Way>> {
        self.ways(pattern, place.clone(), false)
    }

    /// `by_reference` is set once the match has gone through a reference, after which names bind references.
    fn ways(&mut self, pattern: &'static Pat, place: Place, by_reference: bool) -> Traced<Vec<Way>> {
        let only = |condition| Ok(vec![Way { condition, bindings: Vec::new() }]);
        match *pattern {
            Pat::Wild | Pat::Rest => return only(self.b.bool(true)),
            Pat::Bind(local, mode, inner) => {
                let mut ways = self.ways(inner, place.clone(), by_reference)?;
                let mode = if by_reference && mode == Binding::Value { Binding::Reference } else { mode };
                ways.iter_mut().for_each(|way| way.bindings.push((local, mode, place.clone())));
                return Ok(ways);
            }
            Pat::Deref(inner) => return self.ways(inner, place.peeled(), false),
            Pat::Or(cases) => {
                let ways = cases
                    .iter()
                    .map(|case| self.ways(case, place.clone(), by_reference))
                    .collect::<Traced<Vec<_>>>()?
                    .concat();
                return if ways.iter().all(|way| way.bindings.is_empty()) {
                    self.first_match(ways).map(|way| vec![way])
                } else {
                    Ok(ways)
                };
            }
            _ => {}
        }
        let (by_reference, place) = (by_reference || place.holds_reference(), place.peeled());
        if let Place::Value(Val::Absent) = place {
            // This is the payload of a `None`, so the variant's own test fails.
            self.declare_deferred(pattern);
            return only(self.b.bool(true));
        }
        match *pattern {
            Pat::Constant(entry) => {
                let value = self.load(&place)?;
                let like = value.leaves().first().map_or(crate::ir::Scalar::I32, |&leaf| self.b.ty(leaf));
                let constant = self.entry_value(entry, like)?;
                only(self.order_by_fields(Operator::Eq, &value, &constant)?.equal)
            }
            Pat::Range(start, end, inclusive) => {
                let value = self.load(&place).and_then(|value| self.scalar(value))?;
                let mut condition = self.b.bool(true);
                for (bound, is_start) in [(start, true), (end, false)] {
                    let Some(bound) = bound else { continue };
                    let bound = self.entry_value(bound, self.b.ty(value)).and_then(|bound| self.scalar(bound))?;
                    let within = match (is_start, inclusive) {
                        (true, _) => self.b.at_most(bound, value),
                        (false, true) => self.b.at_most(value, bound),
                        (false, false) => self.b.less(value, bound),
                    };
                    condition = self.b.and(condition, within);
                }
                only(condition)
            }
            _ => self.compound_ways(pattern, place, by_reference),
        }
    }

    fn compound_ways(&mut self, pattern: &'static Pat, mut place: Place, by_reference: bool) -> Traced<Vec<Way>> {
        let (mut condition, mut names) = (self.b.bool(true), &[][..]);
        match (pattern, place.shape()) {
            _ if place.is_uneven() => return self.refuse_uneven(),
            (Pat::Parts(parts), Some((Kind::Array, len))) if !can_cover(parts, len) => {
                self.declare_deferred(pattern);
                return Ok(vec![Way { condition: self.b.bool(false), bindings: Vec::new() }]);
            }
            (Pat::Positional(name, _) | Pat::Named(name, _), Some((Kind::Enum(adt), _))) => {
                let (position, tag) = (self.variant_position(adt, name)?, self.part(&place, 0));
                let tag = self.load(&tag).and_then(|tag| self.scalar(tag))?;
                // As on the host, a tag that names no variant means the last.
                let is_last = position + 1 == adt.variants.len();
                condition =
                    if is_last { self.b.at_most(position as u64, tag) } else { self.b.equal(tag, position as u64) };
                (place, names) = (self.part(&place, position + 1), adt.variants[position].fields);
            }
            (Pat::Positional(name, []), Some((Kind::Struct(_), 1..)) | None) => {
                return self
                    .refuse(format_args!("the constant `{name}` must be spelled in capitals to be used as a pattern"));
            }
            (_, Some((Kind::Struct(adt), _))) => names = adt.variants[0].fields,
            _ => {}
        }
        let len = place.shape().map_or(0, |(_, len)| len);
        let mut parts = Vec::new();
        match *pattern {
            Pat::Named(_, fields) => {
                for (name, pattern) in fields {
                    let position = names.iter().position(|field| field == name).expect("rustc has checked the field");
                    parts.push((pattern, self.part(&place, position)));
                }
            }
            Pat::Parts(patterns) | Pat::Positional(_, patterns) => {
                let mut position = 0;
                for pattern in patterns {
                    if is_rest(pattern) {
                        let skipped = position..position + len + 1 - patterns.len();
                        position = skipped.end;
                        parts.push((pattern, Place::Items(skipped.map(|i| self.part(&place, i)).collect())));
                    } else {
                        parts.push((pattern, self.part(&place, position)));
                        position += 1;
                    }
                }
            }
            _ => unreachable!("other patterns have no parts"),
        }
        let mut ways = vec![Way { condition, bindings: Vec::new() }];
        for (pattern, part) in parts {
            let inner = self.ways(pattern, part, by_reference)?;
            let pairs = ways.iter().flat_map(|outer| inner.iter().map(move |inner| (outer, inner)));
            let both = |(a, b): (&Way, &Way)| Way {
                condition: self.b.and(a.condition, b.condition),
                bindings: [&a.bindings[..], &b.bindings].concat(),
            };
            ways = pairs.map(both).collect();
        }
        Ok(ways)
    }

    /// The one way that matches if any of `ways` does, and binds as the first of those.
    pub(super) fn first_match(&mut self, ways: Vec<Way>) -> Traced<Way> {
        let merged = ways.into_iter().rev().reduce(|later, mut way| {
            let selector = self.b.convert(way.condition, crate::ir::Scalar::U32);
            for (local, _, place) in &mut way.bindings {
                if let Some((_, _, other)) = later.bindings.iter().find(|(other, ..)| other == local) {
                    *place = Place::Choice(selector, Rc::new([other.clone(), place.clone()]));
                }
            }
            Way { condition: self.b.or(way.condition, later.condition), ..way }
        });
        merged.ok_or(Stop::Diverged)
    }

    /// Binds the names of a way that has matched.
    pub(super) fn bind(&mut self, way: Way) -> Traced<()> {
        for (local, mode, place) in way.bindings {
            let name = self.definition().locals[local as usize];
            let bound = match (mode, place) {
                (Binding::Reference, place) => Place::Value(Val::reference(place.peeled())),
                (Binding::Value, place @ Place::Memory(super::Region::Arguments, ..)) if place.shape().is_some() => {
                    place
                }
                (Binding::Mutable, place) => self.copy_of(&place).and_then(|value| self.variable(name, &value))?,
                (Binding::Value, place) => match self.copy_of(&place)? {
                    array @ Val::Compound(Kind::Array, _) if array.parts().len() > SELECTED_LEN && array.is_data() => {
                        self.stored(name, &array)
                    }
                    value => {
                        if let Val::Scalar(value) = value {
                            self.b.set_name(value, name);
                        }
                        Place::Value(value)
                    }
                },
            };
            self.frame_mut().locals[local as usize] = Some(bound);
        }
        Ok(())
    }

    /// Binds a pattern that cannot fail.
    pub(super) fn bind_place(&mut self, pattern: &'static Pat, place: &Place) -> Traced<()> {
        self.alternatives(pattern, place).and_then(|ways| self.first_match(ways)).and_then(|way| self.bind(way))
    }

    pub(super) fn bind_value(&mut self, pattern: &'static Pat, value: Val) -> Traced<()> {
        self.bind_place(pattern, &Place::Value(value))
    }

    /// `let pattern;`
    pub(super) fn declare_deferred(&mut self, pattern: &'static Pat) {
        match *pattern {
            Pat::Bind(local, ..) => {
                let name = self.definition().locals[local as usize];
                self.frame_mut().locals[local as usize] = Some(Place::Deferred(name, Rc::default()));
            }
            Pat::Deref(inner) => self.declare_deferred(inner),
            Pat::Parts(parts) | Pat::Positional(_, parts) | Pat::Or(parts) => {
                parts.iter().for_each(|part| self.declare_deferred(part))
            }
            Pat::Named(_, fields) => fields.iter().for_each(|(_, field)| self.declare_deferred(field)),
            _ => {}
        }
    }
}
