//! `#[host_device]` and `#[device]` on functions, `impl` blocks and traits.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{
    Attribute, Block, Error, ImplItem, Item, ItemFn, ItemImpl, ItemTrait, Result, Signature, TraitItem, Visibility,
};

use crate::body::{may_be_shadowed, mentions, private};
use crate::function::{Marked, Target, as_twin, forwarding, refuse_recursion, twin_attributes, twin_name};

/// The traits of `std::ops` that have an operator.
const OPERATORS: [&str; 14] =
    ["Add", "Sub", "Mul", "Div", "Rem", "BitAnd", "BitOr", "BitXor", "Shl", "Shr", "Neg", "Not", "Index", "IndexMut"];

pub fn expand(target: Target, item: Item) -> Result<TokenStream> {
    match item {
        Item::Fn(f) if mentions(&f, "Self") || f.sig.receiver().is_some() => {
            method(target, &f.attrs, &f.vis, &f.sig, &f.block)
        }
        Item::Fn(function) => free_function(target, &function),
        Item::Impl(block) if block.trait_.is_none() => inherent_impl(target, block),
        Item::Impl(block) if target == Target::HostDevice => trait_impl(block),
        Item::Trait(definition) if target == Target::HostDevice => trait_definition(definition),
        Item::Impl(_) | Item::Trait(_) => {
            Err(Error::new_spanned(item, "a trait and its impls take `#[host_device]`, not `#[device]`"))
        }
        _ => Err(Error::new_spanned(
            item,
            "only a function, an `impl` block or a trait can be marked; for a type, derive `Element`",
        )),
    }
}

