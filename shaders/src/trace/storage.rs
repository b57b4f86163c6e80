//! Mutable locals, as IR variables: one for each scalar field, as long as the arrays around that field together.

use std::rc::Rc;

use super::place::NO_DEREF;
use super::{Place, Traced, Tracer, Val};
use crate::element::Kind;
use crate::ir::{Op, Space, Value, Var, Variable};

/// An array longer than this is filled by a loop.
const UNROLLED_FILL: usize = 32;

/// The variables that hold a value.
#[derive(Clone)]
pub enum Cell {
    /// A number.
    Scalar(Var),
    /// A tuple, range, struct or enum, or an array whose items are not all numbers.
    Fields(Kind, Rc<[Cell]>),
    /// An array of this length.
    Array(Rc<Cell>, usize),
    /// A reference, view, closure or iterator, which exists only while tracing and so cannot change.
    Fixed(Val),
}

impl Tracer {
    /// Variables for `count` values shaped like `model`.
    pub(super) fn cell_like(&mut self, name: &'static str, model: &Val, count: usize, space: &Space) -> Cell {
        match model {
            Val::Scalar(value) => Cell::Scalar(self.b.declare(Variable {
                name,
                ty: self.b.ty(*value),
                len: count as u32,
                space: space.clone(),
            })),
            Val::Compound(Kind::Array, items) if !items.is_empty() && model.is_data() => {
                Cell::Array(Rc::new(self.cell_like(name, &items[0], count * items.len(), space)), items.len())
            }
            Val::Compound(kind, parts) => {
                Cell::Fields(*kind, parts.iter().map(|part| self.cell_like(name, part, count, space)).collect())
            }
            other => Cell::Fixed(other.clone()),
        }
    }

    pub(super) fn declare_like(&mut self, name: &'static str, model: &Val) -> Place {
        Place::Cell(self.cell_like(name, model, 1, &Space::Local), self.b.u32(0))
    }

    /// A new mutable variable that holds `value`.
    pub fn variable(&mut self, name: &'static str, value: &Val) -> Traced<Place> {
        let place = self.declare_like(name, value);
        self.store(&place, value)?;
        Ok(place)
    }

    /// The immutable `array` of data, in a place that can be indexed at run time.
    pub(super) fn stored(&mut self, name: &'static str, array: &Val) -> Place {
        if array.leaves().iter().all(|&leaf| self.b.constant(leaf).is_some()) {
            return Place::Cell(self.table(name, &[array]), self.b.u32(0));
        }
        self.variable(name, array).unwrap_or_else(|_| unreachable!("variables can hold any data"))
    }

    /// Constant tables for `values`, which have one shape.
    fn table(&mut self, name: &'static str, values: &[&Val]) -> Cell {
        match values[0] {
            Val::Scalar(first) => {
                let ty = self.b.ty(*first);
                let bits: Vec<u64> = values.iter().filter_map(|value| self.b.constant(value.leaves()[0])).collect();
                let variable = Variable { name, ty, len: bits.len() as u32, space: Space::Table(bits.clone()) };
                Cell::Scalar(*self.tables.entry((ty, bits)).or_insert_with(|| self.b.declare(variable)))
            }
            Val::Compound(Kind::Array, items) if !items.is_empty() => {
                let all: Vec<_> = values.iter().flat_map(|value| value.parts()).collect();
                Cell::Array(Rc::new(self.table(name, &all)), items.len())
            }
            Val::Compound(kind, parts) => {
                let column = |position| values.iter().map(|value| &value.parts()[position]).collect::<Vec<_>>();
                Cell::Fields(*kind, (0..parts.len()).map(|position| self.table(name, &column(position))).collect())
            }
            other => Cell::Fixed(other.clone()),
        }
    }

    fn flat_index(&mut self, outer: Value, len: usize, position: usize) -> Value {
        let first = self.b.mul(outer, len as u64);
        self.b.add(first, position as u64)
    }

    pub(super) fn load_cell(&mut self, cell: &Cell, index: Value) -> Val {
        match cell {
            Cell::Scalar(var) => Val::Scalar(self.b.emit(Op::Get(*var), self.b[*var].ty, &[index])),
            Cell::Fields(kind, cells) => {
                Val::Compound(*kind, cells.iter().map(|cell| self.load_cell(cell, index)).collect())
            }
            Cell::Array(item, len) => Val::array((0..*len).map(|position| {
                let index = self.flat_index(index, *len, position);
                self.load_cell(item, index)
            })),
            Cell::Fixed(value) => value.clone(),
        }
    }

    pub(super) fn store_cell(&mut self, cell: &Cell, index: Value, value: &Val) -> Traced<()> {
        match (cell, value) {
            (_, Val::Absent) => {}
            (Cell::Scalar(var), _)
                if (var.0 as usize) < self.cooperation.frozen && self.b[*var].space == Space::Local =>
            {
                return self.refuse(format_args!(
                    "a nested pattern's closure cannot change `{}`, since its iterations run at the same time; \
                     use `reduce`, a scratch array or a view",
                    self.b[*var].name
                ));
            }
            (Cell::Scalar(var), Val::Scalar(value)) => {
                _ = self.b.emit(Op::Set(*var), self.b[*var].ty, &[index, *value])
            }
            (Cell::Fields(_, cells), Val::Compound(_, parts)) => {
                cells.iter().zip(parts.iter()).try_for_each(|(cell, part)| self.store_cell(cell, index, part))?;
            }
            (Cell::Array(item, len), Val::Compound(_, items)) => {
                let first_leaves = items[0].leaves();
                if *len > UNROLLED_FILL && items.iter().all(|item| item.leaves() == first_leaves) {
                    let (first, count) = (self.flat_index(index, *len, 0), self.b.u32(*len as u32));
                    return self.counting(count, &mut |t, trip| {
                        let index = t.b.add(first, trip);
                        t.store_cell(item, index, &items[0])
                    });
                }
                for (position, value) in items.iter().enumerate() {
                    let index = self.flat_index(index, *len, position);
                    self.store_cell(item, index, value)?;
                }
            }
            (Cell::Fixed(Val::Compound(_, old)), Val::Compound(_, new)) if old.is_empty() || Rc::ptr_eq(old, new) => {}
            (Cell::Scalar(_), Val::Compound(..)) | (Cell::Fields(..) | Cell::Array(..), Val::Scalar(_)) => {
                return self.refuse(NO_DEREF);
            }
            (Cell::Fixed(old), new) if old.is_same(new) => {}
            (Cell::Fixed(Val::Absent), _) => {
                return self.refuse("a mutable `Option` must hold an `Element`; store a value or an index, or bound the type by `Element`");
            }
            _ => {
                return self.refuse(
                    "a variable that holds a reference, view, closure or iterator cannot be given another; \
                     keep a value or an index in it, or choose with `let x = if … { a } else { b }`",
                );
            }
        }
        Ok(())
    }
}
