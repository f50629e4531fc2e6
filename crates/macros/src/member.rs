//! The code that lets scripts call one function of a class.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Error, FnArg, Ident, Pat, PatType, Receiver, Result, ReturnType, Signature, Type};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    Method,
    Constructor,
    Getter,
    Setter,
    ExternalBytes,
    Skipped,
}

/// The last name in a type's path.
pub(crate) fn last_name(ty: &Type) -> Option<String> {
    if let Type::Group(group) = ty {
        return last_name(&group.elem);
    }
    let Type::Path(path) = ty else { return None };
    path.path.segments.last().map(|segment| segment.ident.unraw().to_string())
}

/// Out of reach of the names in the user's code.
fn local(name: &str) -> Ident {
    Ident::new(name, Span::mixed_site())
}

#[derive(Default)]
struct Parameters {
    /// Statements that take them from the call.
    takes: Vec<TokenStream>,
    /// `self` is borrowed last, as converting the others may run scripts that use the instance.
    borrow: Option<TokenStream>,
    passes: Vec<TokenStream>,
    /// Terms of the function's `length`.
    required: Vec<TokenStream>,
    has_this: bool,
}

impl Parameters {
    fn add_receiver(&mut self, receiver: &Receiver, is_async: bool) -> Result<()> {
        let Type::Reference(reference) = &*receiver.ty else {
            return Err(Error::new_spanned(receiver, "the engine owns the instance: take `&self` or `&mut self`"));
        };
        if is_async {
            let advice = "an async method cannot borrow `self` while it waits: take `this: This<Instance<Self>>`";
            return Err(Error::new_spanned(receiver, advice));
        }
        let (call, this, mutability) = (local("call"), local("this"), reference.mutability);
        let method = if mutability.is_some() { quote!(this_mut) } else { quote!(this) };
        self.borrow = Some(quote!(let #mutability #this = #call.#method::<Self>()?;));
        self.passes.push(quote!(&#mutability *#this));
        self.has_this = true;
        Ok(())
    }

    fn add(&mut self, PatType { pat, ty, .. }: &PatType, is_async: bool) -> Result<()> {
        let name = if let Pat::Ident(pattern) = &**pat { pattern.ident.unraw().to_string() } else { String::new() };
        let (call, value) = (local("call"), format_ident!("value{}", self.passes.len(), span = Span::mixed_site()));
        let Type::Reference(reference) = &**ty else {
            self.takes.push(quote_spanned!(ty.span()=> let #value = #call.take::<#ty>(#name)?;));
            self.passes.push(quote!(#value));
            match last_name(ty).as_deref() {
                Some("This") => self.has_this = true,
                Some("WeakEngine") => {}
                Some(_) | None => {
                    self.required.push(quote_spanned!(ty.span()=> <#ty as ::surmise::Parameter>::REQUIRED))
                }
            }
            return Ok(());
        };
        let (target, mutability) = (&reference.elem, reference.mutability);
        let take = match last_name(target).as_deref() {
            Some("str") => quote!(take::<::std::string::String>),
            Some(_) if is_async => {
                let advice =
                    "an async function cannot borrow this while it waits: take a `WeakEngine` or an `Instance`";
                return Err(Error::new_spanned(ty, advice));
            }
            Some("Engine") => {
                self.passes.push(quote!(#call.engine()));
                return Ok(());
            }
            Some(_) if mutability.is_some() => quote_spanned!(ty.span()=> take_mut::<#target>),
            Some(_) => quote_spanned!(ty.span()=> take_ref::<#target>),
            None => return Err(Error::new_spanned(ty, "this cannot be borrowed: take a `Vec`, or a `TypedArray`")),
        };
        self.takes.push(quote!(let #mutability #value = #call.#take(#name)?;));
        self.passes.push(quote!(&#mutability *#value));
        self.required.push(quote!(1));
        Ok(())
    }
}

fn objection(signature: &Signature, role: Role, parameters: &Parameters) -> Option<&'static str> {
    let is_generic = signature.generics.type_params().count() + signature.generics.const_params().count() > 0;
    [
        (is_generic, "a function that scripts call cannot be generic; `#[js(skip)]` hides it from them"),
        (signature.unsafety.is_some(), "scripts cannot call an `unsafe fn`; `#[js(skip)]` hides it from them"),
        (role == Role::Getter && !parameters.required.is_empty(), "a getter takes no arguments"),
        (role == Role::Setter && parameters.required.len() != 1, "a setter takes one argument"),
        (
            role == Role::Constructor && (parameters.has_this || signature.asyncness.is_some()),
            "a constructor has no `self` and is not async: it returns `Self`, or a `Result` of it",
        ),
    ]
    .into_iter()
    .find_map(|(applies, complaint)| applies.then_some(complaint))
}

/// Whether the member is static, and its `surmise::Role`.
pub(crate) fn expand(signature: &Signature, role: Role) -> Result<(bool, TokenStream)> {
    let (mut parameters, is_async) = (Parameters::default(), signature.asyncness.is_some());
    for input in &signature.inputs {
        match input {
            FnArg::Receiver(receiver) => parameters.add_receiver(receiver, is_async),
            FnArg::Typed(typed) => parameters.add(typed, is_async),
        }?;
    }
    if let Some(complaint) = objection(signature, role, &parameters) {
        return Err(Error::new_spanned(&signature.ident, complaint));
    }
    let Parameters { takes, borrow, passes, required, has_this } = parameters;
    let (call, function) = (local("call"), &signature.ident);
    let (span, is_fallible) = match &signature.output {
        ReturnType::Default => (function.span(), false),
        ReturnType::Type(_, ty) => (ty.span(), last_name(ty).is_some_and(|name| name.ends_with("Result"))),
    };
    // A result that does not convert is then reported at the return type.
    let result = Ident::new("result", Span::mixed_site().located_at(span));
    let check = is_fallible.then(|| quote_spanned!(span=> .map_err(::surmise::Error::host)));
    let body = if is_async {
        let future = quote!(async move { Self::#function(#(#passes),*).await #check });
        let finish = quote_spanned!(span=> #call.finish_later(#result));
        quote!(let #result = (|| { #(#takes)* ::surmise::Result::Ok(#future) })(); #finish)
    } else {
        let (throw, finish) = (check.iter(), if role == Role::Constructor { "construct" } else { "finish" });
        let (finish, only_self) = (Ident::new(finish, span), (role == Role::Constructor).then(|| quote!(::<Self>)));
        let finish = quote_spanned!(span=> #call.#finish #only_self(#result));
        quote!(#(#takes)* #borrow let #result = Self::#function(#(#passes),*) #(#throw?)*; #finish)
    };
    let (length, body) = (quote!(0 #(+ #required)*), quote!(|#call| { #body }));
    let code = match role {
        Role::Constructor => quote!(Constructor(#length, #body)),
        Role::Getter => quote!(Getter(#body)),
        Role::Setter => quote!(Setter(#body)),
        Role::Method | Role::ExternalBytes | Role::Skipped => quote!(Method(#length, #body)),
    };
    Ok((!has_this && role != Role::Constructor, quote!(::surmise::Role::#code)))
}
