//! What the tracer knows of an element's type.

use std::cmp::Ordering;
use std::sync::Arc;

use super::{Cursor, Layout};
use crate::ir::Scalar;
use crate::syntax::Operator;
use crate::twin::FunctionSource;

/// An element's type, as data.
#[derive(Clone)]
pub struct Type {
    /// The size and alignment of its stored form.
    pub layout: Layout,
    /// What it is made of.
    pub shape: Shape,
}

/// What a [`Type`] is made of.
#[derive(Clone)]
pub enum Shape {
    /// A number or a `bool`.
    Scalar(Scalar),
    /// So many items of one type.
    Array(Arc<Type>, usize),
    /// Fields. Those of an enum are its tag and then one tuple for each variant.
    Fields(Kind, Arc<[Field]>),
}

/// A part of a [`Type`].
pub struct Field {
    /// Bytes from the start of the whole.
    pub offset: usize,
    /// The part's type.
    pub ty: Type,
}

/// The parts of a type, with their offsets.
pub type Parts<'a> = Vec<(usize, &'a Type)>;

/// What a list of parts adds up to.
#[derive(Clone, Copy)]
pub enum Kind {
    /// A tuple, or the fields of one variant.
    Tuple,
    /// An array.
    Array,
    /// A start and an end.
    Range {
        /// Whether the end belongs to it.
        inclusive: bool,
    },
    /// A struct.
    Struct(&'static Adt),
    /// An enum.
    Enum(&'static Adt),
}

impl Kind {
    /// The declaration, if it is a struct or an enum.
    pub fn adt(self) -> Option<&'static Adt> {
        if let Self::Struct(adt) | Self::Enum(adt) = self { Some(adt) } else { None }
    }
}

/// The host's `==`, `partial_cmp` and `cmp` for one type.
pub struct HostComparison {
    /// The type.
    pub describe: fn() -> Type,
    /// Compares two stored values, or gives `None` if the type is not known to have the operator.
    pub compare: fn(Operator, &[u8], &[u8]) -> Option<Ordered>,
}

type Ordered = Option<Ordering>;

/// The declaration of a struct or enum.
pub struct Adt {
    /// The type's name.
    pub name: &'static str,
    /// An enum's variants. A struct has one.
    pub variants: &'static [Variant],
    /// Finds a `#[host_device]` operator for generic code, given the right operand's type if that is a float.
    pub operator: fn(Operator, Option<Scalar>) -> Option<FunctionSource>,
    /// The comparisons of the type and, if it is generic, of some of its instances, since an impl can have bounds that
    /// the type's own derive cannot see to hold.
    pub comparisons: &'static [HostComparison],
}

impl Adt {
    /// The declaration of a type that has no operators of its own.
    pub const fn without_operators(name: &'static str, variants: &'static [Variant]) -> Self {
        Self { name, variants, operator: |_, _| None, comparisons: &[] }
    }
}

/// A variant of an [`Adt`].
pub struct Variant {
    /// Its name.
    pub name: &'static str,
    /// The names of its fields; those of a tuple variant are numerals.
    pub fields: &'static [&'static str],
    /// What `as` makes of it.
    pub discriminant: i128,
}

impl Type {
    /// A number or a `bool`.
    pub fn scalar(scalar: Scalar) -> Self {
        Self { layout: Layout { size: scalar.size(), align: scalar.size() }, shape: Shape::Scalar(scalar) }
    }

    /// An array of `len` items.
    pub fn array(item: Self, len: usize) -> Self {
        Self {
            layout: Layout { size: item.layout.size * len, ..item.layout },
            shape: Shape::Array(Arc::new(item), len),
        }
    }

    /// A tuple, struct or enum with these fields.
    pub fn fields(kind: Kind, fields: Vec<Self>) -> Self {
        let layout = Layout::of_fields(&fields.iter().map(|field| field.layout).collect::<Vec<_>>());
        let mut end = Cursor(0);
        let fields = fields.into_iter().map(|ty| Field { offset: end.place(ty.layout), ty }).collect();
        Self { layout, shape: Shape::Fields(kind, fields) }
    }

    /// The numbers and `bool`s in a value.
    pub fn scalars(&self) -> usize {
        self.parts().map_or(1, |(_, parts)| parts.iter().map(|(_, part)| part.scalars()).sum())
    }

    /// The bytes that a value takes in shared memory, where a narrow field has a whole word.
    pub fn shared_bytes(&self) -> usize {
        self.parts().map_or_else(
            |scalar| scalar.size().max(4),
            |(_, parts)| parts.iter().map(|(_, part)| part.shared_bytes()).sum(),
        )
    }

    /// The kind of the whole and its parts with their offsets, or else the scalar that this is.
    pub fn parts(&self) -> Result<(Kind, Parts<'_>), Scalar> {
        match &self.shape {
            Shape::Scalar(scalar) => Err(*scalar),
            Shape::Array(item, len) => Ok((Kind::Array, (0..*len).map(|i| (i * item.layout.size, &**item)).collect())),
            Shape::Fields(kind, fields) => Ok((*kind, fields.iter().map(|field| (field.offset, &field.ty)).collect())),
        }
    }
}
