//! Names, fields, indexing, borrows and assignment.
//!
//! A view's elements cannot be borrowed, so `a[i]` becomes `*a.granum_at(i)`, where a view gives a copy and an array
//! a reference. Where the place is written it becomes `granum_at_mut` or `granum_put`, whose result stores on drop.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprIndex, ExprPath, Result, UnOp};

use super::borrows::{EarlyIndex, after_indices, named_element, store_last};
use super::captures::Use;
use super::{Body, Code, at, code, hidden, is_capitalised, unsupported};

/// What is about to be done with a place.
#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    /// It is the receiver of a method that may take `&mut self`, and no view is in sight.
    Receiver,
    Modify,
    Overwrite,
}

impl Access {
    /// The access to the whole when a part of it has this access.
    pub fn of_whole(self) -> Self {
        if self == Self::Overwrite { Self::Modify } else { self }
    }

    pub fn usage(self) -> Use {
        if matches!(self, Self::Read | Self::Receiver) { Use::Read } else { Use::Written }
    }

    pub fn method(self) -> &'static str {
        match self {
            Self::Read | Self::Receiver => "granum_at",
            Self::Modify => "granum_at_mut",
            Self::Overwrite => "granum_put",
        }
    }
}

/// Whether the identifier `word` occurs in `tokens`.
pub fn mentions(tokens: impl ToTokens, word: &str) -> bool {
    occurrences(tokens, word) > 0
}

/// How often it does.
pub fn occurrences(tokens: impl ToTokens, word: &str) -> usize {
    let count = |token| match token {
        TokenTree::Ident(ident) => usize::from(ident == word),
        TokenTree::Group(group) => occurrences(group.stream(), word),
        _ => 0,
    };
    tokens.to_token_stream().into_iter().map(count).sum()
}

/// The place that `place` is a part of.
pub fn whole(place: &Expr) -> Option<&Expr> {
    match place {
        Expr::Field(field) => Some(&field.base),
        Expr::Index(index) => Some(&index.expr),
        Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => Some(&unary.expr),
        Expr::Paren(inner) => Some(&inner.expr),
        Expr::Group(inner) => Some(&inner.expr),
        _ => None,
    }
}

pub fn is_indexed(place: &Expr) -> bool {
    std::iter::successors(Some(place), |place| whole(place)).any(|place| matches!(place, Expr::Index(_)))
}

