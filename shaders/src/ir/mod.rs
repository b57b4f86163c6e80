//! The intermediate representation: scalar instructions in structured control flow, every call inlined.
//!
//! Invariants, which [`Builder`] keeps and emitters rely on:
//! - A [`Value`] is used only after its [`Statement::Do`], in that block or one nested in it. Constants are in no
//!   block and are visible everywhere. Whatever else must outlive a block goes through a [`Variable`].
//! - No instruction can fail. The tracer has already made Rust's checks, so divisors are not zero, shift counts are
//!   `U32` and below the width, and indices are in bounds. Integer arithmetic wraps.
//! - Nothing follows a `Break` or `Continue` in its block.

mod arithmetic;
mod atomic;
mod builder;
mod collective;
mod control;
mod escapes;
mod fold;
mod scalar;
mod words;

pub use atomic::Atomic;
pub use builder::{Builder, Operand};
pub use collective::{Collective, Group};
pub use scalar::Scalar;
use smallvec::SmallVec;

/// The result of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value(pub(crate) u32);

/// A handle to a [`Variable`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Var(pub(crate) u32);

/// The name of a [`Statement::Block`] or [`Statement::Loop`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(pub(crate) u32);

/// An operation on one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the variants are named after Rust's operators and methods")]
pub enum Unary {
    Neg,
    Not,
    Abs,
    Floor,
    Ceil,
    Trunc,
    Round,
    RoundTiesEven,
    Sqrt,
    CountOnes,
    LeadingZeros,
    TrailingZeros,
    ReverseBits,
}

/// An operation on two operands, which have one type unless the second is a shift count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the variants are named after Rust's operators and methods")]
pub enum Binary {
    Add,
    Sub,
    Mul,
    /// The upper half of an unsigned product.
    MulHigh,
    Div,
    Rem,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Min,
    Max,
    Eq,
    Lt,
    Le,
}

/// A `U32` that tells an invocation where it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Builtin {
    /// The workgroup's position in the grid.
    Group,
    /// The invocation's position in its workgroup.
    Thread,
    /// The subgroup's position in its workgroup.
    Subgroup,
    /// The invocation's position in its subgroup.
    Lane,
    /// Invocations in a subgroup.
    SubgroupSize,
}

/// The lane that a shuffle reads from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shuffle {
    /// So many lanes below.
    Up,
    /// So many lanes above.
    Down,
    /// The one with this number.
    From,
}

/// What a memory instruction's first operand counts in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Address {
    /// Elements of a view, with a second operand for the byte within the element.
    View(u32),
    /// Words of a bound buffer, or quads if the access is to a `Quad`.
    Binding(u32),
    /// Items of a workgroup variable. Only atomics use this.
    Shared(Var),
}

/// What an instruction does. Operands are listed in brackets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// The bits of a constant.
    Const(u64),
    /// `[byte offset]` in the launch's arguments.
    Argument,
    /// A coordinate of the iteration's index. It occurs only in the trace that analyses a kernel.
    Index(u8),
    /// The invocation's position.
    Builtin(Builtin),
    /// `[a]`
    Unary(Unary),
    /// `[a, b]`
    Binary(Binary),
    /// `[a, b, c]`: `a * b + c`, rounded once.
    Fma,
    /// `[condition, if true, if false]`
    Select,
    /// `[a]`: Rust's `as`.
    Convert,
    /// `[a]`, read as another type of the same size.
    Bitcast,
    /// `[a]` unchanged, with the promise that it is unsigned and at most this.
    AtMost(u64),
    /// `[a]` unchanged, but hidden from the driver's algebraic rewrites of floats. To the driver, `[a, 1]` is yet
    /// another number.
    Opaque,
    /// `[words…]`, lowest first, as one `Quad` or 64-bit number.
    Join,
    /// `[a]`: one word of a `Quad` or of a 64-bit number.
    Word(u8),
    /// `[arguments…]`: a routine that the target's intrinsics table resolves.
    Call(&'static str),
    /// `[index]`
    Get(Var),
    /// `[index, value]`
    Set(Var),
    /// `[address…]`
    Load(Address),
    /// `[address…, value]`
    Store(Address),
    /// `[address…, operands…]`
    Atomic(Atomic, Address),
    /// `[value, distance]`
    Shuffle(Shuffle),
    /// Waits for the workgroup and orders its accesses to workgroup variables.
    Barrier,
    /// Something else that the whole workgroup does together.
    Collective(Collective),
}

