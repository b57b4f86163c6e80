//! Removes instructions whose results are not used, stores to variables that are not read, and empty branches.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Block, Op, Program, Statement, Value, Var, walk};

pub fn remove(mut program: Program) -> Program {
    loop {
        let live = live_values(&program);
        // A branch that goes leaves its condition unused.
        if !sweep(&mut program.body, &live) {
            return program;
        }
    }
}

fn live_values(program: &Program) -> FxHashSet<Value> {
    let (mut pending, mut stores) = (Vec::new(), FxHashMap::<Var, Vec<Value>>::default());
    walk(&program.body, &mut |statement| match *statement {
        Statement::Do(value) => match program[value].op {
            Op::Set(var) => stores.entry(var).or_default().push(value),
            op if op.has_effect() => pending.push(value),
            _ => {}
        },
        Statement::If(condition, ..) => pending.push(condition),
        _ => {}
    });
    let mut live = FxHashSet::default();
    while let Some(value) = pending.pop() {
        if live.insert(value) {
            pending.extend(&program[value].args);
            if let Some(var) = program[value].op.variable() {
                pending.extend(stores.remove(&var).unwrap_or_default());
            }
        }
    }
    live
}

/// Gives whether a branch was removed.
fn sweep(block: &mut Block, live: &FxHashSet<Value>) -> bool {
    let mut removed = false;
    block.retain_mut(|statement| match statement {
        Statement::Do(value) => live.contains(value),
        Statement::If(_, yes, no) => {
            removed |= sweep(yes, live) | sweep(no, live) | (yes.is_empty() && no.is_empty());
            !yes.is_empty() || !no.is_empty()
        }
        Statement::Block(_, body) | Statement::Loop(_, body) => {
            removed |= sweep(body, live);
            true
        }
        Statement::Break(_) | Statement::Continue(_) => true,
    });
    removed
}
