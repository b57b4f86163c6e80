//! Scratch arrays: shared arrays with a part for each team of the workgroup, and a length known at run time.

use std::rc::Rc;

use super::nested::{Nested, require_depth};
use super::ranges::Indices;
use super::{Depth, ScratchSite};
use crate::element::{Adt, Element, Kind, Type, Variant};
use crate::ir::{Scalar, Value};
use crate::report::{Location, Message};
use crate::syntax::At;
use crate::trace::{Place, Sequence, Traced, Tracer, Val};
use crate::twin::{Callee, Entry};

/// A scratch array is a reference to one of these.
static SCRATCH: Adt = Adt::without_operators(
    "granum::Scratch",
    &[Variant { name: "Scratch", fields: &["items", "len"], discriminant: 0 }],
);

/// The callee that makes a scratch array of `T`.
pub struct ScratchArray<T>(pub Option<T>);

impl<T: Element> Callee for ScratchArray<T> {
    fn entry() -> Entry {
        Entry::Extension(|t, _, arguments, at| allocate(t, &T::describe(), &arguments[1], at))
    }
}

fn allocate(t: &mut Tracer, item: &Type, len: &Val, at: At) -> Traced {
    require_depth(t, "scratch", Depth::Body, at)?;
    t.cooperation.slice_method = Some(method);
    let location = Location { file: t.definition().file.to_owned(), line: at.0, column: at.1 };
    let (len, threads) = (t.scalar(len.clone())?, t.group.threads);
    let team = t.team();
    let (sites, slot) = (&mut team.usage.scratch, team.slot);
    let position = sites.iter().position(|site| site.location == location).unwrap_or(sites.len());
    let (len, capacity, teams) = match &team.shape {
        Some(shape) => {
            let (capacity, teams) = (shape.capacities.get(position).copied().unwrap_or(0), threads / shape.span);
            (t.b.bounded(len, capacity.into()), t.b.max(len).min(capacity.into()), teams)
        }
        None => {
            sites.extend((position == sites.len()).then(|| ScratchSite { location, words: 0, lengths: Vec::new() }));
            sites[position].words = sites[position].words.max(item.shared_bytes() / 4);
            sites[position].lengths.push(len);
            (len, 1, 1)
        }
    };
    let items = t.shared_arrays(item, capacity as usize, teams as usize, slot)?;

    let (zero, array) = (t.constant(item, &[]), items.clone());
    let clear = Val::callable(move |t, index| {
        let place = t.scalar(index[0].clone()).map(|index| unchecked(t, &array, index))?;
        t.store(&place, &zero).map(|()| Val::unit())
    });
    let ends = [t.b.literal(Scalar::USIZE, 0), len].map(Val::Scalar);
    let indices = Indices::of(t, &Val::Compound(Kind::Range { inclusive: false }, ends.into()), at)?;
    Rc::new(Nested { indices, reducer: None, closures: vec![clear] }).trace(t)?;
    let parts = [Val::reference(items), Val::Scalar(len)];
    Ok(Val::reference(Place::Value(Val::Compound(Kind::Struct(&SCRATCH), parts.into()))))
}

fn unchecked(t: &mut Tracer, items: &Place, index: Value) -> Place {
    let index = t.b.convert(index, Scalar::U32);
    t.item(items, index)
}

/// Indexing, which gives a reference, and the methods of slices.
fn method(t: &mut Tracer, name: &str, arguments: Vec<Val>, at: At) -> Traced {
    let subject = Place::Value(arguments[0].clone()).peeled();
    if let Place::Choice(selector, options) = &subject {
        return t.each_option(*selector, options, &mut |t, option| {
            method(t, name, [&[Val::reference(option.clone())], &arguments[1..]].concat(), at)
        });
    }
    let whole = t.load(&subject)?;
    let [Val::Ref(items), Val::Scalar(len)] = whole.parts() else { return t.unknown(name) };
    let (items, len) = (items.clone(), *len);
    let checked = |t: &mut Tracer, index: &Val| {
        let index = t.scalar(index.clone())?;
        let outside = t.b.at_most(len, index);
        t.check(outside, Message::Formatted(out_of_bounds), &[len, index], at)?;
        Ok(unchecked(t, &items, index))
    };
    Ok(match (name, &arguments[1..]) {
        ("index", [index]) => Val::reference(checked(t, index)?),
        ("len", []) => Val::Scalar(len),
        ("is_empty", []) => Val::Scalar(t.b.equal(len, 0)),
        ("swap", [a, b]) => {
            let (a, b) = (checked(t, a)?, checked(t, b)?);
            t.swap(&a, &b)?
        }
        ("iter" | "iter_mut", []) => {
            let item = Box::new(move |t: &mut Tracer, position| Ok(Val::reference(unchecked(t, &items, position))));
            Val::Sequence(Rc::new(Sequence { len: t.b.convert(len, Scalar::U64), item, is_mapped: false }))
        }
        _ => return t.unknown(name),
    })
}

fn out_of_bounds(bytes: &[u8]) -> String {
    let (len, index) = <(usize, usize)>::decode(bytes, 0);
    format!("index out of bounds: the len is {len} but the index is {index}")
}
