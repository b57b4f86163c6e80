//! The methods of `Option`, and those of `bool` that make one.

use crate::report::Message;
use crate::syntax::At;
use crate::trace::{Place, Traced, Tracer, Val};

impl Tracer {
    pub(in crate::trace) fn none(&mut self) -> Val {
        let never = self.b.bool(false);
        self.option(never, Val::Absent)
    }

    fn some(&mut self, value: Val) -> Val {
        let always = self.b.bool(true);
        self.option(always, value)
    }

    pub(super) fn bool_method(&mut self, name: &str, arguments: &[Val]) -> Traced {
        let condition = self.scalar(arguments[0].clone())?;
        if name == "then_some" {
            return Ok(self.option(condition, arguments[1].clone()));
        }
        self.choose(condition, |t| t.invoke(&arguments[1], vec![]).map(|value| t.some(value)), |t| Ok(t.none()))
    }

    pub(super) fn option_method(&mut self, name: &str, place: &Place, arguments: &[Val], at: At) -> Traced {
        let option = self.load(place)?;
        let (is_some, value) = self.unwrap_option(&option)?;
        let is_none = self.b.not(is_some);
        let apply = |t: &mut Self| t.invoke(&arguments[arguments.len() - 1], vec![value.clone()]);
        match name {
            "is_some" => Ok(Val::Scalar(is_some)),
            "is_none" => Ok(Val::Scalar(is_none)),
            "unwrap" => self
                .check(is_none, Message::Text("called `Option::unwrap()` on a `None` value"), &[], at)
                .map(|()| value),
            "expect" => self
                .scalar(arguments[0].clone())
                .and_then(|text| self.check(is_none, Message::Chosen, &[text], at))
                .map(|()| value),
            "is_some_and" | "is_none_or" => {
                self.choose(is_some, apply, |t| Ok(Val::Scalar(t.b.bool(name == "is_none_or"))))
            }
            "unwrap_or" => self.select(is_some, value, arguments[0].clone()),
            "or" => self.select(is_some, option, arguments[0].clone()),
            "unwrap_or_else" => self.choose(is_some, |_| Ok(value), |t| t.invoke(&arguments[0], vec![])),
            "or_else" => self.choose(is_some, |_| Ok(option), |t| t.invoke(&arguments[0], vec![])),
            "map" => self.choose(is_some, |t| apply(t).map(|mapped| t.some(mapped)), |t| Ok(t.none())),
            "map_or" => self.choose(is_some, apply, |_| Ok(arguments[0].clone())),
            "and_then" => self.choose(is_some, apply, |t| Ok(t.none())),
            "filter" => {
                let test =
                    |t: &mut Self| t.invoke(&arguments[0], vec![Val::reference(Place::Value(value.clone()).peeled())]);
                let keeps = self.choose(is_some, test, |_| Ok(Val::Scalar(is_some)))?;
                self.scalar(keeps).map(|keeps| self.option(keeps, value))
            }
            "take" => {
                let none = self.none();
                self.store(place, &none).map(|()| option)
            }
            _ => self.unknown(name),
        }
    }
}
