//! `#[derive(Trace)]`

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Error, Field, Fields, Result, parse_quote};

fn is_skipped(field: &Field) -> Result<bool> {
    let mut skipped = false;
    for attribute in field.attrs.iter().filter(|attribute| attribute.path().is_ident("trace")) {
        attribute.parse_nested_meta(|meta| {
            skipped = true;
            if meta.path.is_ident("skip") { Ok(()) } else { Err(meta.error("the only option is `#[trace(skip)]`")) }
        })?;
    }
    Ok(skipped)
}

/// The match arm for one struct or variant, if it has fields to trace.
fn arm(path: TokenStream, fields: &Fields) -> Result<Option<TokenStream>> {
    let (mut bindings, mut calls) = (Vec::new(), Vec::new());
    for (index, (field, member)) in fields.iter().zip(fields.members()).enumerate() {
        if !is_skipped(field)? {
            let (name, ty) = (format_ident!("field{index}"), &field.ty);
            let function = quote_spanned!(ty.span()=> <#ty as ::surmise::Trace>::trace);
            bindings.push(quote!(#member: #name));
            calls.push(quote!(#function(#name, tracer);));
        }
    }
    Ok((!calls.is_empty()).then(|| quote!(#path { #(#bindings,)* .. } => { #(#calls)* })))
}

/// Whether the type is written as one that obviously holds nothing. To ask the others would never end for a type that
/// contains itself.
fn is_plain(field: &Field) -> bool {
    const PLAIN: &str = "bool char f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize String Vec Option";
    let written = quote::ToTokens::to_token_stream(&field.ty).to_string();
    let mut words = written.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty());
    is_skipped(field).unwrap_or(true) || words.all(|word| PLAIN.split(' ').any(|plain| plain == word))
}

pub(crate) fn expand(item: TokenStream) -> Result<TokenStream> {
    let DeriveInput { ident, mut generics, data, .. } = syn::parse2(item)?;
    let shapes: Vec<(TokenStream, &Fields)> = match &data {
        Data::Struct(data) => vec![(quote!(Self), &data.fields)],
        Data::Enum(data) => {
            let shape = |syn::Variant { ident, .. }: &syn::Variant| quote!(Self::#ident);
            data.variants.iter().map(|variant| (shape(variant), &variant.fields)).collect()
        }
        Data::Union(_) => return Err(Error::new_spanned(ident, "a union cannot be traced")),
    };
    let holds_handles = !shapes.iter().flat_map(|shape| shape.1).all(is_plain);
    let arms = shapes.into_iter().map(|(path, fields)| arm(path, fields)).collect::<Result<Vec<_>>>()?;
    generics.type_params_mut().for_each(|parameter| parameter.bounds.push(parse_quote!(::surmise::Trace)));
    let (parameters, arguments, bounds) = generics.split_for_impl();
    Ok(quote! {
        #[automatically_derived]
        impl #parameters ::surmise::Trace for #ident #arguments #bounds {
            const HOLDS_HANDLES: bool = #holds_handles;

            #[allow(unreachable_patterns, unused_variables)]
            fn trace(&self, tracer: &mut ::surmise::Tracer<'_>) {
                match self {
                    #(#arms)*
                    _ => {}
                }
            }
        }
    })
}
