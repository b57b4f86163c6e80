//! `#[derive(Element)]`

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Error, Fields, GenericParam, Ident, Result, Type, TypeParamBound};

use crate::body::private;

/// The operators that generic code can find at trace time, with the right operands to look for.
const OPERATORS: [(&str, &str); 3] = [
    ("Add Sub Mul Div Rem BitAnd BitOr BitXor AddAssign SubAssign MulAssign DivAssign Eq Lt Cmp", "Self"),
    ("Mul Div MulAssign DivAssign", "f32 f64"),
    ("Neg Not", "()"),
];

/// Traits that every number has.
const COMMON_BOUNDS: [&str; 9] =
    ["Clone", "Copy", "Debug", "Default", "Element", "PartialEq", "PartialOrd", "Send", "Sync"];

/// A struct, or one variant of an enum.
struct Variant<'a> {
    name: &'a Ident,
    path: TokenStream,
    members: Vec<syn::Member>,
    types: Vec<&'a Type>,
    /// A distinct variable for each field.
    variables: Vec<Ident>,
}

impl<'a> Variant<'a> {
    fn new(position: usize, name: &'a Ident, path: TokenStream, fields: &'a Fields) -> Self {
        let variables = (0..fields.len()).map(|field| format_ident!("field_{position}_{field}")).collect();
        Self {
            name,
            path,
            members: fields.members().collect(),
            types: fields.iter().map(|field| &field.ty).collect(),
            variables,
        }
    }