impl Op {
    /// Whether the result depends on the operands alone, and nothing else comes of it.
    pub fn is_pure(self) -> bool {
        !self.has_effect() && !matches!(self, Self::Get(_) | Self::Load(_)) && !self.is_collective()
    }

    /// Whether the instruction matters even if its result is not used.
    pub fn has_effect(self) -> bool {
        matches!(self, Self::Set(_) | Self::Store(_) | Self::Atomic(..) | Self::Barrier)
            || matches!(self, Self::Collective(op) if !matches!(op, Collective::Ballot(_)))
    }

    /// The variable that the instruction reads or changes.
    pub fn variable(self) -> Option<Var> {
        if let Self::Get(var) | Self::Set(var) | Self::Atomic(_, Address::Shared(var)) = self {
            Some(var)
        } else {
            None
        }
    }
}

/// An operation with its operands.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Instruction {
    /// What it does.
    pub op: Op,
    /// The type of the result, or of the value that is stored.
    pub ty: Scalar,
    /// The operands.
    pub args: SmallVec<Value, 4>,
}

/// One step of a program.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Statement {
    /// Runs an instruction.
    Do(Value),
    /// Runs the first block if the condition holds, and otherwise the second.
    If(Value, Block, Block),
    /// A block that `Break` can leave.
    Block(Label, Block),
    /// Repeats until a `Break`.
    Loop(Label, Block),
    /// Leaves the block or loop with this label.
    Break(Label),
    /// Starts the next trip of the loop with this label.
    Continue(Label),
}

/// Statements in order.
pub type Block = Vec<Statement>;

/// Where a variable lives.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    /// One for each invocation, with no first value.
    Local,
    /// One for each workgroup, with no first value.
    Workgroup,
    /// The same, as WGSL's atomics. Only lowering makes these.
    Atomic,
    /// A table of constants, never set.
    Table(Vec<u64>),
}

/// An array of scalars; a plain variable has length 1.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Variable {
    /// A name for readers of the generated code.
    pub name: &'static str,
    /// The type of each item.
    pub ty: Scalar,
    /// The number of items.
    pub len: u32,
    /// Where it lives.
    pub space: Space,
}

/// One entry point.
#[derive(Clone, Debug, Default)]
pub struct Program {
    instructions: Vec<Instruction>,
    /// For each instruction, a bound on its result's bits read as an unsigned number.
    maxima: Vec<u64>,
    /// For each instruction, the name that the source gave its result.
    names: Vec<Option<&'static str>>,
    /// Every variable, used or not.
    pub variables: Vec<Variable>,
    /// What each invocation runs.
    pub body: Block,
}

impl std::ops::Index<Value> for Program {
    type Output = Instruction;

    fn index(&self, value: Value) -> &Instruction {
        &self.instructions[value.0 as usize]
    }
}

impl std::ops::Index<Var> for Program {
    type Output = Variable;

    fn index(&self, var: Var) -> &Variable {
        &self.variables[var.0 as usize]
    }
}

impl Program {
    /// The bits of `value`, if it is a constant.
    pub fn constant(&self, value: Value) -> Option<u64> {
        if let Op::Const(bits) = self[value].op { Some(bits) } else { None }
    }

    /// A bound on the bits of `value`, read as an unsigned number.
    pub fn max(&self, value: Value) -> u64 {
        self.maxima[value.0 as usize]
    }

    /// The name that the source gave `value`.
    pub fn name(&self, value: Value) -> Option<&'static str> {
        self.names[value.0 as usize]
    }

    /// Every instruction that the body runs, in order.
    pub fn instructions(&self) -> Vec<&Instruction> {
        let mut found = Vec::new();
        walk(&self.body, &mut |statement| {
            if let Statement::Do(value) = statement {
                found.push(&self[*value]);
            }
        });
        found
    }

    /// Whether the body has a loop.
    pub fn has_loop(&self) -> bool {
        let mut found = false;
        walk(&self.body, &mut |statement| found |= matches!(statement, Statement::Loop(..)));
        found
    }
}

/// Visits every statement of `block`, each before those nested in it.
pub fn walk<'a>(block: &'a [Statement], visit: &mut impl FnMut(&'a Statement)) {
    for statement in block {
        visit(statement);
        match statement {
            Statement::If(_, yes, no) => {
                walk(yes, visit);
                walk(no, visit);
            }
            Statement::Block(_, body) | Statement::Loop(_, body) => walk(body, visit),
            _ => {}
        }
    }
}
