//! How a kernel holds what it uses from around it.
//!
//! `kernel!` sees only a name, so it writes `Site(name.granum_share()).capture()` and leaves the choice to method
//! lookup: a view, value or kernel is borrowed, and an element is copied.

#![expect(missing_docs, reason = "only the macros' output names these items")]

use std::cell::Cell;
use std::marker::PhantomData;
use std::rc::Rc;
use std::sync::Arc;

use granum_runtime::Launch;
use granum_runtime::cpu::Detour;
use granum_shaders::builtin;
use granum_shaders::element::Constant;
use granum_shaders::job::Parameter;

use crate::view::Alias;
use crate::{Body, Element, Kernel, Subview, SubviewMut, Value, View};

/// What the runtime has found of a launch, beside whether it is trusted.
#[derive(Clone, Copy)]
pub enum Promise {
    /// Each view's last stride is 1. If `is_exclusive`, no iteration touches an element that another writes.
    Rows { is_exclusive: bool },
    /// Each view's first stride is 1, iterations are exclusive, and every index is in bounds.
    Columns,
    /// The iterations are trusted, and one view has their elements in a buffer.
    Detour(Detour),
}

/// One capture, or a list of them.
///
/// # Safety
/// `describe` and `bind` must report every view that `locals` gives access to, and `locals` must be sound to call
/// from several threads at once.
pub unsafe trait Captures {
    /// What one CPU thread runs the kernel with.
    type Locals;

    /// # Safety
    /// The views must be the CPU's, and the result must not outlive `self`. With `is_trusted`, it may be used only for
    /// iterations in the launch's [trusted region](Launch::trusted_region).
    unsafe fn locals(&self, is_trusted: bool) -> Self::Locals;

    /// Lets the views in `locals` rely on `promise`.
    ///
    /// # Safety
    /// It must hold for the iterations that they are used for.
    #[inline(always)]
    unsafe fn assume(_locals: &mut Self::Locals, _promise: Promise) {}

    /// Appends the captures' types.
    fn describe(&self, parameters: &mut Vec<Parameter>);

    /// Appends their current values.
    fn bind<'a>(&'a self, launch: &mut Launch<'a>);
}

// SAFETY: there is nothing to report.
unsafe impl Captures for () {
    type Locals = ();

    unsafe fn locals(&self, _: bool) {}
    fn describe(&self, _: &mut Vec<Parameter>) {}
    fn bind<'a>(&'a self, _: &mut Launch<'a>) {}
}

// SAFETY: each part reports its own.
unsafe impl<A: Captures, B: Captures> Captures for (A, B) {
    type Locals = (A::Locals, B::Locals);

    #[inline(always)]
    unsafe fn locals(&self, is_trusted: bool) -> Self::Locals {
        // SAFETY: the caller's promise covers both.
        unsafe { (self.0.locals(is_trusted), self.1.locals(is_trusted)) }
    }

    #[inline(always)]
    unsafe fn assume(locals: &mut Self::Locals, promise: Promise) {
        // SAFETY: the caller's promise covers both.
        unsafe {
            A::assume(&mut locals.0, promise);
            B::assume(&mut locals.1, promise);
        }
    }

    fn describe(&self, parameters: &mut Vec<Parameter>) {
        self.0.describe(parameters);
        self.1.describe(parameters);
    }

    #[inline]
    fn bind<'a>(&'a self, launch: &mut Launch<'a>) {
        self.0.bind(launch);
        self.1.bind(launch);
    }
}

/// A copy of an element, which the kernel sees by reference if the variable was one.
#[derive(Clone, Copy)]
pub struct Copied<T, const BY_REFERENCE: bool>(T);

impl<T: Copy> Copied<T, false> {
    #[inline(always)]
    pub fn get(&self) -> T {
        self.0
    }

    /// The capture for a capitalised name, which `read` reads.
    #[inline(always)]
    pub fn named<'a, F: Fn() -> &'a T>(self, read: F) -> Named<'a, T, F> {
        Named(read, PhantomData)
    }
}

impl<T> Copied<T, true> {
    #[inline(always)]
    pub fn get(&self) -> &T {
        &self.0
    }
}

// SAFETY: it has no view, and an element is `Sync`.
unsafe impl<T: Element, const BY_REFERENCE: bool> Captures for Copied<T, BY_REFERENCE> {
    type Locals = Self;

    #[inline(always)]
    unsafe fn locals(&self, _: bool) -> Self {
        *self
    }

    fn describe(&self, parameters: &mut Vec<Parameter>) {
        parameters.push(Parameter::Argument(T::describe()));
    }

    #[inline]
    fn bind<'a>(&'a self, launch: &mut Launch<'a>) {
        self.0.encode(launch.push_argument(T::LAYOUT.size), 0);
    }
}

/// An element with a capitalised name. If the closure that reads it captures nothing, it is a constant, not a variable.
#[derive(Clone, Copy)]
pub struct Named<'a, T, F>(F, PhantomData<&'a T>);

