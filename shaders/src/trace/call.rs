//! Calls, which are inlined unless the target has the function in its library.

use std::rc::Rc;

use super::{Frame, Place, Stop, Traced, Tracer, Val};
use crate::Error;
use crate::ir::{Op, Scalar};
use crate::syntax::{At, Definition, Expr, Label, Pat, Receiver, Typed};
use crate::twin::{Entry, Function};

/// A generic function may well run inside another instance of itself, but not this many.
const NESTED_INSTANCES: usize = 8;

/// A function in a target's library, which has no effect and cannot fail.
pub struct Routine {
    /// Its name there.
    pub name: &'static str,
    /// The type of its result.
    pub result: Scalar,
}

/// Gives the routine that stands for a function with these parameters, or one for each field of a tuple result.
pub type Library = fn(&Definition, &[Scalar]) -> Option<Vec<Routine>>;

impl Tracer {
    fn call_library(&mut self, function: &Definition, arguments: &[Val]) -> Option<Val> {
        let library = self.library?;
        let scalar = |argument: &Val| if let Val::Scalar(value) = argument { Some(*value) } else { None };
        let values = arguments.iter().map(scalar).collect::<Option<Vec<_>>>()?;
        let routines = library(function, &values.iter().map(|&value| self.b.ty(value)).collect::<Vec<_>>())?;
        let mut call = |routine: &Routine| Val::Scalar(self.b.emit(Op::Call(routine.name), routine.result, &values));
        Some(if let [only] = &routines[..] { call(only) } else { Val::tuple(routines.iter().map(call)) })
    }

    /// Calls `function`.
    pub fn call(&mut self, function: Rc<Function>, arguments: Vec<Val>) -> Traced {
        if let Some(result) = self.call_library(function.definition, &arguments) {
            return Ok(result);
        }
        self.call_with(function, arguments.into_iter().map(Place::Value).collect())
    }

    /// Inlines `function`, whose arguments are in these places.
    pub fn call_with(&mut self, function: Rc<Function>, arguments: Vec<Place>) -> Traced {
        let definition = function.definition;
        if self.frames.iter().filter(|frame| std::ptr::eq(frame.function.definition, definition)).count()
            > NESTED_INSTANCES
        {
            return Err(Stop::Failed(Error::Recursion { function: definition.name, file: definition.file }));
        }
        let frame = Frame { function, locals: vec![None; definition.locals.len()], labels: Vec::new() };
        self.enter(frame, 0, definition.params, arguments, definition.body)
    }

    fn enter(
        &mut self,
        frame: Frame,
        label: Label,
        params: &'static [Pat],
        arguments: Vec<Place>,
        body: &'static Expr,
    ) -> Traced {
        self.frames.push(frame);
        let result = self.block(Some(label), |t, _| {
            params.iter().zip(&arguments).try_for_each(|(pattern, argument)| t.bind_place(pattern, argument))?;
            t.expr(body)
        });
        self.frames.pop();
        result
    }

    pub(super) fn call_entry(&mut self, entry: Typed, name: &str, arguments: Vec<Val>, at: At) -> Traced {
        match self.entry(entry) {
            Entry::Function(source) => self.call(Rc::new(source()), arguments),
            Entry::Constant(constant) => Ok(self.constant(&constant.ty, &constant.bytes)),
            Entry::Type(result) => self.typed_builtin(name, arguments, &result, at),
            Entry::Extension(trace) => trace(self, name, arguments, at),
            Entry::Shadowed => self.refuse(format_args!(
                "`{name}` is a host function and cannot be called from a kernel; mark it `#[host_device]`"
            )),
            _ => self.builtin(name, arguments, at),
        }
    }

    pub(super) fn method(&mut self, entry: Typed, name: &str, arguments: &'static [Expr], at: At) -> Traced {
        let function = if let Entry::Function(source) = self.entry(entry) { Some(Rc::new(source())) } else { None };
        let mode = function.as_ref().map_or_else(|| builtin_receiver(name), |function| function.definition.receiver);
        let place = self.receiver(&arguments[0], mode == Receiver::Mutable)?.peeled();
        let receiver = match mode {
            _ if matches!(self.entry(entry), Entry::Extension(_)) => Val::reference(place),
            Receiver::Value => self.load(&place)?,
            Receiver::Shared => self.borrow(place)?,
            Receiver::Mutable => self.borrow_mut(place)?,
        };
        let arguments = [vec![receiver], self.exprs(&arguments[1..])?].concat();
        match function {
            Some(function) => self.call(function, arguments),
            None => self.call_entry(entry, name, arguments, at),
        }
    }

    /// The closure `code`, which has the variables of `around`.
    pub(super) fn closure(&mut self, around: &Frame, code: &'static Expr) -> Traced {
        let &Expr::Closure(label, params, body, moved) = code else { unreachable!("the code is a closure's") };
        let (mut frame, mut has_state) = (Frame { labels: Vec::new(), ..around.clone() }, false);
        for &local in moved {
            if let Some(place @ (Place::Cell(..) | Place::Deferred(..))) = &around.locals[local as usize] {
                let (name, value) = (around.function.definition.locals[local as usize], self.copy_of(place)?);
                (frame.locals[local as usize], has_state) = (Some(self.variable(name, &value)?), true);
            }
        }
        let own = frame.clone();
        let closure = Val::callable(move |t, arguments| {
            t.enter(own.clone(), label, params, arguments.into_iter().map(Place::Value).collect(), body)
        });
        self.closures_with_state.extend(has_state.then(|| (closure.clone(), frame, code)));
        Ok(closure)
    }

    /// Reads `place` by value, which gives a `move` closure variables of its own.
    pub(super) fn copy_of(&mut self, place: &Place) -> Traced {
        let value = self.load(place)?;
        match self.closures_with_state.iter().find(|(closure, ..)| value.is_same(closure)).cloned() {
            Some((_, frame, code)) => self.closure(&frame, code),
            None => Ok(value),
        }
    }

    pub(super) fn invoke_closure(&mut self, callee: &'static Expr, arguments: &'static [Expr]) -> Traced {
        let (callee, arguments) = (self.place(callee).and_then(|place| self.load(&place))?, self.exprs(arguments)?);
        self.invoke(&callee, arguments)
    }

    /// Calls the closure that `callee` is or refers to.
    pub fn invoke(&mut self, callee: &Val, arguments: Vec<Val>) -> Traced {
        match Place::Value(callee.clone()).peeled() {
            Place::Value(Val::Callable(body)) => body(self, arguments),
            Place::Choice(selector, options) => self.each_option(selector, &options, &mut |t, option| {
                t.load(option).and_then(|callee| t.invoke(&callee, arguments.clone()))
            }),
            _ => self.refuse("a kernel can call only closures and marked functions"),
        }
    }
}

fn builtin_receiver(name: &str) -> Receiver {
    match name {
        "iter" | "len" | "is_empty" => Receiver::Shared,
        "iter_mut" | "swap" | "take" => Receiver::Mutable,
        _ => Receiver::Value,
    }
}
