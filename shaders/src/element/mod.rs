//! The types that kernels compute with, and their form in memory.
//!
//! The stored form is the same on every device. Fields keep their order and their natural alignment, numbers are
//! little-endian, and a `bool` is one byte. An enum is a `u32` that counts its variants, followed by the fields of
//! every variant side by side, so that no byte has two meanings. Any bytes decode to a valid value.

mod complex;
mod describe;
mod halves;
mod result;
mod standard;

pub use describe::{Adt, Field, HostComparison, Kind, Shape, Type, Variant};
pub use halves::HalfTwins;
pub use result::{RESULT, ResultTwins};
pub use standard::{OPTION, ORDERING};

/// A type that can live in a view, be captured by a kernel, and be the result of a reduction.
///
/// Implemented for `bool`, the integers up to 64 bits, `f16`, `bf16`, `f32`, `f64`, and tuples, arrays, `Option`s,
/// `Result`s and `Complex` numbers of elements. Derive it for your own structs and enums.
///
/// ```
/// # extern crate granum_shaders as granum;
/// # use granum::Element;
/// #[derive(Clone, Copy, Element)]
/// struct Particle {
///     position: [f32; 3],
///     alive: bool,
/// }
/// assert_eq!(Particle::LAYOUT.size, 16);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be used in a kernel",
    label = "not an `Element`",
    note = "for a struct or enum of your own, add `#[derive(Clone, Copy, Element)]`",
    note = "for a `Vec` or a slice, copy it to the device first with `View::from_slice`"
)]
pub trait Element: Copy + Send + Sync + 'static {
    /// The size and alignment of the stored form.
    const LAYOUT: Layout;

    /// The structure of the stored form.
    #[doc(hidden)]
    fn describe() -> Type;

    /// Reads the value stored at byte `at`.
    #[doc(hidden)]
    fn decode(source: &(impl Source + ?Sized), at: usize) -> Self;

    /// Stores the value at byte `at`.
    #[doc(hidden)]
    fn encode(self, sink: &mut (impl Sink + ?Sized), at: usize);

    /// Stores the fields that differ from `old`, and so leaves the others to whoever else is writing them.
    #[doc(hidden)]
    #[inline(always)]
    fn encode_changes(self, _old: Self, sink: &mut (impl Sink + ?Sized), at: usize) {
        self.encode(sink, at);
    }

    /// Stores `values` one after another.
    #[doc(hidden)]
    fn encode_all(values: &[Self], bytes: &mut [u8]) {
        for (i, value) in values.iter().enumerate() {
            value.encode(bytes, i * Self::LAYOUT.size);
        }
    }

    /// Appends the `count` values stored in `bytes`.
    #[doc(hidden)]
    fn decode_all(bytes: &[u8], count: usize, values: &mut Vec<Self>) {
        values.extend((0..count).map(|i| Self::decode(bytes, i * Self::LAYOUT.size)));
    }
}

/// The size and alignment of an [`Element`]'s stored form, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// The distance between neighbours in a view.
    pub size: usize,
    /// The size of the widest scalar inside.
    pub align: usize,
}

impl Layout {
    /// The layout of a struct with these fields.
    pub const fn of_fields(fields: &[Self]) -> Self {
        let (mut end, mut align, mut i) = (Cursor(0), 1, 0);
        while i < fields.len() {
            end.place(fields[i]);
            if fields[i].align > align {
                align = fields[i].align;
            }
            i += 1;
        }
        Self { size: end.0.next_multiple_of(align), align }
    }
}

/// The end of the fields laid out so far.
pub struct Cursor(pub usize);

impl Cursor {
    /// Lays out one more field and gives its offset.
    #[inline(always)]
    pub const fn place(&mut self, field: Layout) -> usize {
        let offset = (self.0 + field.align - 1) & !(field.align - 1);
        self.0 = offset + field.size;
        offset
    }

    /// Reads the next field.
    #[inline(always)]
    pub fn decode<T: Element>(&mut self, source: &(impl Source + ?Sized)) -> T {
        T::decode(source, self.place(T::LAYOUT))
    }

    /// Stores the next field.
    #[inline(always)]
    pub fn encode<T: Element>(&mut self, value: T, sink: &mut (impl Sink + ?Sized)) {
        value.encode(sink, self.place(T::LAYOUT));
    }

    /// Stores what changed in the next field.
    #[inline(always)]
    pub fn encode_changes<T: Element>(&mut self, value: T, old: T, sink: &mut (impl Sink + ?Sized)) {
        value.encode_changes(old, sink, self.place(T::LAYOUT));
    }
}

/// Memory that scalars are read from.
pub trait Source {
    /// The scalar at byte `at`.
    fn get<const N: usize>(&self, at: usize) -> [u8; N];
}

/// Memory that scalars are written to.
pub trait Sink {
    /// Writes the scalar at byte `at`.
    fn put<const N: usize>(&mut self, at: usize, bytes: [u8; N]);
}

impl Source for [u8] {
    #[inline(always)]
    fn get<const N: usize>(&self, at: usize) -> [u8; N] {
        *self[at..].first_chunk().expect("the bytes hold a whole element")
    }
}

impl Sink for [u8] {
    #[inline(always)]
    fn put<const N: usize>(&mut self, at: usize, bytes: [u8; N]) {
        self[at..at + N].copy_from_slice(&bytes);
    }
}

/// The element whose stored form is all zeros.
#[inline(always)]
pub fn zeroed<T: Element>() -> T {
    struct Zeros;
    impl Source for Zeros {
        #[inline(always)]
        fn get<const N: usize>(&self, _: usize) -> [u8; N] {
            [0; N]
        }
    }
    T::decode(&Zeros, 0)
}

/// A value in stored form, with its type.
#[derive(Clone)]
pub struct Constant {
    /// The type.
    pub ty: Type,
    /// The stored form.
    pub bytes: Vec<u8>,
}

impl Constant {
    /// Describes `value`.
    pub fn of<T: Element>(value: T) -> Self {
        let mut bytes = vec![0; T::LAYOUT.size];
        value.encode(bytes.as_mut_slice(), 0);
        Self { ty: T::describe(), bytes }
    }
}
