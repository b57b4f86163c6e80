//! Patterns. Both copies keep the user's tokens; only the tree is built here.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::{Expr, Lit, Pat, PatIdent, RangeLimits, Result, UnOp};

use super::{Body, Code, identity, is_capitalised, unsupported};

/// Whether a capitalised name in a pattern is a new variable or a constant to compare with.
#[derive(Clone, Copy, PartialEq)]
pub enum Position {
    Binding,
    Test,
}

/// Every name in `visit`'s subject that a pattern may bind.
#[derive(Default)]
pub struct Bindings<'a>(pub Vec<&'a PatIdent>);

impl<'a> Visit<'a> for Bindings<'a> {
    fn visit_pat_ident(&mut self, name: &'a PatIdent) {
        self.0.push(name);
        syn::visit::visit_pat_ident(self, name);
    }
}

pub fn binds_mutable_reference(pattern: &Pat) -> bool {
    let mut bindings = Bindings::default();
    bindings.visit_pat(pattern);
    bindings.0.iter().any(|name| name.by_ref.is_some() && name.mutability.is_some())
}

fn last_name(path: &syn::Path) -> String {
    path.segments.last().expect("a path has a segment").ident.to_string()
}

impl Body {
    /// Translates `pattern` and brings its names into scope.
    pub(super) fn pattern(&mut self, pattern: &Pat, position: Position) -> Result<Code> {
        let first = self.scope.len();
        let tree = self.pattern_tree(pattern, position, first)?;
        Ok(Code { host: quote!(#pattern), typed: quote!(#pattern), tree })
    }

    /// `first` is where this pattern's names start in the scope; the alternatives of `a | b` share theirs.
    fn pattern_tree(&mut self, pattern: &Pat, position: Position, first: usize) -> Result<TokenStream> {
        let mut each = |parts: &mut dyn Iterator<Item = &Pat>| {
            parts.map(|part| self.pattern_tree(part, position, first)).collect::<Result<Vec<_>>>()
        };
        Ok(match pattern {
            Pat::Wild(_) => quote!(P::Wild),
            Pat::Rest(_) => quote!(P::Rest),
            Pat::Paren(syn::PatParen { pat, .. }) | Pat::Type(syn::PatType { pat, .. }) => {
                self.pattern_tree(pat, position, first)?
            }
            Pat::Reference(reference) => {
                self.pattern_tree(&reference.pat, position, first).map(|inner| quote!(P::Deref(&#inner)))?
            }
            Pat::Or(or) => each(&mut or.cases.iter()).map(|cases| quote!(P::Or(&[#(#cases),*])))?,
            Pat::Tuple(syn::PatTuple { elems, .. }) | Pat::Slice(syn::PatSlice { elems, .. }) => {
                each(&mut elems.iter()).map(|parts| quote!(P::Parts(&[#(#parts),*])))?
            }
            Pat::TupleStruct(variant) => {
                let (name, parts) = (last_name(&variant.path), each(&mut variant.elems.iter())?);
                quote!(P::Positional(#name, &[#(#parts),*]))
            }
            Pat::Struct(variant) => {
                let (name, parts) =
                    (last_name(&variant.path), each(&mut variant.fields.iter().map(|field| &*field.pat))?);
                let fields = variant.fields.iter().map(|field| field.member.to_token_stream().to_string());
                quote!(P::Named(#name, &[#((#fields, #parts)),*]))
            }
            Pat::Path(path) => self.named_pattern(&last_name(&path.path), path),
            Pat::Ident(PatIdent { ident, by_ref: None, mutability: None, subpat: None, .. })
                if position == Position::Test && is_capitalised(ident) =>
            {
                self.named_pattern(&ident.to_string(), ident)
            }
            Pat::Ident(name) => self.binding(name, position, first)?,
            Pat::Lit(literal) => self.bound(&Expr::Lit(literal.clone())).map(|entry| quote!(P::Constant(#entry)))?,
            Pat::Range(range) => {
                let [start, end] = [&range.start, &range.end].map(|bound| match bound {
                    Some(bound) => self.bound(bound).map(|entry| quote!(Some(#entry))),
                    None => Ok(quote!(None)),
                });
                let (start, end, inclusive) = (start?, end?, matches!(range.limits, RangeLimits::Closed(_)));
                quote!(P::Range(#start, #end, #inclusive))
            }
            _ => return unsupported(pattern, "a kernel cannot contain this kind of pattern"),
        })
    }

    fn binding(&mut self, name: &PatIdent, position: Position, first: usize) -> Result<TokenStream> {
        let (text, ident) = (identity(&name.ident), &name.ident);
        if position == Position::Test {
            // This does not compile if the name is a constant's, which the tree would take for a new variable.
            self.pattern_constants.push(quote_spanned!(ident.span()=> { let #ident @ () = (); }));
        }
        let shared = self.scope[first..].iter().find(|variable| variable.name == text).map(|variable| variable.id);
        let local = shared.unwrap_or_else(|| self.declare(&name.ident));
        let mode = match (name.by_ref, name.mutability) {
            (Some(_), _) => quote!(Reference),
            (None, Some(_)) => quote!(Mutable),
            (None, None) => quote!(Value),
        };
        let inner =
            name.subpat.as_ref().map_or(Ok(quote!(P::Wild)), |(_, inner)| self.pattern_tree(inner, position, first))?;
        Ok(quote!(P::Bind(#local, B::#mode, &#inner)))
    }

    /// A name in capitals is evaluated as a constant. Any other is a variant, which needs no type to be found.
    fn named_pattern(&mut self, name: &str, path: impl ToTokens) -> TokenStream {
        if name.contains(char::is_lowercase) {
            return quote!(P::Positional(#name, &[]));
        }
        let entry = self.pattern_constant(path);
        quote!(P::Constant(#entry))
    }

    fn pattern_constant(&mut self, value: impl ToTokens) -> u32 {
        let (slot, entry) = self.typed_node("constant", value.span());
        self.pattern_constants.push(quote_spanned!(value.span()=> #slot.evaluate(|| #value);));
        entry
    }

    /// The entry for a literal or a constant that is a pattern or the end of a range.
    fn bound(&mut self, bound: &Expr) -> Result<u32> {
        let (sign, magnitude) = match bound {
            Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => (-1, &*unary.expr),
            other => (1, other),
        };
        let entry = match magnitude {
            Expr::Lit(literal) => match &literal.lit {
                Lit::Int(number) => {
                    number.base10_parse::<i128>().map(|number| number * sign).map(|n| quote!(Integer(#n)))?
                }
                Lit::Byte(byte) => quote!(Integer(#byte as i128)),
                Lit::Bool(flag) => quote!(Integer(#flag as i128)),
                Lit::Float(number) => {
                    let single = number.base10_parse::<f32>()? * sign as f32;
                    let double = number.base10_parse::<f64>()? * sign as f64;
                    let (single, double) = (single.to_bits(), double.to_bits());
                    quote!(Float(f32::from_bits(#single), f64::from_bits(#double)))
                }
                _ => return unsupported(bound, "a kernel cannot match on text or characters; use numbers or an enum"),
            },
            _ => return Ok(self.pattern_constant(bound)),
        };
        Ok(self.entry(quote!(__granum::Entry::#entry)))
    }
}
