//! Appends instructions to a program, simplifying as it goes.
//!
//! The tracer and every pass write through a [`Builder`], so each of them gets constant folding, reuse of common
//! subexpressions and forwarding of variables without a pass for it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Binary, Block, Instruction, Op, Program, Scalar, Space, Statement, Unary, Value, Var, Variable};

/// A block that is still being written, with what is known at its end.
#[derive(Default)]
pub(super) struct Frame {
    pub(super) statements: Block,
    pub(super) computed: FxHashMap<Instruction, Value>,
    /// Contents of variables, by index. An entry hides what outer frames know about its variable.
    pub(super) contents: FxHashMap<Var, FxHashMap<u64, Value>>,
    pub(super) written: FxHashSet<Var>,
    /// The frame is a loop's body that may set any variable, so nothing that outer frames know of them holds.
    pub(super) hides_contents: bool,
    /// Control does not reach the end.
    pub(super) ended: bool,
}

/// Writes a [`Program`].
pub struct Builder {
    pub(super) program: Program,
    pub(super) frames: Vec<Frame>,
    /// For each label, whether a `Break` names it.
    pub(super) broken: Vec<bool>,
    constants: FxHashMap<(Scalar, u64), Value>,
    /// Values may be used outside their blocks, which [`finish`](Self::finish) then mends.
    pub(crate) may_escape: bool,
}

impl Default for Builder {
    fn default() -> Self {
        Self::with_variables(Vec::new())
    }
}

impl std::ops::Deref for Builder {
    type Target = Program;

    fn deref(&self) -> &Program {
        &self.program
    }
}

macro_rules! binary_operations {
    ($($name:ident: $op:ident),*) => {$(
        #[doc = concat!("[`Binary::", stringify!($op), "`].")]
        pub fn $name(&mut self, a: impl Operand, b: impl Operand) -> Value {
            self.binary(Binary::$op, a, b)
        }
    )*};
}

/// A value, or the bits of a constant that takes its type from the other operand.
pub trait Operand: Copy {
    /// The value, or else the constant's bits.
    fn split(self) -> Result<Value, u64>;
}

impl Operand for Value {
    fn split(self) -> Result<Value, u64> {
        Ok(self)
    }
}

impl Operand for u64 {
    fn split(self) -> Result<Value, u64> {
        Err(self)
    }
}

impl Builder {
    /// An empty program with these variables.
    pub fn with_variables(variables: Vec<Variable>) -> Self {
        let program = Program { variables, ..Program::default() };
        Self {
            program,
            frames: vec![Frame::default()],
            broken: Vec::new(),
            constants: FxHashMap::default(),
            may_escape: false,
        }
    }

    /// The finished program.
    pub fn finish(mut self) -> Program {
        let body = self.frames.swap_remove(0).statements;
        self.program.body = if self.may_escape { self.with_escapes_in_variables(&body) } else { body };
        self.program
    }