    /// The variant with its variables, as a pattern or an expression.
    fn with_variables(&self) -> TokenStream {
        let Self { path, members, variables, .. } = self;
        quote!(#path { #(#members: #variables),* })
    }

    fn each_type(&self, item: TokenStream) -> TokenStream {
        let items = self.types.iter().map(|ty| quote_spanned!(ty.span()=> <#ty as __granum::Element>::#item));
        quote!(#(#items),*)
    }

    fn layout(&self) -> TokenStream {
        let fields = self.each_type(quote!(LAYOUT));
        quote!(__granum::Layout::of_fields(&[#fields]))
    }

    fn describe(&self, kind: TokenStream) -> TokenStream {
        let fields = self.each_type(quote!(describe()));
        quote!(__granum::Type::fields(__granum::Kind::#kind, <[_]>::to_vec(&[#fields])))
    }

    fn declaration(&self, discriminant: TokenStream) -> TokenStream {
        let (name, fields) =
            (self.name.to_string(), self.members.iter().map(|member| member.to_token_stream().to_string()));
        quote!(__granum::Variant { name: #name, fields: &[#(#fields),*], discriminant: #discriminant })
    }
}

pub fn expand(input: &DeriveInput) -> Result<TokenStream> {
    let (private, name) = (private(), &input.ident);
    let items = match &input.data {
        Data::Struct(data) => structure(input, &Variant::new(0, name, quote!(Self), &data.fields)),
        Data::Enum(data) if !data.variants.is_empty() => {
            let variants = data.variants.iter().enumerate();
            let variants = variants
                .map(|(i, syn::Variant { ident, fields, .. })| Variant::new(i, ident, quote!(Self::#ident), fields));
            enumeration(input, &variants.collect::<Vec<_>>())
        }
        _ => return Err(Error::new_spanned(name, "an element is a struct, or an enum with at least one variant")),
    };
    if let Some(lifetime) = input.generics.lifetimes().next() {
        return Err(Error::new_spanned(lifetime, "an element cannot hold references; store values or indices"));
    }
    let mut generics = input.generics.clone();
    generics.type_params_mut().for_each(|param| param.bounds.push(syn::parse_quote!(__granum::Element)));
    let (generics, arguments, bounds) = generics.split_for_impl();
    Ok(quote! {
        #[allow(unused, clippy::all, clippy::pedantic)]
        const _: () = {
            use #private as __granum;
            impl #generics __granum::Element for #name #arguments #bounds { #items }
            impl #generics __granum::operators::Derived for #name #arguments #bounds {}
        };
    })
}

/// Instances of a generic type for a few numbers, if its bounds are sure to allow them.
fn instances(DeriveInput { ident, generics, .. }: &DeriveInput) -> impl Iterator<Item = TokenStream> {
    let is_common = |bound: &TypeParamBound| COMMON_BOUNDS.contains(&bound.to_token_stream().to_string().as_str());
    let is_open = generics.type_params().next().is_some() && generics.where_clause.is_none();
    [quote!(f32), quote!(f64), quote!(u32)].into_iter().filter(move |_| is_open).filter_map(move |number| {
        let argument = |param: &GenericParam| match param {
            GenericParam::Type(param) if param.bounds.iter().all(is_common) => Some(number.clone()),
            GenericParam::Const(param) if param.ty.to_token_stream().to_string() == "usize" => Some(quote!(2)),
            _ => None,
        };
        let arguments = generics.params.iter().map(argument).collect::<Option<Vec<_>>>()?;
        Some(quote!(#ident<#(#arguments),*>))
    })
}

fn declaration(input: &DeriveInput, variants: &[TokenStream]) -> TokenStream {
    let (name, compared) = (input.ident.to_string(), [quote!(Self)].into_iter().chain(instances(input)));
    let pairs = OPERATORS
        .iter()
        .flat_map(|(ops, rights)| ops.split(' ').flat_map(|op| rights.split(' ').map(move |right| (op, right))));
    let arms = pairs.map(|(op, right)| {
        let (op, ty) = (format_ident!("{op}"), right.parse::<TokenStream>().expect("a type"));
        let scalar = match right {
            "f32" => quote!(Some(__granum::Scalar::F32)),
            "f64" => quote!(Some(__granum::Scalar::F64)),
            _ => quote!(None),
        };
        quote!((Operator::#op, #scalar) => (&&&&Operands::<{ Operator::#op as u8 }, Self, #ty>::NEW).overload(),)
    });
    quote!(const {
        use ::core::{marker::PhantomData, option::Option::{None, Some}};
        use __granum::{operators::{CannotCompare as _, Compares as _, Comparison, NoOverload as _, Operands, Overloaded as _}, syntax::Operator};
        &__granum::Adt {
            name: #name,
            variants: &[#(#variants),*],
            operator: |op, right| match (op, right) { #(#arms)* _ => None },
            comparisons: &[#(__granum::HostComparison {
                describe: <#compared as __granum::Element>::describe,
                compare: |op, a, b| match op {
                    Operator::Eq => (&&Comparison::<#compared, { Operator::Eq as u8 }>(PhantomData)).compare(a, b),
                    Operator::Lt => (&&Comparison::<#compared, { Operator::Lt as u8 }>(PhantomData)).compare(a, b),
                    _ => (&&Comparison::<#compared, { Operator::Cmp as u8 }>(PhantomData)).compare(a, b),
                },
            }),*],
        }
    })
}

fn methods(layout: TokenStream, describe: TokenStream, decode: TokenStream, encode: TokenStream) -> TokenStream {
    quote! {
        const LAYOUT: __granum::Layout = #layout;

        fn describe() -> __granum::Type { #describe }

        #[inline(always)]
        fn decode(source: &(impl __granum::Source + ?Sized), at: usize) -> Self {
            let mut end = __granum::Cursor(at);
            #decode
        }

        #[inline(always)]
        fn encode(self, sink: &mut (impl __granum::Sink + ?Sized), at: usize) {
            let mut end = __granum::Cursor(at);
            #encode
        }
    }
}

fn structure(input: &DeriveInput, only: &Variant) -> TokenStream {
    let (members, adt) = (&only.members, declaration(input, &[only.declaration(quote!(0))]));
    let decode = quote!(Self { #(#members: end.decode(source)),* });
    let methods = methods(
        only.layout(),
        only.describe(quote!(Struct(#adt))),
        decode,
        quote!(#(end.encode(self.#members, sink);)*),
    );
    quote! {
        #methods

        #[inline(always)]
        fn encode_changes(self, old: Self, sink: &mut (impl __granum::Sink + ?Sized), at: usize) {
            let mut end = __granum::Cursor(at);
            #(end.encode_changes(self.#members, old.#members, sink);)*
        }
    }
}

fn enumeration(input: &DeriveInput, variants: &[Variant]) -> TokenStream {
    let is_plain = variants.iter().all(|variant| variant.types.is_empty());
    let declarations: Vec<_> = (0i128..)
        .zip(variants)
        .map(|(position, variant)| {
            let value = variant.with_variables();
            variant.declaration(if is_plain { quote!(#value as i128) } else { quote!(#position) })
        })
        .collect();
    let adt = declaration(input, &declarations);
    let layouts: Vec<_> = variants.iter().map(Variant::layout).collect();
    let payloads = variants.iter().map(|variant| variant.describe(quote!(Tuple)));
    let layout = quote!(__granum::Layout::of_fields(&[<u32 as __granum::Element>::LAYOUT, #(#layouts),*]));
    let describe = quote!(__granum::Type::fields(
        __granum::Kind::Enum(#adt),
        <[_]>::to_vec(&[<u32 as __granum::Element>::describe(), #(#payloads),*]),
    ));

    let (mut reads, mut zeros, mut arms, mut writes) = (quote!(), quote!(), quote!(), quote!());
    for ((tag, variant), layout) in (0u32..).zip(variants).zip(&layouts) {
        let (Variant { variables, types, .. }, pattern) = (variant, variant.with_variables());
        let stored: Vec<_> = variables.iter().map(|variable| format_ident!("stored_{variable}")).collect();
        let start = quote!(let mut payload = __granum::Cursor(end.place(const { #layout })););
        reads.extend(quote!(#start #(let #variables: #types = payload.decode(source);)*));
        zeros.extend(quote!(#(let mut #stored: #types = __granum::zeroed();)*));
        arms.extend(quote!(#pattern => { #(#stored = #variables;)* #tag }));
        writes.extend(quote!(#start #(payload.encode(#stored, sink);)*));
    }
    let values: Vec<_> = variants.iter().map(Variant::with_variables).collect();
    let ((last, others), tags) = (values.split_last().expect("an enum has a variant"), 0u32..);
    let decode = quote!(let tag: u32 = end.decode(source); #reads match tag { #(#tags => #others,)* _ => #last });
    methods(layout, describe, decode, quote!(#zeros let tag = match self { #arms }; end.encode(tag, sink); #writes))
}
