//! Calls, which are resolved by their spelling: a variable is a closure, a capitalised name a constructor, `Type::f`
//! an associated function, and anything else a free function.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprCall, ExprMethodCall, ExprPath, Ident, Result};

use super::captures::Use;
use super::places::Access;
use super::{Body, Code, at, code, hidden, is_capitalised, unsupported};
use crate::function::{Target, twin_name};

const PRIMITIVES: [&str; 15] =
    ["bool", "u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64", "usize", "isize", "f16", "bf16", "f32", "f64"];
/// The standard library's free functions that have twins.
const STANDARD: [&str; 5] = ["min", "max", "swap", "replace", "from_fn"];
const LAUNCHES: [&str; 4] = ["parallel_for", "parallel_reduce", "parallel_scan", "parallel_scatter"];
/// Methods that are known not to take `&mut self`, so their receiver can be a copy wherever it is from.
const BY_VALUE: [&str; 12] =
    ["abs", "min", "max", "clamp", "sqrt", "floor", "ceil", "round", "mul_add", "powi", "is_nan", "to_bits"];

/// Whether a glob import may have brought in a marked function of this name, which one of the user's could hide.
pub fn may_be_shadowed(name: &Ident) -> bool {
    let (name, math) = (name.to_string(), include_str!("math_names.txt").split_ascii_whitespace());
    STANDARD.into_iter().chain(["abort"]).chain(math).any(|known| name == known)
}

