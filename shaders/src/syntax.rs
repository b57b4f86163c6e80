//! The syntax tree that the macros write down, as a constant, for each kernel and marked function.
//!
//! Names are already resolved: locals and labels are numbers. Whatever depends on a type (a literal's value, the
//! target of a cast, the function behind a call) is an index into the [`Entry`](crate::twin::Entry) table that
//! comes with the tree.

/// A local variable, by its position in [`Definition::locals`].
pub type Local = u32;
/// Something that `break` can leave. Label 0 is the function, so `return` is a `Break`.
pub type Label = u32;
/// A position in the table of entries.
pub type Typed = u32;
/// A line and a column.
pub type At = (u32, u32);

/// A function, or a kernel, whose first parameters are then its captures.
pub struct Definition {
    /// The function's name.
    pub name: &'static str,
    /// The module it is in.
    pub module: &'static str,
    /// The file it is in.
    pub file: &'static str,
    /// Whether integer overflow aborts.
    pub checks_overflow: bool,
    /// How a method call passes the receiver.
    pub receiver: Receiver,
    /// The names of its local variables.
    pub locals: &'static [&'static str],
    /// Its parameters.
    pub params: &'static [Pat],
    /// Its body.
    pub body: &'static Expr,
}

/// How a method takes `self`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Receiver {
    /// `self`, or there is none.
    Value,
    /// `&self`
    Shared,
    /// `&mut self`
    Mutable,
}

/// An operator that a type can overload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the variants are named after the traits of `std::ops` and the comparisons")]
pub enum Operator {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    BitAnd,
    BitOr,
    BitXor,
    Shl,
    Shr,
    AddAssign,
    SubAssign,
    MulAssign,
    DivAssign,
    RemAssign,
    BitAndAssign,
    BitOrAssign,
    BitXorAssign,
    ShlAssign,
    ShrAssign,
    Neg,
    Not,
    Index,
    IndexMut,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    Cmp,
}

/// An expression or a statement.
pub enum Expr {
    /// A variable.
    Local(Local),
    /// A literal or a named constant.
    Constant(Typed),
    /// An operator with its one or two operands.
    Operate(Operator, &'static [Expr], Typed, At),
    /// `a && b`
    And(&'static Expr, &'static Expr),
    /// `a || b`
    Or(&'static Expr, &'static Expr),
    /// `place = value`
    Assign(&'static Expr, &'static Expr),
    /// `place += value` and its like.
    Update(Operator, &'static Expr, &'static Expr, Typed, At),
    /// `a as T`
    Cast(&'static Expr, Typed),
    /// `&a`
    Borrow(&'static Expr),
    /// `&mut a`
    BorrowMut(&'static Expr),
    /// `*a`
    Deref(&'static Expr),
    /// `a.name` or `a.0`
    Field(&'static Expr, &'static str),
    /// `a[i]`, with its function, and the one for when it is the receiver of a method that takes `&mut self`.
    Index(&'static Expr, &'static Expr, [Typed; 2], At),
    /// `(a, b)`
    Tuple(&'static [Expr]),
    /// `[a, b]`
    Array(&'static [Expr]),
    /// `[a; N]`
    Repeat(&'static Expr, Typed),
    /// A struct or variant: its name, its fields, and the value after `..`.
    Construct(Typed, &'static str, &'static [(&'static str, Expr)], Option<&'static Expr>),
    /// `a..b`, `a..` or, with the flag set, `a..=b`
    Range(&'static Expr, Option<&'static Expr>, bool),
    /// A call of the named function.
    Call(Typed, &'static str, &'static [Expr], At),
    /// A call of the named method. The first argument is the receiver.
    Method(Typed, &'static str, &'static [Expr], At),
    /// A call of a closure.
    Invoke(&'static Expr, &'static [Expr]),
    /// A closure: the label that its `return` leaves, its parameters, its body, and the variables it moves.
    Closure(Label, &'static [Pat], &'static Expr, &'static [Local]),
    /// Statements. The value is that of the last.
    Block(&'static [Expr]),
    /// `let pattern = value else diverging;`
    Let(&'static Pat, Option<&'static Expr>, Option<&'static Expr>),
    /// `let pattern = value` in a condition.
    Test(&'static Pat, &'static Expr),
    /// `if`, with both branches.
    If(&'static Expr, &'static Expr, &'static Expr),
    /// `match`: each arm is a pattern, a guard and a body.
    Match(&'static Expr, &'static [(Pat, Option<Expr>, Expr)]),
    /// `'label: { … }`
    Labelled(Label, &'static Expr),
    /// `loop`, which `while` is written with.
    Loop(Label, &'static Expr),
    /// `for pattern in sequence { body }`
    For(Label, &'static Pat, &'static Expr, &'static Expr),
    /// `break` or `return`.
    Break(Label, &'static Expr),
    /// `continue`
    Continue(Label),
    /// `a?`, with the label to return to.
    Try(&'static Expr, Label),
    /// `panic!`, with its format arguments.
    Panic(Typed, &'static [Expr], At),
    /// `print!` or, with the flag set, `eprint!`.
    Print(Typed, &'static [Expr], bool),
    /// Where `if_on_host!` or `if_on_device!` makes the host run other code than the tree shows.
    HostDiffers,
}

/// How a pattern binds a name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Binding {
    /// `x`
    Value,
    /// `mut x`
    Mutable,
    /// `ref x` or `ref mut x`
    Reference,
}

/// A pattern.
pub enum Pat {
    /// `_`
    Wild,
    /// `..` among the parts of a tuple or an array.
    Rest,
    /// `x` or `x @ pattern`
    Bind(Local, Binding, &'static Pat),
    /// A literal or a named constant.
    Constant(Typed),
    /// `a..b` or, with the flag set, `a..=b`
    Range(Option<Typed>, Option<Typed>, bool),
    /// `&pattern`
    Deref(&'static Pat),
    /// A tuple or an array.
    Parts(&'static [Pat]),
    /// A named struct or variant, with its parts by position.
    Positional(&'static str, &'static [Pat]),
    /// A named struct or variant, with its fields by name.
    Named(&'static str, &'static [(&'static str, Pat)]),
    /// `a | b`
    Or(&'static [Pat]),
}
