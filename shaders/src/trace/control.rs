//! Blocks, branches and loops.

use super::merge::Merge;
use super::{Exit, Place, Stop, Traced, Tracer, Val, reached};
use crate::element::{Kind, RESULT};
use crate::ir::{Label, Scalar, Value};
use crate::syntax::{self, Expr, Pat};

/// A loop of constant length is unrolled up to this many trips, while the copies stay within the budget.
const UNROLLED_TRIPS: u64 = 16;
const UNROLL_BUDGET: usize = 2048;

type Arm = (Pat, Option<Expr>, Expr);

/// Whether a condition binds names, which must then be traced in the same IR block as their uses.
fn binds(condition: &Expr) -> bool {
    matches!(condition, Expr::Test(..)) || matches!(condition, Expr::And(a, b) if binds(a) || binds(b))
}

impl Tracer {
    pub(super) fn control(&mut self, expr: &'static Expr) -> Traced {
        match *expr {
            Expr::Block(statements) => statements.iter().try_fold(Val::unit(), |_, statement| self.expr(statement)),
            Expr::And(a, b) => {
                self.number(a).and_then(|a| self.choose(a, |t| t.expr(b), |t| Ok(Val::Scalar(t.b.bool(false)))))
            }
            Expr::Or(a, b) => {
                self.number(a).and_then(|a| self.choose(a, |t| Ok(Val::Scalar(t.b.bool(true))), |t| t.expr(b)))
            }
            Expr::Let(pattern, value, otherwise) => self.declaration(pattern, value, otherwise).map(|()| Val::unit()),
            Expr::If(condition, yes, no) if binds(condition) => self.block(None, |t, exit| {
                t.provided(condition, &mut |t| t.expr(yes).and_then(|value| t.leave(exit, &value)))?;
                t.expr(no)
            }),
            Expr::If(condition, yes, no) => {
                self.number(condition).and_then(|test| self.choose(test, |t| t.expr(yes), |t| t.expr(no)))
            }
            Expr::Match(value, arms) => self.place(value).and_then(|value| self.arms(&value, arms)),
            Expr::Labelled(label, body) => self.block(Some(label), |t, _| t.expr(body)),
            Expr::Loop(label, body) => self.endless(label, body),
            Expr::For(label, pattern, items, body) => self.for_loop(label, pattern, items, body),
            Expr::Break(label, value) => self.expr(value).and_then(|value| self.leave(self.exit(label), &value)),
            Expr::Continue(label) => {
                match self.exits[self.exit(label)] {
                    Exit { trip: Some(trip), .. } => self.b.leave(trip),
                    Exit { label, .. } => self.b.repeat(label),
                }
                Err(Stop::Diverged)
            }
            Expr::Try(option, label) => self.question_mark(option, label),
            Expr::HostDiffers => {
                self.host_differs = true;
                Ok(Val::unit())
            }
            _ => unreachable!("other expressions are traced elsewhere"),
        }
    }

    /// Traces `arm(true)` where `condition` holds and `arm(false)` elsewhere, and gives the value of the one that ran.
    pub(super) fn either(&mut self, condition: Value, arm: &mut dyn FnMut(&mut Self, bool) -> Traced) -> Traced {
        if let Some(bit) = self.b.constant(condition) {
            return arm(self, bit != 0);
        }
        let mut result = Merge::default();
        let mut trace = |t: &mut Self, taken: bool| {
            t.b.open();
            t.facts.extend(taken.then_some(condition));
            let value = reached(arm(t, taken))?;
            t.facts.pop_if(|_| taken);
            if let Some(value) = value {
                t.hand_over(&mut result, &value);
            }
            Ok(t.b.close())
        };
        let (yes, no) = (trace(self, true)?, trace(self, false)?);
        self.b.branch(condition, yes, no);
        self.receive(result).ok_or(Stop::Diverged)
    }

    /// `if condition { yes } else { no }`
    pub fn choose(
        &mut self,
        condition: Value,
        yes: impl FnOnce(&mut Self) -> Traced,
        no: impl FnOnce(&mut Self) -> Traced,
    ) -> Traced {
        let (mut yes, mut no) = (Some(yes), Some(no));
        self.either(condition, &mut |t, taken| {
            if taken { yes.take().expect("traced once")(t) } else { no.take().expect("traced once")(t) }
        })
    }