    pub(super) fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("the outermost frame is never closed")
    }

    /// Instructions written so far, as a measure of code size.
    pub fn size(&self) -> usize {
        self.program.instructions.len()
    }

    /// The type of `value`.
    pub fn ty(&self, value: Value) -> Scalar {
        self.program[value].ty
    }

    /// Gives `value` a name for readers of the generated code, unless it has one.
    pub fn set_name(&mut self, value: Value, name: &'static str) {
        self.program.names[value.0 as usize].get_or_insert(name);
    }

    pub(super) fn define(&mut self, instruction: Instruction) -> Value {
        self.program.maxima.push(self.bound(&instruction));
        self.program.instructions.push(instruction);
        self.program.names.push(None);
        Value(self.size() as u32 - 1)
    }

    /// The constant with these bits, cut to the width of `ty`.
    pub fn literal(&mut self, ty: Scalar, bits: u64) -> Value {
        let bits = bits & ty.mask();
        if let Some(&value) = self.constants.get(&(ty, bits)) {
            return value;
        }
        let value = self.define(Instruction { op: Op::Const(bits), ty, args: Default::default() });
        self.constants.insert((ty, bits), value);
        value
    }

    /// A `U32` constant.
    pub fn u32(&mut self, value: u32) -> Value {
        self.literal(Scalar::U32, value.into())
    }

    /// A `Bool` constant.
    pub fn bool(&mut self, value: bool) -> Value {
        self.literal(Scalar::Bool, value.into())
    }

    /// A float constant.
    pub fn float(&mut self, ty: Scalar, value: f64) -> Value {
        self.literal(ty, ty.float_bits(value))
    }

    /// Appends an instruction, or finds a simpler way to its result.
    pub fn emit(&mut self, op: Op, ty: Scalar, args: &[Value]) -> Value {
        let instruction = Instruction { op, ty, args: args.into() };
        let earlier = match op {
            Op::Const(bits) => Some(self.literal(ty, bits)),
            Op::Get(var) => self.contents(var, args[0]),
            _ if op.is_pure() => self
                .simplify(&instruction)
                .or_else(|| self.frames.iter().rev().find_map(|frame| frame.computed.get(&instruction).copied())),
            _ => None,
        };
        if let Some(value) = earlier {
            return value;
        }
        let value = self.define(instruction.clone());
        self.push(Statement::Do(value));
        match op {
            Op::Set(var) => self.remember(var, args[0], args[1]),
            _ if op.is_pure() => drop(self.frame().computed.insert(instruction, value)),
            _ => {}
        }
        value
    }

    pub(super) fn push(&mut self, statement: Statement) {
        let frame = self.frame();
        if !frame.ended {
            frame.statements.push(statement);
        }
    }

    fn contents(&mut self, var: Var, index: Value) -> Option<Value> {
        let index = self.constant(index)?;
        if let Space::Table(table) = &self.program[var].space {
            return Some(self.literal(self.program[var].ty, *table.get(index as usize)?));
        }
        let frame = self.frames.iter().rev().find(|frame| frame.hides_contents || frame.contents.contains_key(&var))?;
        frame.contents.get(&var)?.get(&index).copied()
    }

    fn remember(&mut self, var: Var, index: Value, value: Value) {
        let index = self.constant(index).filter(|_| self.program[var].space == Space::Local);
        let frame = self.frame();
        frame.written.insert(var);
        let contents = frame.contents.entry(var).or_default();
        match index {
            Some(index) => drop(contents.insert(index, value)),
            None => contents.clear(),
        }
    }

    /// Declares a variable.
    pub fn declare(&mut self, variable: Variable) -> Var {
        self.program.variables.push(variable);
        Var(self.program.variables.len() as u32 - 1)
    }

    /// Declares a plain local variable.
    pub fn local(&mut self, name: &'static str, ty: Scalar) -> Var {
        self.declare(Variable { name, ty, len: 1, space: Space::Local })
    }

    /// Declares a plain local variable and sets it.
    pub fn local_with(&mut self, name: &'static str, value: Value) -> Var {
        let var = self.local(name, self.ty(value));
        self.set(var, value);
        var
    }

    /// Reads a plain variable.
    pub fn get(&mut self, var: Var) -> Value {
        let index = self.u32(0);
        self.emit(Op::Get(var), self.program[var].ty, &[index])
    }

    /// Sets a plain variable.
    pub fn set(&mut self, var: Var, value: Value) {
        let index = self.u32(0);
        self.emit(Op::Set(var), self.program[var].ty, &[index, value]);
    }

    /// Reads the launch argument at a fixed byte offset.
    pub fn argument(&mut self, ty: Scalar, offset: usize) -> Value {
        let offset = self.u32(offset as u32);
        self.emit(Op::Argument, ty, &[offset])
    }

    /// Applies `op` to `a`. Counts of bits have the type of `a`.
    pub fn unary(&mut self, op: Unary, a: Value) -> Value {
        self.emit(Op::Unary(op), self.ty(a), &[a])
    }

    fn operands(&mut self, a: impl Operand, b: impl Operand, second: Option<Scalar>) -> [Value; 2] {
        let ty = self.ty(a.split().or(b.split()).expect("one operand has a type"));
        let a = a.split().unwrap_or_else(|bits| self.literal(ty, bits));
        [a, b.split().unwrap_or_else(|bits| self.literal(second.unwrap_or(ty), bits))]
    }

    /// Applies `op` to `a` and `b`.
    pub fn binary(&mut self, op: Binary, a: impl Operand, b: impl Operand) -> Value {
        let args = self.operands(a, b, matches!(op, Binary::Shl | Binary::Shr).then_some(Scalar::U32));
        let ty = if matches!(op, Binary::Eq | Binary::Lt | Binary::Le) { Scalar::Bool } else { self.ty(args[0]) };
        self.emit(Op::Binary(op), ty, &args)
    }

    binary_operations!(add: Add, sub: Sub, mul: Mul, div: Div, rem: Rem, and: And, or: Or, xor: Xor, shl: Shl, shr: Shr);
    binary_operations!(equal: Eq, less: Lt, at_most: Le, minimum: Min, maximum: Max);

    /// Logical or bitwise negation.
    pub fn not(&mut self, a: Value) -> Value {
        self.unary(Unary::Not, a)
    }

    /// `a != b`.
    pub fn differ(&mut self, a: Value, b: impl Operand) -> Value {
        let equal = self.equal(a, b);
        self.not(equal)
    }

    /// `if condition { a } else { b }`.
    pub fn select(&mut self, condition: Value, a: impl Operand, b: impl Operand) -> Value {
        let [a, b] = self.operands(a, b, None);
        self.emit(Op::Select, self.ty(a), &[condition, a, b])
    }

    /// `a as ty`.
    pub fn convert(&mut self, a: Value, ty: Scalar) -> Value {
        self.emit(Op::Convert, ty, &[a])
    }

    /// The bits of `a` as a `ty`.
    pub fn bitcast(&mut self, a: Value, ty: Scalar) -> Value {
        self.emit(Op::Bitcast, ty, &[a])
    }

    /// The bits of `a` as an unsigned integer.
    pub fn bits(&mut self, a: Value) -> Value {
        self.bitcast(a, self.ty(a).unsigned())
    }

    /// `a`, which the caller knows to be at most `max` when read as unsigned.
    pub fn bounded(&mut self, a: Value, max: u64) -> Value {
        self.emit(Op::AtMost(max), self.ty(a), &[a])
    }
}
