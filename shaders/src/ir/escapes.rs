//! Mends uses of a value outside its block.
//!
//! The tracer cannot see what a closure or an iterator holds, so one that comes out of a branch takes that branch's
//! values with it.

use smallvec::SmallVec;

use super::{Block, Builder, Instruction, Op, Statement, Value, Var};

/// One copy of a program, in which each value that is known to escape is kept in a variable.
struct Mender<'a> {
    b: &'a mut Builder,
    /// These have an item for each value of the original program.
    variables: Vec<Option<Var>>,
    is_visible: Vec<bool>,
    /// The first copy only finds the values.
    is_final: bool,
}

impl Builder {
    pub(super) fn with_escapes_in_variables(&mut self, body: &[Statement]) -> Block {
        let (variables, is_visible) = (vec![None; self.size()], vec![false; self.size()]);
        let mut mender = Mender { b: self, variables, is_visible, is_final: false };
        mender.block(body);
        mender.is_final = true;
        mender.block(body)
    }
}

impl Mender<'_> {
    /// Appends to `block` an access to `var`, which is a load unless it has a `value`.
    fn access(&mut self, var: Var, value: Option<Value>, block: &mut Block) -> Value {
        let (op, ty) = (if value.is_some() { Op::Set(var) } else { Op::Get(var) }, self.b[var].ty);
        let mut args = SmallVec::new();
        args.push(self.b.u32(0));
        value.into_iter().for_each(|value| args.push(value));
        let access = self.b.define(Instruction { op, ty, args });
        block.push(Statement::Do(access));
        access
    }

    /// What stands for `value` at the end of `block`.
    fn operand(&mut self, value: Value, block: &mut Block) -> Value {
        if self.is_visible[value.0 as usize] || self.b.constant(value).is_some() {
            return value;
        }
        let var = *self.variables[value.0 as usize].get_or_insert_with(|| self.b.local("captured", self.b.ty(value)));
        if self.is_final { self.access(var, None, block) } else { value }
    }

    fn block(&mut self, old: &[Statement]) -> Block {
        let mut new = Block::new();
        for statement in old {
            let statement = match *statement {
                Statement::Do(value) => {
                    for position in 0..self.b[value].args.len() {
                        let operand = self.operand(self.b[value].args[position], &mut new);
                        self.b.program.instructions[value.0 as usize].args[position] = operand;
                    }
                    self.is_visible[value.0 as usize] = true;
                    new.push(Statement::Do(value));
                    if let Some(var) = self.variables[value.0 as usize] {
                        self.access(var, Some(value), &mut new);
                    }
                    continue;
                }
                Statement::If(test, ref yes, ref no) => {
                    Statement::If(self.operand(test, &mut new), self.block(yes), self.block(no))
                }
                Statement::Block(label, ref body) => Statement::Block(label, self.block(body)),
                Statement::Loop(label, ref body) => Statement::Loop(label, self.block(body)),
                Statement::Break(_) | Statement::Continue(_) => statement.clone(),
            };
            new.push(statement);
        }
        for statement in old {
            if let Statement::Do(value) = statement {
                self.is_visible[value.0 as usize] = false;
            }
        }
        new
    }
}
