//! Carries a value out of whichever branch gave it, through variables.

use super::{Place, Tracer, Val};
use crate::element::Kind;
use crate::ir::{Scalar, Var};

/// The variables that the branches so far have put their values in.
#[derive(Default)]
pub enum Merge {
    /// No branch has given a value.
    #[default]
    Unreached,
    /// Each gave [`Val::Absent`].
    Absent,
    Scalar(Var),
    Compound(Kind, Vec<Merge>),
    /// References, views or closures: a variable says which, and others hold the indices inside each.
    Choice(Var, Vec<(Val, Vec<Var>)>),
}

impl Tracer {
    /// Hands over `value` from the current branch.
    pub(super) fn hand_over(&mut self, merge: &mut Merge, value: &Val) {
        if let Merge::Unreached | Merge::Absent = merge {
            *merge = match value {
                Val::Absent => Merge::Absent,
                Val::Scalar(value) => Merge::Scalar(self.b.local("result", self.b.ty(*value))),
                Val::Compound(kind, parts) => Merge::Compound(*kind, parts.iter().map(|_| Merge::Unreached).collect()),
                _ => Merge::Choice(self.b.local("choice", Scalar::U32), Vec::new()),
            };
        }
        match (&mut *merge, value) {
            (_, Val::Absent) => {}
            (Merge::Scalar(var), Val::Scalar(value)) => self.b.set(*var, *value),
            (Merge::Compound(_, merges), Val::Compound(_, parts)) => {
                merges.iter_mut().zip(parts.iter()).for_each(|(merge, part)| self.hand_over(merge, part));
            }
            (Merge::Choice(selector, options), _) => {
                let leaves = value.leaves();
                self.b.may_escape |= value.is_opaque();
                let position = options.iter().position(|(option, _)| option.is_same(value)).unwrap_or_else(|| {
                    options.push((
                        value.clone(),
                        leaves.iter().map(|&leaf| self.b.local("result", self.b.ty(leaf))).collect(),
                    ));
                    options.len() - 1
                });
                options[position].1.iter().zip(leaves).for_each(|(&var, leaf)| self.b.set(var, leaf));
                let position = self.b.u32(position as u32);
                self.b.set(*selector, position);
            }
            // One branch has a shared reference where the first had only what it refers to.
            _ => {
                if let Ok(value) = self.owned(value.clone()) {
                    self.hand_over(merge, &value);
                }
            }
        }
    }

    /// The value that was handed over, if any branch gave one.
    pub(super) fn receive(&mut self, merge: Merge) -> Option<Val> {
        Some(match merge {
            Merge::Unreached => return None,
            Merge::Absent => Val::Absent,
            Merge::Scalar(var) => Val::Scalar(self.b.get(var)),
            Merge::Compound(kind, merges) => {
                Val::Compound(kind, merges.into_iter().filter_map(|merge| self.receive(merge)).collect())
            }
            Merge::Choice(selector, options) => {
                let restore = |(option, vars): (Val, Vec<Var>)| {
                    let mut vars = vars.into_iter();
                    option.map(&mut |_| self.b.get(vars.next().expect("each leaf has a variable")))
                };
                match &options.into_iter().map(restore).collect::<Vec<_>>()[..] {
                    [only] => only.clone(),
                    options => {
                        let places = options.iter().map(|option| Place::Value(option.clone()).peeled()).collect();
                        Val::reference(Place::Choice(self.b.get(selector), places))
                    }
                }
            }
        })
    }
}
