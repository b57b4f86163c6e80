//! The macros that a kernel may use.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::ParseStream;
use syn::spanned::Spanned;
use syn::{Block, Expr, Macro, Pat, Result, Stmt, Token, parse_quote_spanned};

use super::messages::Message;
use super::{Body, Code, at, code, hidden, unsupported};

fn name(call: &Macro) -> String {
    call.path.segments.last().expect("a path has a segment").ident.to_string()
}

/// Whether `statement` is `if_on_host!` or `if_on_device!`.
pub fn is_branch(statement: &Stmt) -> bool {
    let (Stmt::Macro(syn::StmtMacro { mac, .. }) | Stmt::Expr(Expr::Macro(syn::ExprMacro { mac, .. }), _)) = statement
    else {
        return false;
    };
    matches!(name(mac).as_str(), "if_on_host" | "if_on_device")
}

/// Parses the expressions that start an assertion, and keeps the rest, which is its message.
fn operands<const N: usize>(input: ParseStream) -> Result<([Expr; N], TokenStream)> {
    let mut operands = Vec::new();
    for _ in 0..N {
        operands.push(input.parse()?);
        input.parse::<Option<Token![,]>>()?;
    }
    Ok((operands.try_into().unwrap_or_else(|_| unreachable!()), input.parse()?))
}

impl Body {
    pub(super) fn macro_call(&mut self, call: &Macro) -> Result<Code> {
        let (name, span, tokens) = (name(call), call.path.span(), &call.tokens);
        let message = match name.as_str() {
            "panic" if tokens.is_empty() => Message::text("explicit panic"),
            "panic" => call.parse_body()?,
            "unreachable" => call.parse_body::<Message>()?.after("internal error: entered unreachable code"),
            "todo" => call.parse_body::<Message>()?.after("not yet implemented"),
            "unimplemented" => call.parse_body::<Message>()?.after("not implemented"),
            "print" | "println" | "eprint" | "eprintln" => {
                let message = call.parse_body::<Message>()?.followed_by(if name.ends_with("ln") { "\n" } else { "" });
                let (text, entry) = self.message(message, span)?;
                let (to_error, print) = (name.starts_with('e'), syn::Ident::new(name.trim_end_matches("ln"), span));
                return Ok(code!(span, [text], { ::std::#print!("{}", ::core::format_args!(#text)) }, { { #text } }, {
                    E::Print(#entry, &[#text], #to_error)
                }));
            }
            "cfg" | "line" | "column" => return Ok(self.constant(call.to_token_stream())),
            "if_on_host" | "if_on_device" => return self.expr(&parse_quote_spanned!(span=> { #call })),
            _ => return self.expr(&desugar(call, &name)?),
        };
        let ((text, entry), at) = (self.message(message, span)?, at(span));
        Ok(code!(span, [text], { ::core::panic!(#text) }, { (match { #text } { () => __granum::never() }) }, {
            E::Panic(#entry, &[#text], #at)
        }))
    }

    /// `if_on_host!` or `if_on_device!`: each form of the code has one of them and nothing for the other.
    pub(super) fn branch(&mut self, call: &Macro, has_semicolon: bool) -> Result<Code> {
        let span = call.span();
        let block = Block { brace_token: syn::token::Brace(span), stmts: call.parse_body_with(Block::parse_within)? };
        self.host_differs = true;
        let semicolon = has_semicolon.then(|| quote!(;));
        if name(call) == "if_on_host" {
            let block = self.host_only(block);
            return Ok(Code { host: quote_spanned!(span=> #block #semicolon), ..Code::default() });
        }
        let outer = std::mem::replace(&mut self.in_device_branch, true);
        let Code { typed, tree, .. } = self.block(&block)?;
        self.in_device_branch = outer;
        let unit = has_semicolon.then(|| quote!(, E::Tuple(&[])));
        Ok(Code { host: TokenStream::new(), typed: quote!(#typed #semicolon), tree: quote!(#tree #unit) })
    }
}

/// The plain Rust that a macro stands for.
fn desugar(call: &Macro, name: &str) -> Result<Expr> {
    let (span, tokens) = (call.path.span(), &call.tokens);
    Ok(match name {
        "assert" => match call.parse_body_with(operands)? {
            ([test], message) if message.is_empty() => {
                let text = format!("assertion failed: {}", source_text(tokens)).replace('{', "{{").replace('}', "}}");
                parse_quote_spanned!(span=> if !(#test) { panic!(#text) })
            }
            ([test], message) => parse_quote_spanned!(span=> if !(#test) { panic!(#message) }),
        },
        "assert_eq" | "assert_ne" => {
            let ([a, b], message) = call.parse_body_with(operands)?;
            let (op, symbol) = if name == "assert_eq" { (quote!(==), "==") } else { (quote!(!=), "!=") };
            let (left, right) = (hidden("granum_left", span), hidden("granum_right", span));
            let message = syn::parse2::<Message>(message)?
                .after(&format!("assertion `left {symbol} right` failed"))
                .followed_by("\n  left: {granum_left:?}\n right: {granum_right:?}")
                .with_named(&left)
                .with_named(&right);
            parse_quote_spanned!(span=> match (#a, #b) { (#left, #right) => if !(#left #op #right) { panic!(#message) } })
        }
        "debug_assert" | "debug_assert_eq" | "debug_assert_ne" => {
            let assertion = syn::Ident::new(&name["debug_".len()..], span);
            parse_quote_spanned!(span=> if cfg!(debug_assertions) { #assertion!(#tokens); })
        }
        "matches" => {
            let (value, pattern, guard) = call.parse_body_with(|input: ParseStream| {
                let (value, _): (Expr, Token![,]) = (input.parse()?, input.parse()?);
                let pattern = Pat::parse_multi_with_leading_vert(input)?;
                let guard = input.parse::<Option<Token![if]>>()?.map(|_| input.parse::<Expr>()).transpose()?;
                input.parse::<Option<Token![,]>>()?;
                Ok((value, pattern, guard.into_iter()))
            })?;
            syn::parse_quote!((match #value { #pattern #(if #guard)* => true, _ => false }))
        }
        "kernel" => return unsupported(call, "only the host can make a kernel; write a plain closure here"),
        "vec" | "format" => {
            return unsupported(call, "a kernel cannot allocate; use an array of fixed length, or a `View`");
        }
        _ => {
            let message = format!(
                "a kernel cannot use the macro `{name}!`; move its code into a `#[host_device]` function\n\
                 kernels have `assert!` and its kin, `panic!`, `unreachable!`, `todo!`, `println!`, `matches!`, `cfg!`, \
                 `if_on_host!` and `if_on_device!`"
            );
            return unsupported(&call.path, &message);
        }
    })
}

/// The one expression in `tokens`, on one line. Only tokens that were never taken apart keep their spacing.
fn source_text(tokens: &TokenStream) -> String {
    tokens.to_string().trim_end_matches(',').lines().map(str::trim).collect::<Vec<_>>().join(" ")
}