    /// `if condition { body; }`
    pub fn when<T>(&mut self, condition: Value, body: impl FnOnce(&mut Self) -> Traced<T>) -> Traced<()> {
        self.choose(condition, |t| body(t).map(|_| Val::unit()), |_| Ok(Val::unit())).map(drop)
    }

    /// Traces `body` where a condition with `let`s holds.
    fn provided(&mut self, condition: &'static Expr, body: &mut dyn FnMut(&mut Self) -> Traced) -> Traced<()> {
        match *condition {
            Expr::And(a, b) if binds(condition) => self.provided(a, &mut |t| t.provided(b, body).map(|()| Val::unit())),
            Expr::Test(pattern, value) => {
                let value = self.place(value)?;
                let way = self.alternatives(pattern, &value).and_then(|ways| self.first_match(ways))?;
                self.when(way.condition, |t| t.bind(way).and_then(|()| body(t)))
            }
            _ => self.number(condition).and_then(|test| self.when(test, body)),
        }
    }

    /// Traces `body`, with the pattern's names bound, for each way in which `value` can match, as a guard needs.
    fn on_match(
        &mut self,
        pattern: &'static Pat,
        value: &Place,
        body: &mut dyn FnMut(&mut Self) -> Traced,
    ) -> Traced<()> {
        self.alternatives(pattern, value)?
            .into_iter()
            .try_for_each(|way| self.when(way.condition, |t| t.bind(way).and_then(|()| body(t))))
    }

    fn arms(&mut self, value: &Place, mut arms: &'static [Arm]) -> Traced {
        // A long `match` on a constant would otherwise recurse once for each arm that it passes.
        while let [(pattern, _, _), rest @ ..] = arms
            && self.alternatives(pattern, value)?.iter().all(|way| self.b.constant(way.condition) == Some(0))
            && !rest.is_empty()
        {
            arms = rest;
        }
        let [(pattern, guard, body), rest @ ..] = arms else { return Err(Stop::Diverged) };
        if let Some(guard) = guard {
            return self.block(None, |t, exit| {
                let mut taken = |t: &mut Self| t.expr(body).and_then(|value| t.leave(exit, &value));
                t.on_match(pattern, value, &mut |t| t.provided(guard, &mut taken).map(|()| Val::unit()))?;
                t.arms(value, rest)
            });
        }
        let ways = self.alternatives(pattern, value)?;
        let way = self.first_match(ways)?;
        let condition = if rest.is_empty() { self.b.bool(true) } else { way.condition };
        self.choose(condition, |t| t.bind(way).and_then(|()| t.expr(body)), |t| t.arms(value, rest))
    }

    fn declaration(
        &mut self,
        pattern: &'static Pat,
        value: Option<&'static Expr>,
        otherwise: Option<&'static Expr>,
    ) -> Traced<()> {
        let Some(value) = value else {
            self.declare_deferred(pattern);
            return Ok(());
        };
        let value = self.place(value)?;
        let ways = self.alternatives(pattern, &value)?;
        let way = self.first_match(ways)?;
        if let Some(otherwise) = otherwise {
            let fails = self.b.not(way.condition);
            self.when(fails, |t| t.expr(otherwise))?;
        }
        self.bind(way)
    }

    fn question_mark(&mut self, attempt: &'static Expr, label: syntax::Label) -> Traced {
        let attempt = self.expr(attempt)?;
        let (is_second, second) = self.unwrap_option(&attempt)?;
        let (has_failed, failure, value) = match attempt {
            Val::Compound(kind @ Kind::Enum(adt), parts) if adt.name == RESULT.name => {
                let error = [Val::Scalar(self.b.u32(1)), Val::tuple([Val::Absent]), Val::tuple([second])];
                (is_second, Val::Compound(kind, error.into()), parts[1].parts()[0].clone())
            }
            _ => (self.b.not(is_second), self.none(), second),
        };
        self.when(has_failed, |t| t.leave(t.exit(label), &failure))?;
        Ok(value)
    }

    fn exit(&self, label: syntax::Label) -> usize {
        self.frame().labels.iter().rev().find(|(name, _)| *name == label).expect("the label is in scope").1
    }

    pub(super) fn leave(&mut self, exit: usize, value: &Val) -> Traced {
        let mut result = std::mem::take(&mut self.exits[exit].result);
        self.hand_over(&mut result, value);
        self.exits[exit].result = result;
        self.b.leave(self.exits[exit].label);
        Err(Stop::Diverged)
    }