// SAFETY: it has no view, and the closure only takes a reference to an element.
unsafe impl<'n, T: Element, F: Fn() -> &'n T + Sync> Captures for Named<'n, T, F> {
    type Locals = Copied<T, false>;

    #[inline(always)]
    unsafe fn locals(&self, _: bool) -> Self::Locals {
        Copied(*self.0())
    }

    fn describe(&self, parameters: &mut Vec<Parameter>) {
        parameters.push(if size_of::<F>() == 0 {
            Parameter::Constant(Constant::of(*self.0()))
        } else {
            Parameter::Argument(T::describe())
        });
    }

    #[inline]
    fn bind<'a>(&'a self, launch: &mut Launch<'a>) {
        if size_of::<F>() > 0 {
            self.0().encode(launch.push_argument(T::LAYOUT.size), 0);
        }
    }
}

/// A view. One that is written is not `Sync`, so that two threads cannot launch a kernel that holds it at once.
pub struct Borrowed<'a, T, const N: usize, const MUTABLE: bool>(&'a View<T, N>, PhantomData<Cell<()>>);

impl<T, const N: usize> Clone for Borrowed<'_, T, N, false> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, const N: usize> Copy for Borrowed<'_, T, N, false> {}

// SAFETY: it reports its view, which is `Sync`.
unsafe impl<T: Element, const N: usize, const MUTABLE: bool> Captures for Borrowed<'_, T, N, MUTABLE> {
    type Locals = Alias<T, N, MUTABLE>;

    #[inline(always)]
    unsafe fn locals(&self, is_trusted: bool) -> Self::Locals {
        // SAFETY: the caller's promise is the same, and a mutable capture is made only from a mutable borrow.
        unsafe { Alias::new(self.0, is_trusted) }
    }

    #[inline(always)]
    unsafe fn assume(locals: &mut Self::Locals, promise: Promise) {
        // SAFETY: the caller's promise is the same.
        unsafe { locals.assume(promise) }
    }

    fn describe(&self, parameters: &mut Vec<Parameter>) {
        parameters.push(Parameter::View(T::describe(), N));
    }

    #[inline]
    fn bind<'a>(&'a self, launch: &mut Launch<'a>) {
        launch.push_view(self.0.argument(MUTABLE));
    }
}

/// A [`Value`].
#[derive(Clone, Copy)]
pub struct Pending<'a, T>(Borrowed<'a, T, 0, false>);

/// A [`Value`], inside a kernel.
#[derive(Clone, Copy)]
pub struct Ready<T>(T);

#[builtin]
impl<T: Copy> Ready<T> {
    /// The result.
    #[inline(always)]
    pub fn get(self) -> T {
        self.0
    }
}

// SAFETY: it reports its view.
unsafe impl<T: Element> Captures for Pending<'_, T> {
    type Locals = Copied<Ready<T>, false>;

    #[inline(always)]
    unsafe fn locals(&self, _: bool) -> Self::Locals {
        // SAFETY: the caller's promise is the same.
        Copied(Ready(*unsafe { self.0.locals(false) }.get().granum_at([])))
    }

    fn describe(&self, parameters: &mut Vec<Parameter>) {
        self.0.describe(parameters);
    }

    #[inline]
    fn bind<'a>(&'a self, launch: &mut Launch<'a>) {
        self.0.bind(launch);
    }
}

/// Another kernel.
pub struct Nested<'a, I, O, B>(&'a Kernel<I, O, B>);

/// A kernel, inside another.
pub struct Callable<I, O, B: Captures>(std::cell::UnsafeCell<B::Locals>, PhantomData<fn(I) -> O>);

impl<I, O, B: Captures> Callable<I, O, B> {
    #[inline(always)]
    pub fn get(&self) -> &Self {
        self
    }
}

#[builtin]
impl<I, O, B: Body<I, O>> Callable<I, O, B> {
    /// Runs the kernel. One with several parameters takes a tuple.
    #[inline(always)]
    pub fn call(&self, input: I) -> O {
        // SAFETY: the cell belongs to one thread, and a kernel was made before this handle to it, so it cannot reach
        // the handle and call itself.
        B::run(unsafe { &mut *self.0.get() }, input)
    }
}

// SAFETY: the inner kernel reports its own.
unsafe impl<I, O, B: Body<I, O>> Captures for Nested<'_, I, O, B> {
    type Locals = Callable<I, O, B>;

    #[inline(always)]
    unsafe fn locals(&self, is_trusted: bool) -> Self::Locals {
        // SAFETY: the caller's promise is the same.
        Callable(unsafe { self.0.0.locals(is_trusted) }.into(), PhantomData)
    }

    #[inline(always)]
    unsafe fn assume(locals: &mut Self::Locals, promise: Promise) {
        // SAFETY: the caller's promise is the same.
        unsafe { B::assume(locals.0.get_mut(), promise) }
    }

    fn describe(&self, parameters: &mut Vec<Parameter>) {
        parameters.push(Parameter::Kernel(self.0.0.source()));
    }

    #[inline]
    fn bind<'a>(&'a self, launch: &mut Launch<'a>) {
        launch.has_nested_kernel = true;
        self.0.0.bind(launch);
    }
}

