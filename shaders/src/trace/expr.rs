//! Expressions that only compute a value.

use std::rc::Rc;

use super::{Place, Stop, Traced, Tracer, Val};
use crate::element::{Kind, OPTION, Type};
use crate::ir::{Scalar, Value};
use crate::syntax::{Expr, Typed};
use crate::twin::Entry;

impl Tracer {
    pub(super) fn expr(&mut self, expr: &'static Expr) -> Traced {
        match *expr {
            Expr::Local(_) | Expr::Deref(_) | Expr::Field(..) | Expr::Index(..) => {
                self.place(expr).and_then(|place| self.copy_of(&place))
            }
            Expr::Constant(entry) => self.entry_value(entry, Scalar::I32),
            Expr::Operate(op, operands, entry, at) => {
                self.exprs(operands).and_then(|values| self.operate(op, values, self.entry(entry), at))
            }
            Expr::Assign(place, value) => self.assign(place, value),
            Expr::Update(op, place, value, entry, at) => self.update(op, place, value, self.entry(entry), at),
            Expr::Cast(value, entry) => self.cast(value, entry),
            Expr::Borrow(place) => self.place(place).and_then(|place| self.borrow(place)),
            Expr::BorrowMut(place) => self.place(place).and_then(|place| self.borrow_mut(place)),
            Expr::Tuple(parts) => self.exprs(parts).map(Val::tuple),
            Expr::Array(items) => self.exprs(items).map(Val::array),
            Expr::Repeat(item, entry) => {
                let Entry::Length(len) = self.entry(entry) else { unreachable!("the entry of a repeat is its length") };
                self.expr(item).map(|item| Val::array(vec![item; len]))
            }
            Expr::Construct(entry, name, fields, rest) => self.construct(entry, name, fields, rest),
            Expr::Range(start, end, inclusive) => self.range(start, end, inclusive),
            Expr::Call(entry, name, arguments, at) => {
                self.exprs(arguments).and_then(|values| self.call_entry(entry, name, values, at))
            }
            Expr::Method(entry, name, arguments, at) => self.method(entry, name, arguments, at),
            Expr::Invoke(callee, arguments) => self.invoke_closure(callee, arguments),
            Expr::Closure(..) => self.closure(&self.frame().clone(), expr),
            Expr::Panic(entry, arguments, at) => self.panic(entry, arguments, at),
            Expr::Print(entry, arguments, to_error) => self.print(entry, arguments, to_error),
            _ => self.control(expr),
        }
    }

    pub(super) fn exprs(&mut self, exprs: &'static [Expr]) -> Traced<Vec<Val>> {
        exprs.iter().map(|expr| self.expr(expr)).collect()
    }

    pub(super) fn number(&mut self, expr: &'static Expr) -> Traced<Value> {
        self.expr(expr).and_then(|value| self.scalar(value))
    }

    pub(super) fn place(&mut self, expr: &'static Expr) -> Traced<Place> {
        self.receiver(expr, false)
    }

    /// The place `expr`, for a method that takes `&mut self` if `is_mutable`.
    pub(super) fn receiver(&mut self, expr: &'static Expr, is_mutable: bool) -> Traced<Place> {
        match *expr {
            Expr::Local(local) => {
                Ok(self.frame().locals[local as usize].clone().expect("a variable is bound before its use"))
            }
            Expr::Deref(inner) => self.receiver(inner, is_mutable).map(Place::peeled),
            Expr::Field(base, name) => self.receiver(base, is_mutable).and_then(|base| self.field(base, name)),
            Expr::Index(base, index, entries, at) => {
                let entry = entries[usize::from(is_mutable)];
                let (base, index) = (self.receiver(base, is_mutable)?, self.expr(index)?);
                let Entry::Function(source) = self.entry(entry) else { return self.index(base, &index, at) };
                let item = self.call(Rc::new(source()), vec![Val::reference(base.peeled()), index])?;
                Ok(Place::Value(item).peeled())
            }
            _ => self.expr(expr).map(Place::Value),
        }
    }

    /// The value in an entry. A number from a pattern takes the type `like`.
    pub(super) fn entry_value(&mut self, entry: Typed, like: Scalar) -> Traced {
        Ok(match self.entry(entry) {
            Entry::Constant(constant) => self.constant(&constant.ty, &constant.bytes),
            Entry::Text(text) => Val::Scalar(self.text(text)),
            Entry::Integer(value) if !like.is_float() => Val::Scalar(self.b.literal(like, value as u64)),
            Entry::Integer(value) => Val::Scalar(self.b.float(like, value as f64)),
            Entry::Float(single, double) => {
                Val::Scalar(self.b.float(like, if like == Scalar::F32 { single.into() } else { double }))
            }
            _ => unreachable!("the entry of a constant is a value"),
        })
    }