/// The stand-in that the host finds under a `#[device]` function's name, and that it cannot call.
fn uncallable(
    attributes: &[Attribute],
    visibility: &Visibility,
    signature: &Signature,
    marker: TokenStream,
) -> TokenStream {
    let (private, mut signature) = (private(), signature.clone());
    let bound = if may_be_shadowed(&signature.ident) {
        // A kernel mentions the stand-in too, to see what the name means, and asks it for a result that only it can.
        signature.generics.params.push(syn::parse_quote!(__Result));
        signature.output = syn::parse_quote!(-> __Result);
        syn::parse_quote!(for<'any> &'any #marker: #private::CalledFromKernel<__Result>)
    } else {
        syn::parse_quote!(for<'any> &'any #marker: #private::CalledFromKernel)
    };
    signature.generics.make_where_clause().predicates.push(bound);
    quote!(#(#attributes)* #[allow(unused)] #visibility #signature { #private::never() })
}

fn free_function(target: Target, ItemFn { attrs, vis, sig, block, .. }: &ItemFn) -> Result<TokenStream> {
    refuse_recursion(sig, block)?;
    let (name, marked) = (&sig.ident, Marked::new(target, attrs, sig, block)?);
    let (host, extra, hide) = (&marked.host, &marked.attributes, twin_attributes(attrs));
    let (function, members) = if target == Target::HostDevice {
        let twin = marked.twin(sig, format_ident!("twin"), quote!(#name), quote!(Anywhere));
        (quote!(#(#attrs)* #(#extra)* #vis #sig #host), quote!(#hide #vis #twin))
    } else {
        let body = Signature { ident: format_ident!("body"), ..sig.clone() };
        let twin = marked.twin(sig, format_ident!("twin"), quote!(Self::body), quote!(DeviceOnly<Self>));
        (uncallable(attrs, vis, sig, quote!(#name)), quote!(#(#attrs)* #(#extra)* #body #host #hide #vis #twin))
    };
    Ok(with_namesake(attrs, vis, name, function, members))
}

/// `function`, and the struct of the same name through which kernels find its twin among `members`.
pub fn with_namesake(
    attributes: &[Attribute],
    vis: &Visibility,
    name: &syn::Ident,
    function: TokenStream,
    members: TokenStream,
) -> TokenStream {
    let conditions: Vec<_> = attributes.iter().filter(|attribute| attribute.path().is_ident("cfg")).collect();
    quote! {
        #function
        #(#conditions)*
        #[doc(hidden)]
        #[allow(non_camel_case_types, dead_code)]
        #vis struct #name {}
        #(#conditions)*
        impl #name { #members }
    }
}

fn method(
    target: Target,
    attrs: &[Attribute],
    vis: &Visibility,
    sig: &Signature,
    block: &Block,
) -> Result<TokenStream> {
    let (name, marked) = (&sig.ident, Marked::new(target, attrs, sig, block)?);
    let (host, extra, hide) = (&marked.host, &marked.attributes, twin_attributes(attrs));
    if target == Target::HostDevice {
        let twin = marked.twin(sig, twin_name(name), quote!(Self::#name), quote!(Anywhere));
        return Ok(quote!(#(#attrs)* #(#extra)* #vis #sig #host #hide #vis #twin));
    }
    let ident = format_ident!("{name}_on_device");
    let twin = marked.twin(sig, twin_name(name), quote!(Self::#ident), quote!(DeviceOnly<Self>));
    let (stand_in, body) = (uncallable(attrs, vis, sig, quote!(Self)), Signature { ident, ..sig.clone() });
    Ok(quote!(#stand_in #(#attrs)* #(#extra)* #body #host #hide #vis #twin))
}

/// Removes a method's own mark, and gives its target: that of the `block` if it has no mark, and none for `#[host]`.
fn take_mark(attributes: &mut Vec<Attribute>, block: Target) -> Option<Target> {
    let mut target = Some(block);
    attributes.retain(|attribute| {
        target = match attribute.path().segments.last().map(|last| last.ident.to_string()).as_deref() {
            Some("host") => None,
            Some("device") => Some(Target::Device),
            Some("host_device") => Some(Target::HostDevice),
            _ => return true,
        };
        false
    });
    target
}

fn inherent_impl(target: Target, mut block: ItemImpl) -> Result<TokenStream> {
    for item in &mut block.items {
        if let ImplItem::Fn(f) = item
            && let Some(target) = take_mark(&mut f.attrs, target)
        {
            *item = ImplItem::Verbatim(method(target, &f.attrs, &f.vis, &f.sig, &f.block)?);
        }
    }
    Ok(quote!(#block))
}

/// The method that makes an unmarked impl of a marked trait fail to compile, even if it overrides only defaults.
fn required_mark() -> TokenStream {
    quote!(#[doc(hidden)] fn mark_this_impl_host_device() where Self: Sized)
}

fn sized(signature: &Signature) -> Signature {
    let mut signature = signature.clone();
    signature.generics.make_where_clause().predicates.push(syn::parse_quote!(Self: Sized));
    signature
}

fn trait_definition(mut definition: ItemTrait) -> Result<TokenStream> {
    let (private, name, (_, generics, _)) = (private(), &definition.ident, definition.generics.split_for_impl());
    let (path, mark) = (quote!(#name #generics), required_mark());
    let mut twins = quote!(#mark;);
    for item in &mut definition.items {
        let TraitItem::Fn(f) = item else { continue };
        if take_mark(&mut f.attrs, Target::HostDevice).is_none() {
            continue;
        }
        let (name, signature, hide) = (&f.sig.ident, sized(&f.sig), twin_attributes(&f.attrs));
        if let Some(block) = &mut f.default {
            let marked = Marked::new(Target::HostDevice, &f.attrs, &f.sig, block)?;
            let twin = marked.twin(&signature, twin_name(name), quote!(<Self as #path>::#name), quote!(Anywhere));
            twins.extend(quote!(#hide #twin));
            *block = marked.host;
            f.attrs.extend(marked.attributes);
            f.sig = signature;
        } else {
            let twin = as_twin(
                forwarding(&signature, quote!()).0,
                twin_name(name),
                quote!(impl #private::Callee),
                quote!(Anywhere),
            );
            twins.extend(quote!(#[doc(hidden)] #[allow(non_snake_case, clippy::all)] #twin;));
        }
    }
    definition.items.push(TraitItem::Verbatim(twins));
    Ok(quote!(#definition))
}

fn trait_impl(mut block: ItemImpl) -> Result<TokenStream> {
    let private = private();
    let path = block.trait_.as_ref().expect("the impl is of a trait").0.clone();
    let last = path.segments.last().expect("a path has a segment");
    let name = last.ident.to_string();
    let argument = match &last.arguments {
        syn::PathArguments::AngleBracketed(list) => list.args.first().map(|argument| quote!(#argument)),
        _ => None,
    };
    let operator = match name.as_str() {
        "Default" | "Clone" | "Copy" | "Eq" => return Ok(quote!(#block)),
        "PartialEq" => Some("Eq"),
        "PartialOrd" => Some("Lt"),
        "Ord" => Some("Cmp"),
        name => OPERATORS.contains(&name.trim_end_matches("Assign")).then_some(name),
    };
    let (attributes, ty, (generics, _, bounds)) = (&block.attrs, &block.self_ty, block.generics.split_for_impl());
    let conditions: Vec<_> = attributes.iter().filter(|attribute| attribute.path().is_ident("cfg")).collect();
    let output_owner = if name == "IndexMut" { syn::parse_quote!(::core::ops::Index<#argument>) } else { path.clone() };
    let (mut twins, mut beside) = (TokenStream::new(), TokenStream::new());
    for item in &mut block.items {
        let ImplItem::Fn(f) = item else { continue };
        if take_mark(&mut f.attrs, Target::HostDevice).is_none() {
            continue;
        }
        let (method, hide) = (&f.sig.ident, twin_attributes(&f.attrs));
        if matches!(operator, Some("Eq" | "Lt" | "Cmp"))
            && !["eq", "partial_cmp", "cmp"].iter().any(|own| method == own)
        {
            return Err(Error::new_spanned(
                method,
                "kernels compare through `eq`, `partial_cmp` and `cmp` alone; remove this method",
            ));
        }
        let marked = Marked::new(Target::HostDevice, &f.attrs, &f.sig, &f.block)?;
        let twin = marked.twin(&f.sig, twin_name(method), quote!(<Self as #path>::#method), quote!(Anywhere));
        if let Some(operator) = operator {
            let right =
                if matches!(operator, "Neg" | "Not") { quote!(()) } else { argument.clone().unwrap_or(quote!(Self)) };
            let (operator, describe) =
                (format_ident!("{operator}"), spell_out_output(marked.describe.clone(), &output_owner));
            beside = quote! {
                #[allow(warnings, clippy::all, clippy::pedantic)]
                impl #generics #private::operators::Overload<{ #private::syntax::Operator::#operator as u8 }, #right> for #ty #bounds {
                    const SOURCE: ::core::option::Option<#private::FunctionSource> = ::core::option::Option::Some(#describe);
                }
            };
        } else if name == "From" {
            beside = quote!(impl #generics #private::library::FromTwins<#argument> for #ty #bounds { #hide #twin });
        } else {
            twins.extend(quote!(#hide #twin));
        }
        f.block = marked.host;
        f.attrs.extend(marked.attributes);
    }
    let beside = (!beside.is_empty()).then(|| quote!(#(#conditions)* #beside));
    if beside.is_none() {
        let mark = required_mark();
        block.items.push(ImplItem::Verbatim(quote!(#mark {} #twins)));
    }
    Ok(quote!(#block #beside))
}

/// Replaces `Self::Output`, which means nothing outside the operator's own impl.
fn spell_out_output(tokens: TokenStream, operator: &syn::Path) -> TokenStream {
    use proc_macro2::{Group, TokenTree};
    let tokens: Vec<_> = tokens.into_iter().collect();
    let spell = |(position, token): (usize, &TokenTree)| match token {
        TokenTree::Group(group) => {
            let mut inner = Group::new(group.delimiter(), spell_out_output(group.stream(), operator));
            inner.set_span(group.span());
            quote!(#inner)
        }
        TokenTree::Ident(name)
            if name == "Self"
                && matches!(tokens.get(position + 3), Some(TokenTree::Ident(next)) if next == "Output") =>
        {
            quote!(<Self as #operator>)
        }
        other => quote!(#other),
    };
    tokens.iter().enumerate().map(spell).collect()
}