macro_rules! never_constant {
    ($([$($generics:tt)*] $capture:ty,)*) => {$(
        impl<$($generics)*> $capture {
            /// The capture for a capitalised name, which is the same.
            #[inline(always)]
            pub fn named<F>(self, _read: F) -> Self {
                self
            }
        }
    )*};
}

never_constant! {
    [T] Copied<T, true>,
    [T, const N: usize, const MUTABLE: bool] Borrowed<'_, T, N, MUTABLE>,
    [T] Pending<'_, T>,
    [I, O, B] Nested<'_, I, O, B>,
}

/// What a kernel borrows, and the pointers to such things.
pub trait Borrowable {
    type Capture<'a>
    where
        Self: 'a;

    fn borrowed(&self) -> Self::Capture<'_>;
}

impl<T, const N: usize> Borrowable for View<T, N> {
    type Capture<'a>
        = Borrowed<'a, T, N, false>
    where
        T: 'a;

    #[inline(always)]
    fn borrowed(&self) -> Self::Capture<'_> {
        Borrowed(self, PhantomData)
    }
}

impl<T> Borrowable for Value<T> {
    type Capture<'a>
        = Pending<'a, T>
    where
        T: 'a;

    #[inline(always)]
    fn borrowed(&self) -> Pending<'_, T> {
        Pending(self.0.borrowed())
    }
}

impl<I, O, B> Borrowable for Kernel<I, O, B> {
    type Capture<'a>
        = Nested<'a, I, O, B>
    where
        Self: 'a;

    #[inline(always)]
    fn borrowed(&self) -> Self::Capture<'_> {
        Nested(self)
    }
}

macro_rules! pointers {
    ($([$($generics:tt)*] $pointer:ty => $target:ty,)*) => {$(
        impl<$($generics)*> Borrowable for $pointer {
            type Capture<'a> = <$target as Borrowable>::Capture<'a> where Self: 'a;

            #[inline(always)]
            fn borrowed(&self) -> Self::Capture<'_> {
                <$target>::borrowed(self)
            }
        }
    )*};
}

pointers! {
    [T: Borrowable] &T => T,
    [T: Borrowable] &mut T => T,
    [T: Borrowable] Box<T> => T,
    [T: Borrowable] Rc<T> => T,
    [T: Borrowable] Arc<T> => T,
    [T, const N: usize] Subview<'_, T, N> => View<T, N>,
    [T, const N: usize] SubviewMut<'_, T, N> => View<T, N>,
}

/// Takes a variable by value if it is `Copy`, and otherwise by reference.
pub trait Share: Copy {
    #[inline(always)]
    fn granum_share(self) -> Self {
        self
    }

    /// The same, for a variable that is passed to a function. A `&mut View` has its own method of this name.
    #[inline(always)]
    fn granum_pass(self) -> Self {
        self
    }
}

impl<T: Copy> Share for T {}

#[doc(hidden)]
impl<T, const N: usize> View<T, N> {
    #[inline(always)]
    pub fn granum_pass(&mut self) -> &mut Self {
        self
    }

    #[inline(always)]
    #[expect(non_snake_case, reason = "rustc prints the name when something else is written to")]
    pub fn only_a_view_can_be_written__use_parallel_reduce_to_accumulate(&mut self) -> Borrowed<'_, T, N, true> {
        Borrowed(self, PhantomData)
    }
}

#[doc(hidden)]
impl<T, const N: usize> SubviewMut<'_, T, N> {
    #[inline(always)]
    #[expect(non_snake_case, reason = "rustc prints the name when something else is written to")]
    pub fn only_a_view_can_be_written__use_parallel_reduce_to_accumulate(&mut self) -> Borrowed<'_, T, N, true> {
        Borrowed(self, PhantomData)
    }
}

/// A variable on its way into a kernel. Lookup tries each `capture` in the order of this file.
pub struct Site<X>(pub X);

impl<'a, T, const N: usize> Site<&'a mut View<T, N>> {
    #[inline(always)]
    pub fn capture(self) -> Borrowed<'a, T, N, true> {
        Borrowed(self.0, PhantomData)
    }
}

pub trait Resource {
    type Capture;

    fn capture(self) -> Self::Capture;
}

impl<'a, X: Borrowable> Resource for Site<&'a X> {
    type Capture = X::Capture<'a>;

    #[inline(always)]
    fn capture(self) -> Self::Capture {
        self.0.borrowed()
    }
}

pub trait ByReference<T> {
    fn capture(&self) -> Copied<T, true>
    where
        T: Element;
}

impl<T> ByReference<T> for Site<&T> {
    #[inline(always)]
    fn capture(&self) -> Copied<T, true>
    where
        T: Element,
    {
        Copied(*self.0)
    }
}

pub trait ByValue<T> {
    fn capture(&mut self) -> Copied<T, false>
    where
        T: Element;
}

impl<T> ByValue<T> for Site<T> {
    #[inline(always)]
    fn capture(&mut self) -> Copied<T, false>
    where
        T: Element,
    {
        Copied(self.0)
    }
}
