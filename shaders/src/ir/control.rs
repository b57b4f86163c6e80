//! The control-flow half of [`Builder`]: blocks are opened, written, and then closed into a statement.

use std::collections::BTreeMap;

use super::builder::Frame;
use super::{Binary, Builder, Label, Op, Space, Statement, Value, Var};

/// Branches with at most this many instructions in all become selects.
const SPECULATION_LIMIT: usize = 32;

/// A finished branch of an `if`.
pub struct Arm(Frame);

impl Builder {
    /// A fresh label.
    pub fn label(&mut self) -> Label {
        self.broken.push(false);
        Label(self.broken.len() as u32 - 1)
    }

    /// Whether control cannot reach the place where the next statement would go.
    pub fn ended(&self) -> bool {
        self.frames.last().is_some_and(|frame| frame.ended)
    }

    /// Whether some `Break` names `label`.
    pub fn is_broken(&self, label: Label) -> bool {
        self.broken[label.0 as usize]
    }

    /// Leaves the block or loop `label`.
    pub fn leave(&mut self, label: Label) {
        self.broken[label.0 as usize] |= !self.ended();
        self.push(Statement::Break(label));
        self.frame().ended = true;
    }

    /// Starts the next trip of the loop `label`.
    pub fn repeat(&mut self, label: Label) {
        self.push(Statement::Continue(label));
        self.frame().ended = true;
    }

    /// Starts a branch or a block.
    pub fn open(&mut self) {
        let ended = self.ended();
        self.frames.push(Frame { ended, ..Frame::default() });
    }

    /// Starts the body of a loop that sets the variables in `written`, or any of them if that is not known.
    pub fn open_loop(&mut self, written: Option<&[Var]>) {
        self.open();
        let frame = self.frame();
        frame.hides_contents = written.is_none();
        frame.contents.extend(written.into_iter().flatten().map(|&var| (var, Default::default())));
    }

    /// Ends a branch.
    pub fn close(&mut self) -> Arm {
        Arm(self.frames.pop().expect("a frame is open"))
    }

    /// Takes note of the variables that `inner` set. They are unknown afterwards if control can come from there.
    fn absorb(&mut self, inner: &Frame, reaches_here: bool) {
        let frame = self.frame();
        frame.written.extend(&inner.written);
        if reaches_here {
            frame.contents.extend(inner.written.iter().map(|&var| (var, Default::default())));
        }
    }

    /// Ends a block. One that nothing leaves early dissolves into its parent, and its values stay visible.
    pub fn close_block(&mut self, label: Label) {
        let Arm(inner) = self.close();
        if self.is_broken(label) {
            self.absorb(&inner, true);
            return self.push(Statement::Block(label, inner.statements));
        }
        let frame = self.frame();
        frame.statements.extend(inner.statements);
        frame.computed.extend(inner.computed);
        frame.contents.extend(inner.contents);
        frame.written.extend(inner.written);
        frame.ended = inner.ended;
    }

    /// Ends a loop.
    pub fn close_loop(&mut self, label: Label) {
        let Arm(inner) = self.close();
        self.absorb(&inner, true);
        self.push(Statement::Loop(label, inner.statements));
        self.frame().ended |= !self.is_broken(label);
    }

    /// Appends an `if` with finished branches.
    pub fn branch(&mut self, condition: Value, Arm(yes): Arm, Arm(no): Arm) {
        let cheap = yes.statements.len() + no.statements.len() <= SPECULATION_LIMIT;
        if cheap && yes.statements.iter().chain(&no.statements).all(|statement| self.can_speculate(statement)) {
            return self.flatten(condition, [yes, no]);
        }
        self.absorb(&yes, !yes.ended);
        self.absorb(&no, !no.ended);
        let ended = yes.ended && no.ended;
        self.push(Statement::If(condition, yes.statements, no.statements));
        self.frame().ended |= ended;
    }

    fn can_speculate(&self, statement: &Statement) -> bool {
        let Statement::Do(value) = statement else { return false };
        let instruction = &self[*value];
        match instruction.op {
            // Only at a constant index does a load see the store before it, which flattening moves.
            Op::Get(var) | Op::Set(var) => {
                self[var].len == 1 && self[var].space == Space::Local && self.constant(instruction.args[0]).is_some()
            }
            Op::Binary(Binary::Div | Binary::Rem) | Op::Call(_) => false,
            Op::Argument => self.constant(instruction.args[0]).is_some(),
            op => op.is_pure(),
        }
    }

    /// Runs both branches, and sets each variable to the value of the branch that `condition` picks.
    fn flatten(&mut self, condition: Value, arms: [Frame; 2]) {
        let mut results: BTreeMap<Var, [Option<Value>; 2]> = BTreeMap::new();
        for (side, arm) in arms.into_iter().enumerate() {
            for statement in arm.statements {
                match statement {
                    Statement::Do(value) if let Op::Set(var) = self[value].op => {
                        results.entry(var).or_default()[side] = Some(self[value].args[1]);
                    }
                    other => self.push(other),
                }
            }
        }
        for (var, sides) in results {
            let [yes, no] = sides.map(|side| side.unwrap_or_else(|| self.get(var)));
            let value = self.select(condition, yes, no);
            self.set(var, value);
        }
    }

    /// Writes `if condition { yes } else { no }`.
    pub fn if_else(&mut self, condition: Value, yes: impl FnOnce(&mut Self), no: impl FnOnce(&mut Self)) {
        match self.constant(condition) {
            Some(0) => no(self),
            Some(_) => yes(self),
            None => {
                self.open();
                yes(self);
                let yes = self.close();
                self.open();
                no(self);
                let no = self.close();
                self.branch(condition, yes, no);
            }
        }
    }

    /// Writes `if condition { body }`.
    pub fn when(&mut self, condition: Value, body: impl FnOnce(&mut Self)) {
        self.if_else(condition, body, |_| {});
    }

    /// Writes a loop. `body` gets the label that leaves it.
    pub fn looping(&mut self, body: impl FnOnce(&mut Self, Label)) {
        let label = self.label();
        self.open_loop(None);
        body(self, label);
        self.close_loop(label);
    }

    /// Writes a loop whose counter, of the type of `count`, runs from 0 up to `count`.
    pub fn counting(&mut self, count: Value, body: impl FnOnce(&mut Self, Value)) {
        let zero = self.literal(self.ty(count), 0);
        let counter = self.local_with("trip", zero);
        self.looping(|b, label| {
            let trip = b.next_trip(counter, count, label);
            body(b, trip);
        });
    }

    /// Leaves the loop `label` if `counter` has reached `count`. Otherwise advances it and gives its old value.
    pub fn next_trip(&mut self, counter: Var, count: Value, label: Label) -> Value {
        let trip = self.get(counter);
        let done = self.at_most(count, trip);
        self.when(done, |b| b.leave(label));
        let next = self.add(trip, 1);
        self.set(counter, next);
        self.bounded(trip, self.max(count).saturating_sub(1))
    }
}
