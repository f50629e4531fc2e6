//! `#[class]`: from an `impl` block to the table of its members.

use std::collections::HashSet;

use heck::ToLowerCamelCase;
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse::Parser;
use syn::spanned::Spanned;
use syn::{Attribute, Error, ImplItem, ItemImpl, LitStr, Result};

use crate::member::{self, Role};

/// What an item's `#[js]` attributes say.
struct Options {
    role: Role,
    name: Option<String>,
}

/// Removes the `#[js]` attributes, which the compiler does not know.
fn take_options(attributes: &mut Vec<Attribute>) -> Result<Options> {
    let mut options = Options { role: Role::Method, name: None };
    for attribute in attributes.extract_if(.., |attribute| attribute.path().is_ident("js")).collect::<Vec<_>>() {
        attribute.parse_nested_meta(|meta| {
            let role = match meta.path.require_ident()?.to_string().as_str() {
                "name" => {
                    options.name = Some(meta.value()?.parse::<LitStr>()?.value());
                    return Ok(());
                }
                "constructor" => Role::Constructor,
                "get" => Role::Getter,
                "set" => Role::Setter,
                "external_bytes" => Role::ExternalBytes,
                "skip" => Role::Skipped,
                unknown => {
                    let known = "`constructor`, `get`, `set`, `name = \"…\"`, `external_bytes` or `skip`";
                    return Err(meta.error(format!("unknown option `{unknown}`: expected {known}")));
                }
            };
            let is_first = std::mem::replace(&mut options.role, role) == Role::Method;
            if is_first { Ok(()) } else { Err(meta.error("an item can have only one role")) }
        })?;
    }
    Ok(options)
}

#[derive(Default)]
struct Table {
    members: Vec<TokenStream>,
    external_bytes: Option<TokenStream>,
    /// Each name, whether it is static, and the half of the property that is taken.
    taken: HashSet<(String, bool, Role)>,
}

