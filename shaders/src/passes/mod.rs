//! Lowers IR to what a target has. Each pass reads one program and writes another.
//!
//! For WGSL the order is `buffers`, `atomics`, `operation_table`, `floats`, `division`, `intrinsics`, `narrow`,
//! `pairs`, `nesting`, and for kernels with barriers `cooperation::browser`.

pub mod atomics;
mod buffers;
mod contraction;
pub mod cooperation;
mod dead_code;
mod division;
mod floats;
mod intrinsics;
mod narrow;
mod nesting;
mod operation_table;
mod pairs;
mod rewrite;

pub use buffers::{Binding, Bindings};
pub(crate) use contraction::forbid_contraction;
pub use intrinsics::Intrinsics;

use crate::Error;
use crate::ir::{Op, Program};
use crate::schedule::Shader;

/// What a WebGPU device has beyond the baseline.
#[derive(Clone, Copy, Debug, Default)]
pub struct Capabilities {
    /// 64-bit integers.
    pub has_i64: bool,
    /// 64-bit floats, which are used only together with 64-bit integers.
    pub has_f64: bool,
    /// Every atomic operation on 64-bit integers.
    pub has_atomic_i64: bool,
    /// Atomic addition of `f32`s in buffers.
    pub has_atomic_f32: bool,
    /// `fma` rounds once.
    pub has_fused_multiply_add: bool,
    /// All float arithmetic is done in software, so that it has the bits that IEEE 754 prescribes.
    pub is_exact: bool,
}

/// Folds what the tracer could not yet know, and removes what nothing uses.
pub fn clean(program: Program) -> Program {
    rewrite::map(&dead_code::remove(program), |ty| ty, |_, _, _| None)
}

/// Lowers `shader` to the scalars, operations and buffers of WGSL.
pub fn lower_for_wgsl(
    shader: &Shader,
    bindings: &Bindings,
    target: Capabilities,
    table: Intrinsics,
) -> Result<(Program, Vec<Binding>), Error> {
    let (mut program, mut buffers) = buffers::lower(shader, bindings);
    if let Some(lower) = shader.atomics {
        program = lower(&program, atomics::Target::Wgsl(target, &mut buffers))?;
    }
    let mut program = lower_arithmetic(program, target, table)?;
    if let Some(lower) = shader.votes {
        program = lower(program, &buffers);
    }
    Ok((program, buffers))
}

/// The passes for WGSL that come after the one for buffers.
pub(crate) fn lower_arithmetic(program: Program, target: Capabilities, table: Intrinsics) -> Result<Program, Error> {
    let program = operation_table::lower(program, target);
    let program = division::lower(&floats::lower(&program, target), target);
    let program = narrow::lower(&intrinsics::resolve(&program, table, false)?);
    Ok(nesting::simplify(clean(pairs::lower(&program, target))))
}

/// Lowers `shader` for CUDA, which has every scalar type and operation, and a library. The arguments become words.
pub fn lower_for_cuda(shader: &Shader, table: Intrinsics) -> Result<Program, Error> {
    let mut program = rewrite::map(
        &shader.program,
        |ty| ty,
        |b, instruction, args| (instruction.op == Op::Argument).then(|| buffers::argument(b, instruction.ty, args[0])),
    );
    if let Some(lower) = shader.atomics {
        program = lower(&program, atomics::Target::Cuda)?;
    }
    intrinsics::resolve(&program, table, true)
}
