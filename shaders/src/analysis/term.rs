//! Index expressions, and their values for a launch's arguments.

use crate::arguments::MAX_RANK;
use crate::ir::{Binary, Op, Program, Value};

const DEEPEST_TERM: usize = 8;

/// An index expression in wrapping `usize` arithmetic.
#[derive(Clone, PartialEq)]
pub enum Term {
    /// A constant.
    Constant(usize),
    /// The launch argument at this byte offset.
    Argument(usize),
    /// A coordinate of the iteration's index.
    Index(usize),
    /// A sum, difference or product.
    Combined(Binary, Box<[Term; 2]>),
    /// Any number below this one. It stands for what varies within a workgroup or a team.
    Below(Box<Term>),
}

/// Gives a term, if it can, for a value that is no sum of arguments and coordinates.
pub(crate) type Fallback = fn(&Program, Value) -> Option<Term>;

/// `constant + Σ slopes[axis] * index[axis]`, plus anything up to `spread`.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Linear {
    /// The value at index zero.
    pub constant: isize,
    /// The change for each step along an axis.
    pub slopes: [isize; MAX_RANK],
    /// How far above that one iteration can reach. It saturates.
    pub spread: usize,
}

impl Term {
    pub(crate) fn of(program: &Program, value: Value, depth: usize, fallback: Fallback) -> Option<Self> {
        Self::exact(program, value, depth, fallback).or_else(|| fallback(program, value))
    }

    fn exact(program: &Program, value: Value, depth: usize, fallback: Fallback) -> Option<Self> {
        let instruction = &program[value];
        match instruction.op {
            Op::Const(bits) => Some(Self::Constant(bits as usize)),
            Op::Index(axis) => Some(Self::Index(axis.into())),
            Op::Argument => program.constant(instruction.args[0]).map(|offset| Self::Argument(offset as usize)),
            Op::AtMost(_) => Self::of(program, instruction.args[0], depth, fallback),
            Op::Binary(op @ (Binary::Add | Binary::Sub | Binary::Mul)) if depth < DEEPEST_TERM => {
                let [a, b] = [0, 1].map(|operand| Self::of(program, instruction.args[operand], depth + 1, fallback));
                Some(Self::Combined(op, Box::new([a?, b?])))
            }
            _ => None,
        }
    }

    /// Whether the term depends on a launch argument.
    pub fn has_argument(&self) -> bool {
        matches!(self, Self::Argument(_))
            || matches!(self, Self::Combined(_, terms) if terms.iter().any(Self::has_argument))
            || matches!(self, Self::Below(bound) if bound.has_argument())
    }

    /// The term for these arguments, if it is linear in the index. It equals the term modulo the range of `usize`.
    pub fn evaluate(&self, arguments: &[u8]) -> Option<Linear> {
        let constant = |value: usize| Linear { constant: value as isize, ..Linear::default() };
        Some(match self {
            Self::Constant(value) => constant(*value),
            Self::Argument(offset) => constant(crate::Element::decode(arguments, *offset)),
            Self::Index(axis) => Linear { slopes: std::array::from_fn(|other| (other == *axis).into()), ..constant(0) },
            Self::Below(bound) => {
                let bound = bound.evaluate(arguments).filter(|bound| bound.slopes == [0; MAX_RANK])?;
                let spread = usize::try_from(bound.constant).ok()?.checked_add(bound.spread)?.saturating_sub(1);
                Linear { spread, ..constant(0) }
            }
            Self::Combined(op, terms) => {
                let (a, b) = (terms[0].evaluate(arguments)?, terms[1].evaluate(arguments)?);
                match op {
                    Binary::Add => a.plus(b, 1),
                    Binary::Sub => a.plus(b, -1),
                    _ if a.slopes == [0; MAX_RANK] && a.spread == 0 => Linear::default().plus(b, a.constant),
                    _ if b.slopes == [0; MAX_RANK] && b.spread == 0 => Linear::default().plus(a, b.constant),
                    _ => return None,
                }
            }
        })
    }
}

impl Linear {
    /// `self + other * scale`, wrapping.
    pub fn plus(self, other: Self, scale: isize) -> Self {
        let combine = |a: isize, b: isize| a.wrapping_add(b.wrapping_mul(scale));
        let least = if scale < 0 { other.constant.wrapping_add_unsigned(other.spread) } else { other.constant };
        Self {
            constant: combine(self.constant, least),
            spread: other.spread.saturating_mul(scale.unsigned_abs()).saturating_add(self.spread),
            slopes: std::array::from_fn(|i| combine(self.slopes[i], other.slopes[i])),
        }
    }
}