impl Table {
    fn add_item(&mut self, item: &mut ImplItem) -> Result<()> {
        let (attributes, ident, signature) = if let ImplItem::Fn(function) = item {
            (&mut function.attrs, &function.sig.ident, Some(&function.sig))
        } else if let ImplItem::Const(constant) = item {
            (&mut constant.attrs, &constant.ident, None)
        } else {
            return Ok(());
        };
        let (Options { role, name }, written) = (take_options(attributes)?, ident.unraw().to_string());
        let (default_name, is_static, code) = match (role, signature) {
            (Role::Skipped, _) => return Ok(()),
            (Role::ExternalBytes, Some(_)) => {
                self.external_bytes = Some(quote!(fn external_bytes(&self) -> usize { Self::#ident(self) }));
                return Ok(());
            }
            (Role::Method, None) => {
                let make = quote_spanned!(ident.span()=> |engine| engine.value(Self::#ident));
                (written, true, quote!(::surmise::Role::Constant(#make)))
            }
            (Role::Constructor | Role::Getter | Role::Setter | Role::ExternalBytes, None) => {
                return Err(Error::new_spanned(ident, "a constant can only be renamed or skipped"));
            }
            (Role::Method | Role::Constructor | Role::Getter | Role::Setter, Some(signature)) => {
                let bare = written.strip_prefix("set_").filter(|_| role == Role::Setter).unwrap_or(&written);
                let (is_static, code) = member::expand(signature, role)?;
                (bare.to_lower_camel_case(), is_static, code)
            }
        };
        let name = if role == Role::Constructor { "constructor".into() } else { name.unwrap_or(default_name) };
        let conditions: Vec<_> = attributes.iter().filter(|attribute| attribute.path().is_ident("cfg")).collect();
        if conditions.is_empty() && !self.claim(&name, is_static, role) {
            return Err(Error::new_spanned(ident, format!("the class already has a member called `{name}`")));
        }
        self.members
            .push(quote!(#(#conditions)* ::surmise::Member { name: #name, is_static: #is_static, role: #code }));
        Ok(())
    }

    /// Returns whether the name was free.
    fn claim(&mut self, name: &str, is_static: bool, role: Role) -> bool {
        let halves = [Role::Getter, Role::Setter];
        let mut needed = halves.into_iter().filter(|&half| half == role || !halves.contains(&role));
        needed.all(|half| self.taken.insert((name.into(), is_static, half)))
    }
}

fn class_name(options: TokenStream, block: &ItemImpl) -> Result<String> {
    if let Some((_, path, _)) = &block.trait_ {
        return Err(Error::new_spanned(path, "`#[class]` goes on the type's own `impl` block, not on a trait's"));
    }
    if !block.generics.params.is_empty() {
        return Err(Error::new_spanned(&block.generics, "a class cannot be generic"));
    }
    let mut name = member::last_name(&block.self_ty);
    let parser = syn::meta::parser(|meta| {
        if !meta.path.is_ident("name") {
            return Err(meta.error("the only option is `name = \"…\"`"));
        }
        name = Some(meta.value()?.parse::<LitStr>()?.value());
        Ok(())
    });
    parser.parse2(options)?;
    name.ok_or_else(|| Error::new_spanned(&block.self_ty, "the class needs a name: `#[class(name = \"…\")]`"))
}

/// The block itself is kept even after an error, so that its users get no errors of their own.
pub(crate) fn expand(options: TokenStream, item: TokenStream) -> TokenStream {
    let Ok(mut block) = syn::parse2::<ItemImpl>(item.clone()) else {
        let advice = "`#[class]` goes on an `impl` block; the type itself needs `#[derive(surmise::Trace)]`";
        let error = Error::new(proc_macro2::Span::call_site(), advice).into_compile_error();
        return quote!(#item #error);
    };
    let mut table = Table::default();
    let errors = block.items.iter_mut().filter_map(|item| table.add_item(item).err());
    let errors: TokenStream = errors.map(Error::into_compile_error).collect();
    let (ty, Table { members, external_bytes, .. }) = (&block.self_ty, table);
    let class = quote_spanned!(ty.span()=> ::surmise::Class for #ty);
    let implementation = class_name(options, &block).map_or_else(Error::into_compile_error, |name| {
        quote! {
            #[automatically_derived]
            impl #class {
                const NAME: &'static str = #name;
                const MEMBERS: &'static [::surmise::Member] = &[#(#members),*];
                #external_bytes
            }

            #[automatically_derived]
            impl ::surmise::IntoJs for #ty {
                fn into_js(self, engine: &::surmise::Engine) -> ::surmise::Result<::surmise::Value> {
                    engine.instance(self).map(::surmise::Value::from)
                }
            }
        }
    });
    quote!(#block #errors #implementation)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mistakes_are_explained() {
        for (item, complaint) in [
            ("struct A;", "goes on an `impl` block"),
            ("impl Clone for A {}", "not on a trait's"),
            ("impl<T> A<T> {}", "a class cannot be generic"),
            ("impl A { #[js(getter)] fn a(&self) {} }", "unknown option `getter`"),
            ("impl A { #[js(get, set)] fn a(&self) {} }", "only one role"),
            ("impl A { #[js(get)] const A: u8 = 1; }", "a constant can only be"),
            ("impl A { fn a(self) {} }", "take `&self` or `&mut self`"),
            ("impl A { fn a<T>(&self) {} }", "cannot be generic"),
            ("impl A { unsafe fn a(&self) {} }", "cannot call an `unsafe fn`"),
            ("impl A { async fn a(&self) {} }", "This<Instance<Self>>"),
            ("impl A { async fn a(engine: &Engine) {} }", "WeakEngine"),
            ("impl A { fn a(&self, bytes: &[u8]) {} }", "take a `Vec`"),
            ("impl A { #[js(get)] fn a(&self, b: u8) {} }", "a getter takes no arguments"),
            ("impl A { #[js(set)] fn a(&mut self) {} }", "a setter takes one argument"),
            ("impl A { #[js(constructor)] fn a(&self) {} }", "a constructor"),
            ("impl A { fn a_b(&self) {} #[js(get, name = \"aB\")] fn c(&self) {} }", "member called `aB`"),
            ("impl A { #[js(constructor)] fn a() {} #[js(constructor)] fn b() {} }", "called `constructor`"),
        ] {
            let output = expand(TokenStream::new(), item.parse().unwrap()).to_string();
            assert!(output.contains("compile_error") && output.contains(complaint), "{item} gave {output}");
        }
    }
}