impl Body {
    pub(super) fn place(&mut self, expr: &Expr, access: Access) -> Result<Code> {
        if self.free_root(expr).is_some() {
            return Ok(self.capture(expr, access.usage()));
        }
        let span = expr.span();
        Ok(match expr {
            Expr::Path(path) => self.path(path)?,
            Expr::Index(index) => self.index(index, access)?,
            Expr::Field(field) => {
                let (base, member) = (self.place(&field.base, access.of_whole())?, &field.member);
                let name = member.to_token_stream().to_string();
                code!(span, [base], { #base.#member }, { E::Field(&#base, #name) })
            }
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => {
                let inner = self.place(&unary.expr, access.of_whole())?;
                code!(span, [inner], { *#inner }, { E::Deref(&#inner) })
            }
            Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => {
                let inner = self.place(expr, access)?;
                code!(span, [inner], { (#inner) }, { #inner })
            }
            _ => {
                let state = (self.early_indices.take(), self.outer_elements.take());
                (self.expr(expr)?, (self.early_indices, self.outer_elements) = state).0
            }
        })
    }

    fn path(&mut self, path: &ExprPath) -> Result<Code> {
        let name = path.path.get_ident().filter(|_| path.qself.is_none());
        if let Some((name, id)) = name.and_then(|name| Some((name, self.variable(name)?.id))) {
            self.uses.push(id);
            let typed = if name == "self" { hidden("this", name.span()) } else { name.clone() };
            return Ok(Code { host: quote!(#name), typed: quote!(#typed), tree: quote!(E::Local(#id)) });
        }
        let last = &path.path.segments.last().expect("a path has a segment").ident;
        if last == "None" {
            return Ok(self.construct(&path.path, code!(path.span(), [], { #path }, { &[], None })));
        }
        if !is_capitalised(last) {
            return unsupported(
                path,
                "a kernel cannot pass a function by name; write a closure that calls it, or spell a constant in capitals",
            );
        }
        Ok(self.constant(path.to_token_stream()))
    }

    /// An expression that is evaluated once, by rustc.
    pub(super) fn constant(&mut self, tokens: TokenStream) -> Code {
        let span = tokens.span();
        let (slot, entry) = self.typed_node("constant", span);
        code!(span, [], { #tokens }, { #slot.evaluate(|| #tokens) }, { E::Constant(#entry) })
    }

    fn index(&mut self, expr: &ExprIndex, access: Access) -> Result<Code> {
        if matches!(*expr.index, Expr::Range(_)) {
            return unsupported(&expr.index, "a kernel cannot take a slice; index the elements one at a time");
        }
        let mut base = self.place(&expr.expr, access.of_whole())?;
        let (mut early, mut outer) = (self.early_indices.take(), self.outer_elements.take());
        let (span, mut index) = (expr.span(), self.expr(&expr.index)?);
        if let Some(outer) = outer.as_mut().filter(|_| is_indexed(&expr.expr) && early.is_none()) {
            base.host = named_element(&base.host, access, outer);
        }
        if let Some(early) = &mut early {
            let name = hidden(&format!("index{}", early.len()), span);
            let (value, base) = (std::mem::replace(&mut index.host, quote!(#name)), &base.host);
            early.push(EarlyIndex { value, check: quote_spanned!(span=> #base.granum_at(#name)), name });
        }
        (self.early_indices, self.outer_elements) = (early, outer);
        let at = at(span);
        let (slot, entry) = self.typed_node("callee", span);
        let mutable =
            if access == Access::Receiver { self.entry(quote_spanned!(span=> (&#slot).when_mutable())) } else { entry };
        let noting = format_ident!(
            "{}",
            if access.usage() == Use::Read { "granum_indexed" } else { "granum_indexed_mut" },
            span = span
        );
        let method = format_ident!("{}", access.method(), span = span);
        let mut code = code!(span, [base, index], { (*#base.#method(#index)) }, { (*#base.#noting(#index, #slot)) }, {
            E::Index(&#base, &#index, [#entry, #mutable], #at)
        });
        if access == Access::Receiver {
            code.host = code!(span, [base, index], { #base[#index] }, {}).host;
        }
        Ok(code)
    }

    /// Whether `place` is part of a capture or of a view, so that a method called on it gets a copy.
    pub(super) fn is_copy(&self, place: &Expr) -> bool {
        let bottom = std::iter::successors(Some(place), |place| whole(place)).last().unwrap_or(place);
        let is_view =
            |path: &ExprPath| path.path.get_ident().and_then(|name| self.variable(name)).is_some_and(|v| v.is_view);
        self.free_root(bottom).is_some() || matches!(bottom, Expr::Path(path) if is_view(path) && is_indexed(place))
    }

    pub(super) fn borrow(&mut self, expr: &syn::ExprReference) -> Result<Code> {
        let span = expr.span();
        // A captured view is a reference already, so `&mut *y` is `&mut y`.
        let target = match &*expr.expr {
            Expr::Unary(unary) if expr.mutability.is_some() && self.free_root(&expr.expr).is_some() => &unary.expr,
            other => other,
        };
        if expr.mutability.is_none() {
            let place = self.place(target, Access::Read)?;
            return Ok(code!(span, [place], { &#place }, { E::Borrow(&#place) }));
        }
        let (place, indices) = self.written_place(target, Access::Modify)?;
        let reborrow = self.free_root(target).map(|_| quote!(*));
        let mut code = code!(span, [place], { &mut #reborrow #place }, { E::BorrowMut(&#place) });
        if reborrow.is_none() && !is_indexed(target) {
            let (slot, typed) = (self.slot(span), &code.typed);
            self.entry(quote_spanned!(span=> (&#slot).lent()));
            code.typed = quote_spanned!(span=> #slot.of(#typed));
        }
        Ok(Code { host: after_indices(&indices, code.host), ..code })
    }

    pub(super) fn assign(&mut self, left: &Expr, right: &Expr) -> Result<Code> {
        let span = left.span();
        if matches!(left, Expr::Tuple(_) | Expr::Array(_) | Expr::Infer(_)) {
            let mut assignments = Vec::new();
            let pattern = destructure(left, &mut assignments)?;
            return self.expr(&syn::parse_quote_spanned!(span=> { let #pattern = #right; #(#assignments)* }));
        }
        self.refuse_captured(left)?;
        let (value, (place, indices)) = (self.expr(right)?, self.written_place(left, Access::Overwrite)?);
        let mut code = code!(span, [place, value], { { #place = #value; } }, { E::Assign(&#place, &#value) });
        if !indices.is_empty() {
            code.host = store_last(&value, &indices, &place, quote!(=), span);
        }
        Ok(code)
    }
}

/// The pattern for `(a, b) = …`, with the assignments that follow it.
fn destructure(left: &Expr, assignments: &mut Vec<TokenStream>) -> Result<TokenStream> {
    let mut parts = |parts: &syn::punctuated::Punctuated<Expr, syn::Token![,]>| {
        parts.iter().map(|part| destructure(part, assignments)).collect::<Result<Vec<_>>>()
    };
    Ok(match left {
        Expr::Tuple(tuple) => parts(&tuple.elems).map(|parts| quote!((#(#parts,)*)))?,
        Expr::Array(array) => parts(&array.elems).map(|parts| quote!([#(#parts),*]))?,
        Expr::Infer(_) | Expr::Range(_) => left.to_token_stream(),
        _ => {
            let name = hidden(&format!("granum_part{}", assignments.len()), left.span());
            assignments.push(quote!(#left = #name;));
            quote!(#name)
        }
    })
}
