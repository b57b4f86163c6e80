//! Blocks, branches, loops and closures.

use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Block, Expr, ExprClosure, Item, Label, Lifetime, Pat, Result, Stmt, UseTree};

use super::macros::is_branch;
use super::pattern::{Position, binds_mutable_reference};
use super::places::{Access, mentions, whole};
use super::{Body, Code, Exit, ExitKind, code, hidden, identity, unsupported};

impl Body {
    pub(super) fn control(&mut self, expr: &Expr) -> Result<Code> {
        let span = expr.span();
        Ok(match expr {
            Expr::Block(syn::ExprBlock { label: None, block, .. }) => self.block(block)?,
            Expr::Block(syn::ExprBlock { label: name, block, .. }) => {
                let (label, body) = self.with_exit(name.as_ref(), ExitKind::Block, |this| this.block(block))?;
                code!(span, [body], { #name #body }, { E::Labelled(#label, &#body) })
            }
            Expr::If(branch) => {
                let (test, yes) = self.guarded(&branch.cond, &branch.then_branch)?;
                let no = branch.else_branch.as_ref().map_or(Ok(Code::unit()), |(_, no)| self.expr(no))?;
                let otherwise = branch.else_branch.as_ref().map(|(token, _)| token);
                code!(span, [test, yes, no], { if #test #yes #otherwise #no }, { E::If(&#test, &#yes, &#no) })
            }
            Expr::Let(test) => {
                let (value, pattern) =
                    (self.scrutinee(&test.expr, [&*test.pat])?, self.pattern(&test.pat, Position::Test)?);
                code!(span, [pattern, value], { let #pattern = #value }, { E::Test(&#pattern, &#value) })
            }
            Expr::Match(choice) => {
                let value = self.scrutinee(&choice.expr, choice.arms.iter().map(|arm| &arm.pat))?;
                let arms =
                    choice.arms.iter().map(|arm| self.scoped(|this| this.arm(arm))).collect::<Result<Vec<_>>>()?;
                code!(span, [value, arms], { match #value { #(#arms)* } }, { E::Match(&#value, &[#(#arms),*]) })
            }
            Expr::Loop(syn::ExprLoop { label: name, body, .. }) => {
                let (label, body) = self.with_exit(name.as_ref(), ExitKind::Loop, |this| this.block(body))?;
                code!(span, [body], { #name loop #body }, { E::Loop(#label, &#body) })
            }
            Expr::While(syn::ExprWhile { label: name, cond, body, .. }) => {
                let (label, (test, body)) =
                    self.with_exit(name.as_ref(), ExitKind::Loop, |this| this.guarded(cond, body))?;
                code!(span, [test, body], { #name while #test #body }, {
                    E::Loop(#label, &E::If(&#test, &#body, &E::Break(#label, &E::Tuple(&[]))))
                })
            }
            Expr::ForLoop(syn::ExprForLoop { label: name, pat, expr, body, .. }) => {
                let items = self.expr(expr)?;
                let (label, (pattern, body)) = self.with_exit(name.as_ref(), ExitKind::Loop, |this| {
                    this.scoped(|this| Ok((this.pattern(pat, Position::Binding)?, this.block(body)?)))
                })?;
                code!(span, [pattern, items, body], { #name for #pattern in #items #body }, {
                    E::For(#label, &#pattern, &#items, &#body)
                })
            }
            Expr::Break(syn::ExprBreak { label: name, expr: value, .. }) => {
                let (label, value) = (self.loop_label(name.as_ref(), expr)?, self.exit_value(value.as_deref())?);
                code!(span, [value], { break #name #value }, { E::Break(#label, &#value) })
            }
            Expr::Continue(syn::ExprContinue { label: name, .. }) => {
                let label = self.loop_label(name.as_ref(), expr)?;
                code!(span, [], { continue #name }, { E::Continue(#label) })
            }
            Expr::Return(exit) => {
                let (label, value) = (self.function_label(), self.exit_value(exit.expr.as_deref())?);
                code!(span, [value], { return #value }, { E::Break(#label, &#value) })
            }
            Expr::Try(attempt) => {
                let (label, value) = (self.function_label(), self.expr(&attempt.expr)?);
                let (passed, failure) = (hidden("passed", span), hidden("failure", span));
                code!(span, [value], { #value? }, {
                    (match __granum::Attempt::split(#value) {
                        ::core::result::Result::Ok(#passed) => #passed,
                        ::core::result::Result::Err(#failure) => return __granum::Returns::returned(#failure),
                    })
                }, { E::Try(&#value, #label) })
            }
            Expr::Closure(closure) => self.scoped(|this| this.closure(closure))?,
            _ => return unsupported(expr, "a kernel cannot contain this kind of expression"),
        })
    }

    /// A condition, and the block in which its `let`s are in scope.
    fn guarded(&mut self, test: &Expr, block: &Block) -> Result<(Code, Code)> {
        self.scoped(|this| Ok((this.expr(test)?, this.block(block)?)))
    }

    pub(super) fn scrutinee<'a>(&mut self, value: &Expr, patterns: impl IntoIterator<Item = &'a Pat>) -> Result<Code> {
        if !patterns.into_iter().any(binds_mutable_reference) {
            return self.place(value, Access::Read);
        }
        // A temporary needs somewhere to be changed.
        let Code { host, typed, tree } = self.place(value, Access::Modify)?;
        let is_temporary = whole(value).is_none() && !matches!(value, Expr::Path(_) | Expr::Reference(_));
        Ok(Code { host, typed, tree: if is_temporary { quote!(E::Deref(&E::BorrowMut(&#tree))) } else { tree } })
    }

    fn arm(&mut self, arm: &syn::Arm) -> Result<Code> {
        refuse_cfg(&arm.attrs)?;
        let (pattern, guard) = match &arm.pat {
            Pat::Guard(guarded) => (&*guarded.pat, Some(&*guarded.guard)),
            pattern => (pattern, None),
        };
        let pattern = self.pattern(pattern, Position::Test)?;
        let guard = match guard.map(|guard| self.expr(guard)).transpose()? {
            Some(test) => code!(arm.span(), [test], { if #test }, { Some(#test) }),
            None => code!(arm.span(), [], {}, { None }),
        };
        let body = self.expr(&arm.body)?;
        Ok(code!(arm.span(), [pattern, guard, body], { #pattern #guard => #body, }, { (#pattern, #guard, #body) }))
    }

    fn with_exit<T>(
        &mut self,
        name: Option<&Label>,
        kind: ExitKind,
        body: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(u32, T)> {
        let label = self.labels;
        self.labels += 1;
        self.exits.push(Exit { label, name: name.map(|label| identity(&label.name.ident)), kind });
        let result = body(self)?;
        self.exits.pop();
        Ok((label, result))
    }

    fn loop_label(&self, name: Option<&Lifetime>, jump: &Expr) -> Result<u32> {
        let mut exits = self.exits.iter().rev().take_while(|exit| exit.kind != ExitKind::Function);
        match exits
            .find(|exit| name.map_or(exit.kind == ExitKind::Loop, |name| exit.name == Some(identity(&name.ident))))
        {
            Some(exit) => Ok(exit.label),
            None => unsupported(jump, "there is no such loop around this; to end a kernel's iteration, use `return`"),
        }
    }

    fn function_label(&self) -> u32 {
        self.exits.iter().rev().find(|exit| exit.kind == ExitKind::Function).map_or(0, |exit| exit.label)
    }

    fn exit_value(&mut self, value: Option<&Expr>) -> Result<Code> {
        value.map_or(Ok(Code::unit()), |value| self.expr(value))
    }

    fn closure(&mut self, closure: &ExprClosure) -> Result<Code> {
        if let Some(token) = closure.asyncness {
            return unsupported(token, "a kernel cannot wait; await the result on the host");
        }
        let (outer, uses) = (self.locals.len() as u32, self.uses.len());
        let params = closure.inputs.iter().map(|param| self.parameter(param)).collect::<Result<Vec<_>>>()?;
        let (label, body) = self.with_exit(None, ExitKind::Function, |this| this.expr(&closure.body))?;
        let (capture, output) = (&closure.capture, &closure.output);
        let moved = self.uses[uses..].iter().filter(|&&local| capture.is_some() && local < outer);
        Ok(code!(closure.span(), [params, body], { #capture |#(#params),*| #output #body }, {
            #capture |#(#params),*| #output { __granum::never(); #body }
        }, { E::Closure(#label, &[#(#params),*], &#body, &[#(#moved),*]) }))
    }

    /// A parameter of a function, closure or kernel.
    pub fn parameter(&mut self, parameter: &Pat) -> Result<Code> {
        let code = self.pattern(parameter, Position::Binding)?;
        if matches!(parameter, Pat::Type(typed) if mentions(&typed.ty, "View")) {
            self.declared_a_view();
        }
        Ok(code)
    }

    pub fn block(&mut self, block: &Block) -> Result<Code> {
        self.scoped(|this| {
            for statement in &block.stmts {
                match statement {
                    Stmt::Item(
                        Item::Const(syn::ItemConst { ident, .. }) | Item::Static(syn::ItemStatic { ident, .. }),
                    ) => {
                        this.items.push(ident.to_string());
                    }
                    Stmt::Item(Item::Use(import)) => imported_names(&import.tree, &mut this.items),
                    _ => {}
                }
            }
            let outer = std::mem::take(&mut this.pattern_constants);
            let around = std::mem::take(&mut this.statement);
            let mut parts =
                block.stmts.iter().map(|statement| this.statement(statement)).collect::<Result<Vec<_>>>()?;
            this.statement = around;
            parts.retain(|part| !part.host.is_empty() || !part.typed.is_empty());
            // Either half of a final `if_on_host! {…} if_on_device! {…}` gives the block its value.
            let nodes = parts.iter().filter(|part| !part.tree.is_empty()).map(|part| &part.tree);
            let differs = block.stmts.iter().any(is_branch).then(|| quote!(E::HostDiffers,));
            let tree = quote!(E::Block(&[#differs #(#nodes),*]));
            let constants = std::mem::replace(&mut this.pattern_constants, outer);
            Ok(code!(block.span(), [parts], { { #(#parts)* } }, { { #(#constants)* #(#parts)* } }, { #tree }))
        })
    }

    fn statement(&mut self, statement: &Stmt) -> Result<Code> {
        self.statement = statement.to_token_stream();
        let span = self.statement.span();
        let (value, semicolon) = match statement {
            Stmt::Item(item) => return Ok(Code { host: quote!(#item), typed: quote!(#item), ..Code::default() }),
            Stmt::Local(local) => return self.local(local),
            Stmt::Macro(syn::StmtMacro { attrs, mac, semi_token })
            | Stmt::Expr(Expr::Macro(syn::ExprMacro { attrs, mac }), semi_token)
                if is_branch(statement) =>
            {
                refuse_cfg(attrs)?;
                return self.branch(mac, semi_token.is_some());
            }
            Stmt::Macro(call) => (refuse_cfg(&call.attrs).and_then(|()| self.macro_call(&call.mac))?, call.semi_token),
            Stmt::Expr(expr, semicolon) => {
                let attributes = |input: syn::parse::ParseStream| {
                    input
                        .call(syn::Attribute::parse_outer)
                        .and_then(|attrs| Ok((attrs, input.parse::<proc_macro2::TokenStream>()?)))
                };
                refuse_cfg(&syn::parse::Parser::parse2(attributes, self.statement.clone())?.0)?;
                (self.expr(expr)?, *semicolon)
            }
        };
        Ok(match semicolon {
            Some(_) => code!(span, [value], { #value; }, { #value, E::Tuple(&[]) }),
            None => value,
        })
    }

    fn local(&mut self, local: &syn::Local) -> Result<Code> {
        refuse_cfg(&local.attrs)?;
        let (value, before) =
            local.init.as_ref().map(|init| self.let_value(&init.expr, &local.pat)).transpose()?.unzip();
        let diverge = local.init.as_ref().and_then(|init| init.diverge.as_ref());
        let otherwise = diverge.map(|(_, block)| self.expr(block)).transpose()?;
        let pattern = self.pattern(&local.pat, if otherwise.is_some() { Position::Test } else { Position::Binding })?;
        let span = local.span();
        let value = Code::optional(value, |value| quote_spanned!(span=> = #value));
        let otherwise = Code::optional(otherwise, |block| quote_spanned!(span=> else #block));
        let attrs = &local.attrs;
        let mut code = code!(span, [pattern, value, otherwise], { #(#attrs)* let #pattern #value #otherwise; }, {
            E::Let(&#pattern, #value, #otherwise)
        });
        code.host = before.into_iter().flatten().chain([code.host]).collect();
        Ok(code)
    }
}

fn refuse_cfg(attributes: &[syn::Attribute]) -> Result<()> {
    match attributes.iter().find(|attribute| attribute.path().is_ident("cfg")) {
        Some(attribute) => unsupported(attribute, "a kernel cannot contain `#[cfg]`; write `if cfg!(…) { … }`"),
        None => Ok(()),
    }
}

/// Appends the names that `tree` imports, with `*` for a glob.
fn imported_names(tree: &UseTree, names: &mut Vec<String>) {
    match tree {
        UseTree::Path(path) => imported_names(&path.tree, names),
        UseTree::Group(group) => group.items.iter().for_each(|item| imported_names(item, names)),
        UseTree::Name(syn::UseName { ident }) | UseTree::Rename(syn::UseRename { rename: ident, .. }) => {
            names.push(ident.to_string())
        }
        UseTree::Glob(_) => names.push("*".into()),
    }
}