impl Body {
    fn arguments<'a>(&mut self, callee: &Ident, arguments: impl IntoIterator<Item = &'a Expr>) -> Result<Vec<Code>> {
        let takes_text = callee == "abort" || callee == "expect";
        let translate = |argument: &Expr| match self.free_root(argument) {
            Some(_) if takes_text => Ok(self.constant(argument.to_token_stream())),
            Some(_) if !matches!(argument, Expr::Unary(_)) => Ok(self.capture(argument, Use::Passed)),
            _ if matches!(argument, Expr::Closure(_)) => self.expr(argument).map(|Code { host, typed, tree }| {
                let inline = crate::function::inline();
                Code { host: quote!(#inline #host), typed, tree }
            }),
            _ => self.expr(argument),
        };
        arguments.into_iter().map(translate).collect()
    }

    /// What the typed copy appends to a call so that it compiles only where the callee may be called.
    fn target_check(&self, span: Span) -> Option<TokenStream> {
        (self.target == Target::HostDevice && !self.in_device_branch).then(|| quote_spanned!(span=> .in_host_device()))
    }

    pub(super) fn call(&mut self, call: &ExprCall) -> Result<Code> {
        let span = call.span();
        let path = match &*call.func {
            Expr::Group(group) => return self.call(&ExprCall { func: group.expr.clone(), ..call.clone() }),
            Expr::Path(path) if path.path.get_ident().is_none_or(|name| self.variable(name).is_none()) => path,
            callee => {
                let (callee, arguments) = (self.expr(callee)?, self.arguments(&format_ident!("closure"), &call.args)?);
                return Ok(
                    code!(span, [callee, arguments], { #callee(#(#arguments),*) }, { E::Invoke(&#callee, &[#(#arguments),*]) }),
                );
            }
        };
        let mut segments = path.path.segments.iter().rev().map(|segment| &segment.ident);
        let (name, owner) = (segments.next().expect("a path has a segment"), segments.next());
        if is_capitalised(name) {
            return self.tuple_constructor(path, call);
        }
        if owner.is_some_and(|owner| owner == "Default") && name == "default" {
            return Ok(self.constant(call.to_token_stream()));
        }
        let arguments = self.arguments(name, &call.args)?;
        let is_type = |owner: &Ident| is_capitalised(owner) || PRIMITIVES.iter().any(|primitive| owner == primitive);
        let is_associated = path.qself.is_some() || owner.is_some_and(is_type);
        let has_closure = call.args.iter().any(|argument| matches!(argument, Expr::Closure(_)));
        let twin = |arguments: Vec<TokenStream>| {
            if !is_associated {
                return call_free_twin(path, &arguments, has_closure);
            }
            let mut twin = path.clone();
            twin.path.segments.last_mut().expect("a path has a segment").ident = twin_name(name);
            quote_spanned!(span=> #twin(#(#arguments),*))
        };
        let (slot, check, at, text) =
            (self.slot(name.span()), self.target_check(name.span()), at(span), name.to_string());
        let entry = self.entry(quote_spanned!(name.span()=> #slot.callee()));
        let [host, typed] = [|code: &Code| code.host.clone(), |code: &Code| code.typed.clone()]
            .map(|form| twin(arguments.iter().map(form).collect()));
        let mut code = code!(span, [arguments], { #host.result() }, { #typed #check.noted(#slot) }, {
            E::Call(#entry, #text, &[#(#arguments),*], #at)
        });
        // The twins of these are found by their last name alone.
        let is_found_by_name = name == "log" || STANDARD.iter().any(|known| name == known);
        if !is_associated && !has_closure && (is_found_by_name || owner.is_none() && may_be_shadowed(name)) {
            let item = self.slot(span);
            let slots: Vec<_> = arguments.iter().map(|_| self.slot(span)).collect();
            let noted =
                slots.iter().zip(&arguments).map(|(slot, Code { typed, .. })| quote_spanned!(span=> #slot.of(#typed)));
            let (result, typed) = (hidden("result", span), twin(noted.collect()));
            code.typed = quote_spanned!(span=> (match #typed #check {
                #result => {
                    if false { #result.host_result(#item.of(#path)(#(#slots.get()),*)); }
                    #result.noted(#slot)
                }
            }));
            self.entries[entry as usize] = quote_spanned!(span=> #item.unless_shadowed(#slot.callee()));
        }
        Ok(code)
    }

    fn tuple_constructor(&mut self, path: &ExprPath, call: &ExprCall) -> Result<Code> {
        let (span, values) = (call.span(), self.exprs(&call.args)?);
        let names = (0..values.len()).map(|position| position.to_string());
        let made = hidden("made", span);
        // Only a real constructor is a pattern too.
        let fields = code!(span, [values], { #path(#(#values),*) }, {
            match #path(#(#values),*) { #made @ #path(..) => #made, #made => #made }
        }, { &[#((#names, #values)),*], None });
        Ok(self.construct(&path.path, fields))
    }

    pub(super) fn method_call(&mut self, call: &ExprMethodCall) -> Result<Code> {
        let (name, span) = (&call.method, call.method.span());
        if LAUNCHES.iter().any(|launch| name == launch) {
            let message = format!("`{name}` is a launch, and only the host can launch; use a `for` loop here");
            return unsupported(name, &message);
        }
        let is_copy = self.is_copy(&call.receiver);
        let access =
            if is_copy || BY_VALUE.iter().any(|method| name == method) { Access::Read } else { Access::Receiver };
        let (receiver, arguments) = (self.place(&call.receiver, access)?, self.arguments(name, &call.args)?);
        let (twin, generics, text, at) = (twin_name(name), &call.turbofish, name.to_string(), at(span));
        let (check, copy_check) = (self.target_check(span), is_copy.then(|| quote_spanned!(span=> .on_copy())));
        let (slot, entry) = self.typed_node("callee", span);
        Ok(code!(span, [receiver, arguments], { #receiver.#twin #generics(#(#arguments),*).result() }, {
            #receiver.#twin #generics(#(#arguments),*) #check #copy_check.noted(#slot)
        }, { E::Method(#entry, #text, &[#receiver, #(#arguments),*], #at) }))
    }
}

/// A call of the twin of the free function `path`.
///
/// A marked function comes with a struct of its own name. The inner `use` imports that struct if there is one, and
/// otherwise leaves in force the outer one, whose twin does not compile.
fn call_free_twin(path: &ExprPath, arguments: &[TokenStream], has_closure: bool) -> TokenStream {
    let mut plain = path.path.clone();
    let last = plain.segments.last_mut().expect("a path has a segment");
    let (name, generics) = (last.ident.clone(), std::mem::take(&mut last.arguments));
    let (span, private) = (name.span(), super::private());
    if plain.is_ident("log") && !has_closure {
        // An import of this name would find the `log` crate, so only the module's own items can replace the library's.
        return quote_spanned!(span=> ({ use #private::log; { use self::*; log::twin #generics } })(#(#arguments),*));
    }
    let fallback = if name == "log" {
        quote!(use #private::log as __Callee;)
    } else if STANDARD.iter().any(|known| name == known) {
        quote!(use #private::library::functions::#name as __Callee;)
    } else {
        let types: Vec<_> = (0..arguments.len()).map(|position| format_ident!("A{position}")).collect();
        let message = format!("`{name}` is a host function and cannot be called from a kernel");
        quote! {
            #[diagnostic::on_unimplemented(
                message = #message,
                label = "host-only function",
                note = "mark it `#[host_device]` or `#[device]`; to run it on the host alone, put the call in `if_on_host!`"
            )]
            #[allow(dead_code)]
            trait __Marked {}
            #[allow(dead_code)]
            struct __Callee;
            #[allow(dead_code, clippy::too_many_arguments)]
            impl __Callee {
                fn twin<R, #(#types),*>(#(_: #types),*) -> #private::Twin<R, #private::Builtin> where for<'a> &'a Self: __Marked {
                    #private::never()
                }
            }
        }
    };
    // Outside the block, temporaries live as long as the user expects. Inside, rustc can infer a closure's parameters.
    let arguments = Some(quote_spanned!(span=> (#(#arguments),*)));
    let (inside, outside) = if has_closure { (arguments, None) } else { (None, arguments) };
    quote_spanned!(span=> ({ #fallback { use #plain as __Callee; __Callee::twin #generics #inside } }) #outside)
}