    fn with_exit<T>(
        &mut self,
        name: Option<syntax::Label>,
        label: Label,
        body: impl FnOnce(&mut Self, usize) -> Traced<T>,
    ) -> Traced<(Option<T>, Merge)> {
        let exit = self.exits.len();
        self.exits.push(Exit { label, trip: None, result: Merge::default() });
        if let Some(name) = name {
            self.frame_mut().labels.push((name, exit));
        }
        let value = reached(body(self, exit))?;
        if name.is_some() {
            self.frame_mut().labels.pop();
        }
        Ok((value, self.exits.pop().expect("the exit was pushed").result))
    }

    /// Traces a block that can be left early. `body` gets the block's position among the exits.
    pub(super) fn block(
        &mut self,
        name: Option<syntax::Label>,
        body: impl FnOnce(&mut Self, usize) -> Traced,
    ) -> Traced {
        let label = self.b.label();
        self.b.open();
        let (mut value, mut result) = self.with_exit(name, label, body)?;
        if self.b.is_broken(label)
            && let Some(value) = value.take()
        {
            self.hand_over(&mut result, &value);
        }
        self.b.close_block(label);
        value.or_else(|| self.receive(result)).ok_or(Stop::Diverged)
    }

    fn endless(&mut self, name: syntax::Label, body: &'static Expr) -> Traced {
        let label = self.b.label();
        self.b.open_loop(None);
        let (_, result) = self.with_exit(Some(name), label, |t, _| t.expr(body))?;
        self.b.close_loop(label);
        self.receive(result).ok_or(Stop::Diverged)
    }

    fn for_loop(
        &mut self,
        name: syntax::Label,
        pattern: &'static Pat,
        items: &'static Expr,
        body: &'static Expr,
    ) -> Traced {
        let items = self.expr(items)?;
        self.for_each(Some(name), items, &mut |t, item| {
            t.bind_value(pattern, item).and_then(|()| t.expr(body)).map(drop)
        })
    }

    /// Traces a loop over `items`, unrolled if it is short. `name` is its label in the source.
    pub(super) fn for_each(
        &mut self,
        name: Option<syntax::Label>,
        items: Val,
        body: &mut dyn FnMut(&mut Self, Val) -> Traced<()>,
    ) -> Traced {
        let items = self.sequence(items)?;
        let narrow = if self.b.max(items.len) <= u32::MAX.into() { Scalar::U32 } else { Scalar::U64 };
        let count = self.b.convert(items.len, narrow);
        let mut trip = |t: &mut Self, position: Value| {
            let position = t.b.convert(position, Scalar::U64);
            (items.item)(t, position).and_then(|item| body(t, item))
        };
        let mut first = 0;
        if let Some(trips) = self.b.constant(count).filter(|&trips| trips <= UNROLLED_TRIPS) {
            let start = self.b.size();
            return self.block(name, |t, exit| {
                while first < trips
                    && (first == 0 || (t.b.size() - start) * trips as usize <= UNROLL_BUDGET * first as usize)
                {
                    let (label, position) = (t.b.label(), t.b.literal(narrow, first));
                    t.exits[exit].trip = Some(label);
                    t.b.open();
                    let ends = reached(trip(t, position))?.is_some();
                    t.b.close_block(label);
                    if !ends && !t.b.is_broken(label) {
                        return Err(Stop::Diverged);
                    }
                    first += 1;
                }
                if first < trips { t.counted(name, first, count, &mut trip) } else { Ok(Val::unit()) }
            });
        }
        self.counted(name, first, count, &mut trip)
    }

    fn counted(
        &mut self,
        name: Option<syntax::Label>,
        first: u64,
        count: Value,
        body: &mut dyn FnMut(&mut Self, Value) -> Traced<()>,
    ) -> Traced {
        let first = self.b.literal(self.b.ty(count), first);
        let (counter, label) = (self.b.local_with("trip", first), self.b.label());
        self.b.open_loop(None);
        let trip = self.b.next_trip(counter, count, label);
        self.with_exit(name, label, |t, _| body(t, trip))?;
        self.b.close_loop(label);
        Ok(Val::unit())
    }

    /// Traces a loop whose counter runs from 0 up to `count`.
    pub(crate) fn counting(
        &mut self,
        count: Value,
        body: &mut dyn FnMut(&mut Self, Value) -> Traced<()>,
    ) -> Traced<()> {
        self.counted(None, 0, count, body).map(drop)
    }
}
