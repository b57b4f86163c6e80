//! Writes CUDA C++ that needs no header.
//!
//! The kernel's parameters are the launch's arguments, a pointer for each slot that it uses, in order, and last a
//! pointer to host memory if it [mirrors its result](mirrors_result). The text has no undefined behaviour of its own:
//! `arithmetic` spells out what C++ leaves open, and `prelude.cuh` has the types through which memory is reached.

mod arithmetic;
mod instruction;
mod statement;

use std::collections::BTreeSet;
use std::fmt::Write;

use crate::Error;
use crate::arguments::TILES;
use crate::ir::{Address, Op, Program, Scalar, Space, Value, Var};
use crate::passes::{self, Intrinsics};
use crate::schedule::Shader;

/// Invocations in a warp.
pub const WARP: u32 = 32;
/// The largest result that a kernel also writes to host memory.
pub const MIRROR_BYTES: usize = 256;
/// The most bytes of parameters that every driver and GPU take.
const PARAMETER_BYTES: usize = 4096;

/// What a kernel's signature depends on, besides its shader.
#[derive(Clone, Copy)]
pub struct Signature<'a> {
    /// The launch's label, from which the kernel gets the name that profilers show.
    pub label: &'a str,
    /// Bytes in the launch's arguments.
    pub argument_bytes: usize,
    /// No memory that one view writes is reached through another.
    pub is_disjoint: bool,
}

/// A shader as CUDA C++.
pub struct Source {
    /// The translation unit.
    pub text: String,
    /// The name of its kernel.
    pub entry: String,
    /// Whether the first parameter is a pointer to the arguments, which are too large to be passed themselves.
    pub has_indirect_arguments: bool,
}

/// Whether `shader` writes a reduction's result to host memory too, which spares the host a copy.
pub fn mirrors_result(shader: &Shader) -> bool {
    let result = &shader.slots[TILES as usize];
    shader.gives_result && result.is_written && result.element_size <= MIRROR_BYTES
}

/// Translates `shader`.
pub fn compile(shader: &Shader, signature: Signature, table: Intrinsics) -> Result<Source, Error> {
    let program = passes::lower_for_cuda(shader, table)?;
    let mut writer = Writer::new(shader, &program);
    writer.block(&program.body);

    let pointers = writer.pointers(signature.is_disjoint);
    let has_indirect_arguments = signature.argument_bytes + 8 * pointers.len() > PARAMETER_BYTES;
    let arguments = if has_indirect_arguments { "Arguments& arguments" } else { "IN_PLACE Arguments arguments" };
    let entry = format!("granum_{}", identifier(signature.label));
    let mut text = include_str!("prelude.cuh").to_owned();
    let _ = writeln!(text, "\nstruct alignas(8) Arguments {{ u32 words[{}]; }};", signature.argument_bytes / 4);
    text.extend(writer.routines.iter().map(|declaration| format!("{declaration}\n")));
    text.extend(writer.variables.iter().filter_map(|&var| writer.table(var)));
    let _ = write!(text, "\nextern \"C\" __global__ void __launch_bounds__({}) {entry}(", shader.threads);
    let _ = write!(text, "\n    const {arguments}");
    text.extend(pointers.iter().map(|pointer| format!(",\n    {pointer}")));
    text += "\n) {\n";
    text.extend(writer.variables.iter().filter_map(|&var| writer.declaration(var)));
    Ok(Source { text: text + &writer.body + "}\n", entry, has_indirect_arguments })
}

/// The state of one translation.
struct Writer<'a> {
    shader: &'a Shader,
    program: &'a Program,
    /// The slots that atomic instructions use.
    atomic_slots: BTreeSet<u32>,
    body: String,
    depth: usize,
    /// The variables that the body has used.
    variables: BTreeSet<Var>,
    /// The declarations of the routines that it has called.
    routines: BTreeSet<String>,
}

impl<'a> Writer<'a> {
    fn new(shader: &'a Shader, program: &'a Program) -> Self {
        let slot = |op| if let Op::Atomic(_, Address::View(slot)) = op { Some(slot) } else { None };
        Self {
            shader,
            program,
            atomic_slots: program.instructions().iter().filter_map(|instruction| slot(instruction.op)).collect(),
            body: String::new(),
            depth: 0,
            variables: BTreeSet::new(),
            routines: BTreeSet::new(),
        }
    }

    fn pointers(&self, is_disjoint: bool) -> Vec<String> {
        let used = self.shader.slots.iter().enumerate().filter(|(_, slot)| slot.is_used);
        used.map(|(position, slot)| {
            // `__restrict__` would let the compiler keep, across a barrier, what another thread then changes.
            let is_shared = slot.is_written && self.shader.votes.is_some();
            let restrict = if is_disjoint && !is_shared { " __restrict__" } else { "" };
            format!("{}u8*{restrict} view{position}", if slot.is_written { "" } else { "const " })
        })
        .chain(mirrors_result(self.shader).then(|| "u8* mirror".to_owned()))
        .collect()
    }

    /// The text of a constant, or the name of any other value.
    fn operand(&self, value: Value) -> String {
        match self.program.constant(value) {
            Some(bits) => arithmetic::literal(self.program[value].ty, bits),
            None => match self.program.name(value) {
                Some(name) => format!("v{}_{}", value.0, identifier(name)),
                None => format!("v{}", value.0),
            },
        }
    }

    fn variable(&self, var: Var) -> String {
        format!("var{}_{}", var.0, identifier(self.program[var].name))
    }

    /// The definition of `var` if it is a table, which holds bits since C++ cannot spell a NaN.
    fn table(&self, var: Var) -> Option<String> {
        let Space::Table(items) = &self.program[var].space else { return None };
        let (bits, name) = (type_name(self.program[var].ty.unsigned()), self.variable(var));
        let items: Vec<_> = items.iter().map(|item| format!("{item:#x}")).collect();
        Some(format!("static __device__ const {bits} {name}[] = {{{}}};\n", items.join(", ")))
    }

    /// The declaration of `var` unless it is a table. The IR may copy a local before setting it, so each starts at zero.
    fn declaration(&self, var: Var) -> Option<String> {
        let (variable, name) = (&self.program[var], self.variable(var));
        let (ty, len) = (type_name(variable.ty), variable.len.max(1));
        match variable.space {
            Space::Local if len == 1 => Some(format!("    {ty} {name} = {{}};\n")),
            Space::Local => Some(format!("    {ty} {name}[{len}] = {{}};\n")),
            Space::Workgroup | Space::Atomic => Some(format!("    __shared__ {ty} {name}[{len}];\n")),
            Space::Table(_) => None,
        }
    }
}

/// The start of `name`, with only what C++ allows in an identifier.
fn identifier(name: &str) -> String {
    name.chars().take(48).map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect()
}

/// The prelude's name for `ty`.
fn type_name(ty: Scalar) -> &'static str {
    match ty {
        Scalar::Bool => "bool",
        Scalar::U8 => "u8",
        Scalar::I8 => "i8",
        Scalar::U16 => "u16",
        Scalar::I16 => "i16",
        Scalar::U32 => "u32",
        Scalar::I32 => "i32",
        Scalar::U64 => "u64",
        Scalar::I64 => "i64",
        Scalar::F32 => "f32",
        Scalar::F64 => "f64",
        Scalar::Quad => "Quad",
    }
}