    fn assign(&mut self, place: &'static Expr, value: &'static Expr) -> Traced {
        let (value, place) = (self.expr(value)?, self.place(place)?);
        self.store(&place, &value).map(|()| Val::unit())
    }

    fn cast(&mut self, value: &'static Expr, entry: Typed) -> Traced {
        let value = self.expr(value)?;
        let Entry::Type(ty) = self.entry(entry) else { unreachable!("the entry of a cast is its type") };
        let Err(to) = ty.parts() else { return Ok(value) };
        let number = if let Val::Compound(Kind::Enum(_), _) = value {
            self.discriminant(&value, to)?
        } else {
            self.scalar(value)?
        };
        Ok(Val::Scalar(self.b.convert(number, to)))
    }

    /// `variant as ty`
    pub(super) fn discriminant(&mut self, variant: &Val, ty: Scalar) -> Traced<Value> {
        let Val::Compound(Kind::Enum(adt), parts) = variant else { unreachable!("only enums have discriminants") };
        let tag = self.scalar(parts[0].clone())?;
        let mut value = self.b.convert(tag, ty);
        for (position, variant) in
            (0u64..).zip(adt.variants).filter(|(position, v)| v.discriminant != i128::from(*position))
        {
            let is_this = self.b.equal(tag, position);
            value = self.b.select(is_this, variant.discriminant as u64, value);
        }
        Ok(value)
    }

    fn range(&mut self, start: &'static Expr, end: Option<&'static Expr>, inclusive: bool) -> Traced {
        let start = self.number(start)?;
        let ty = self.b.ty(start);
        let (end, inclusive) = match end {
            Some(end) => (self.number(end)?, inclusive),
            None if ty.is_float() => (self.b.float(ty, f64::INFINITY), true),
            None => (self.b.literal(ty, ty.limits().1 as u64), true),
        };
        Ok(Val::Compound(Kind::Range { inclusive }, Rc::new([Val::Scalar(start), Val::Scalar(end)])))
    }

    fn construct(
        &mut self,
        entry: Typed,
        name: &str,
        fields: &'static [(&str, Expr)],
        rest: Option<&'static Expr>,
    ) -> Traced {
        let given = fields.iter().map(|(name, value)| Ok((*name, self.expr(value)?))).collect::<Traced<Vec<_>>>()?;
        let blank = match (rest, self.entry(entry)) {
            (Some(rest), _) => self.expr(rest)?,
            (None, Entry::Type(ty)) => self.constant(&ty, &[]),
            _ => Val::Compound(Kind::Enum(&OPTION), Rc::new([Val::Absent, Val::unit(), Val::tuple([Val::Absent])])),
        };
        let fill = |names: &[&str], blank: &Val| -> Rc<[Val]> {
            let value = |name| given.iter().find(|(field, _)| *field == name).map(|(_, value)| value);
            names.iter().zip(blank.parts()).map(|(name, blank)| value(*name).unwrap_or(blank).clone()).collect()
        };
        match &blank {
            Val::Compound(kind @ Kind::Struct(adt), _) => {
                Ok(Val::Compound(*kind, fill(adt.variants[0].fields, &blank)))
            }
            Val::Compound(kind @ Kind::Enum(adt), parts) => {
                let (position, mut parts) = (self.variant_position(adt, name)?, parts.to_vec());
                parts[0] = Val::Scalar(self.b.u32(position as u32));
                parts[position + 1] =
                    Val::Compound(Kind::Tuple, fill(adt.variants[position].fields, &parts[position + 1]));
                Ok(Val::Compound(*kind, parts.into()))
            }
            _ => Err(Stop::Diverged),
        }
    }

    pub(super) fn variant_position(&self, adt: &crate::element::Adt, name: &str) -> Traced<usize> {
        adt.variants.iter().position(|variant| variant.name == name).map_or_else(
            || {
                self.refuse(format_args!(
                    "`{}` has no variant `{name}`; use a variant's own name, and capitals for a constant",
                    adt.name
                ))
            },
            Ok,
        )
    }

    /// The scalar type that a builtin's result has.
    pub(super) fn scalar_type(&self, ty: &Type) -> Traced<Scalar> {
        ty.parts().err().map_or_else(|| self.refuse("this function gives numbers only; use `fold`"), Ok)
    }
}
