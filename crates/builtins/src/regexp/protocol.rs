//! Telling whether an object behaves as a regular expression, and whether it still does so in the standard way.

use surmise_regexp::Flags;
use surmise_runtime::regexp::RegExp;
use surmise_runtime::*;

use super::{PROTOCOL, RegExpObject, SPECIES};

/// The object, if it is a regular expression of this realm through which no script could watch a match.
#[inline(always)]
pub(crate) fn pristine(vm: &mut Vm, object: Gc<Object>) -> Option<RegExpObject> {
    let realm = vm.realm;
    if realm.regexps.shape != Some(object.shape_id()) || !object.slot(RegExp::LAST_INDEX).is_number() {
        return None;
    }
    object.as_instance().filter(|_| vm.is_intact(Protocol::RegExp, watch_protocol))
}

fn watch_protocol(vm: &mut Vm, assumptions: &Assumptions) -> bool {
    let (class, prototype) = (Standard::RegExp, Standard::RegExpPrototype);
    vm.watch_link(prototype, vm.names.constructor, class, assumptions)
        && PROTOCOL.iter().all(|member| watch_member(vm, prototype, member, assumptions))
        && SPECIES.iter().all(|member| watch_member(vm, class, member, assumptions))
}

fn watch_member(vm: &mut Vm, holder: Standard, member: &Member, assumptions: &Assumptions) -> bool {
    let (Member::Method(builtin) | Member::Accessor { get: builtin, .. }) = member else { return false };
    let key = vm.member_key(builtin.name);
    let function = vm.watch_property(holder, key, assumptions).and_then(|found| {
        if matches!(member, Member::Method(_)) {
            found.value()
        } else {
            found.accessor().map(|accessor| accessor.getter)
        }
    });
    function
        .and_then(Native::of)
        .is_some_and(|native| std::ptr::eq(native.builtin, builtin) && native.realm == vm.realm)
}

#[inline]
pub(crate) fn is_regexp(vm: &mut Vm, value: Value) -> JsResult<bool> {
    let Some(object) = value.as_object() else { return Ok(false) };
    let matcher = vm.get(object, vm.symbols.r#match)?;
    Ok(if matcher.is_undefined() { object.as_instance::<RegExp>().is_some() } else { matcher.is_truthy() })
}

/// An object's `flags`, which may hold any text.
pub(super) struct Letters(pub Gc<Str>);

impl Letters {
    pub fn of(vm: &mut Vm, object: Gc<Object>) -> JsResult<Letters> {
        vm.get(object, vm.names.flags).and_then(|flags| vm.to_string(flags)).map(Letters)
    }

    pub fn has(&self, vm: &mut Vm, letter: u8) -> bool {
        self.0.units(vm).iter().any(|unit| unit == letter.into())
    }

    pub fn is_unicode(&self, vm: &mut Vm) -> bool {
        self.has(vm, b'u') || self.has(vm, b'v')
    }
}

/// For a value that [`is_regexp`].
pub(crate) fn is_global(vm: &mut Vm, value: Value) -> JsResult<bool> {
    if let Some(regexp) = value.as_object().and_then(|object| pristine(vm, object)) {
        return Ok(regexp.pattern.flags.contains(Flags::GLOBAL));
    }
    let flags = vm.get_value(value, vm.names.flags)?;
    if flags.is_nullish() {
        return Err(vm.type_error("The .flags property of a regular expression cannot be null or undefined"));
    }
    Ok(Letters(vm.to_string(flags)?).has(vm, b'g'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shortcut_is_taken_until_the_protocol_changes() {
        unsafe extern "C" fn interpret(_: *mut Vm, _: *const Value, _: usize, _: Value) -> Value {
            unreachable!("no script runs")
        }
        let hooks = Hooks {
            interpret,
            interpret_private: interpret,
            resume: |_, _, _| unreachable!("no script runs"),
            definition: crate::definition,
        };
        // SAFETY: everything happens inside `enter`, in local variables.
        unsafe { Vm::new(hooks) }.enter(|vm| {
            let Ok(pattern) = super::super::pattern_from(vm, Value::UNDEFINED, Value::UNDEFINED) else {
                panic!("invalid")
            };
            let (regexp, prototype) = (vm.new_regexp(pattern).object(), vm.standard(Standard::RegExpPrototype));
            assert!(pristine(vm, regexp).is_some());
            assert!(vm.set(prototype, vm.names.exec, Value::NULL).is_ok());
            assert!(pristine(vm, regexp).is_none());
        });
    }
}
