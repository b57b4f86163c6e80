//! Finds the bytes of an element that are stored on every path through an iteration.

use rustc_hash::FxHashMap;

use crate::ir::{Address, Label, Op, Program, Statement, Var};

/// A bit for each byte of an element.
type Bytes = u64;
/// What holds where control never comes, or where the iteration has failed.
const ALL: Bytes = Bytes::MAX;

/// Whether `program` stores all `size` bytes of an element of the view in `slot`, unless it sets its `failed_site`.
pub fn are_whole(program: &Program, failed_site: Var, slot: u32, size: usize) -> bool {
    let mut search = Search { program, failed_site, slot, at_exits: FxHashMap::default() };
    search.after(&program.body, 0).trailing_ones() as usize >= size
}

struct Search<'a> {
    program: &'a Program,
    failed_site: Var,
    slot: u32,
    /// What is stored at all the breaks to each label.
    at_exits: FxHashMap<Label, Bytes>,
}

impl Search<'_> {
    /// What is stored at the end of `block`, given what is `stored` at its start.
    fn after(&mut self, block: &[Statement], stored: Bytes) -> Bytes {
        block.iter().fold(stored, |stored, statement| match statement {
            Statement::Do(value) => {
                let instruction = &self.program[*value];
                let constant = || self.program.constant(instruction.args[1]);
                match instruction.op {
                    Op::Set(var) if var == self.failed_site && constant().is_some_and(|site| site > 0) => ALL,
                    Op::Store(Address::View(slot)) if slot == self.slot => {
                        let bytes: Bytes = (1 << instruction.ty.size()) - 1;
                        stored | constant().map_or(0, |at| bytes.unbounded_shl(at as u32))
                    }
                    _ => stored,
                }
            }
            Statement::If(_, yes, no) => self.after(yes, stored) & self.after(no, stored),
            Statement::Block(label, body) => self.after(body, stored) & self.at_exits.remove(label).unwrap_or(ALL),
            // Later trips can only have stored more than the first.
            Statement::Loop(label, body) => {
                self.after(body, stored);
                self.at_exits.remove(label).unwrap_or(ALL)
            }
            Statement::Break(label) => {
                *self.at_exits.entry(*label).or_insert(ALL) &= stored;
                ALL
            }
            Statement::Continue(_) => ALL,
        })
    }
}
