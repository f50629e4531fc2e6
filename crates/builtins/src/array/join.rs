//! Arrays as text.

use surmise_runtime::*;

use super::like::ArrayLike;
use crate::string::output::Output;

/// The objects that are being joined. One that contains itself is empty text there, as in every browser.
#[derive(Default)]
struct Joining(Vec<Gc<Object>>);

trace_fields!(Joining { 0 });

pub(super) fn join(vm: &mut Vm, args: &Args) -> JsResult {
    let this = ArrayLike::of(vm, args.this())?;
    let separator = if args.get(0).is_undefined() { vm.unit_string(b','.into()) } else { vm.to_string(args.get(0))? };
    join_once(vm, this, separator, |_, value| Ok(value))
}

pub(super) fn to_locale_string(vm: &mut Vm, args: &Args) -> JsResult {
    let this = ArrayLike::of(vm, args.this())?;
    let (separator, key) = (vm.unit_string(b','.into()), vm.key("toLocaleString"));
    join_once(vm, this, separator, |vm, value| vm.invoke(value, key, &[]))
}

pub(super) fn to_string(vm: &mut Vm, args: &Args) -> JsResult {
    let object = vm.to_object(args.this())?;
    let join = vm.get(object, vm.names.join)?;
    if join.is_callable() { vm.call(join, object, &[]) } else { crate::object::tagged_name(vm, object.into()) }
}

fn join_once(vm: &mut Vm, this: ArrayLike, separator: Gc<Str>, show: impl Fn(&mut Vm, Value) -> JsResult) -> JsResult {
    let joining = &mut vm.state::<Joining>().0;
    if joining.contains(&this.object) {
        return Ok(vm.empty_string().into());
    }
    joining.push(this.object);
    let result = join_elements(vm, this, separator, show);
    vm.state::<Joining>().0.pop();
    result
}

pub(crate) fn join_elements(
    vm: &mut Vm,
    this: ArrayLike,
    separator: Gc<Str>,
    show: impl Fn(&mut Vm, Value) -> JsResult,
) -> JsResult {
    let mut text = Output::with_capacity(64);
    let (mut walk, mut separators) = (this.walk(0..this.length), 0);
    loop {
        let next = walk.next(vm);
        let due = next.unwrap_or(this.length.saturating_sub(1));
        while separators < due && !separator.is_empty() {
            separators += 1;
            vm.poll()?;
            match separator.read(vm)? {
                Units::Latin1(&[unit]) => text.push_unit(vm, unit)?,
                units @ (Units::Latin1(_) | Units::Utf16(_)) => text.push(vm, units)?,
            }
        }
        let Some(index) = next else { break };
        let value = this.get(vm, index)?;
        if value.is_nullish() {
            continue;
        }
        let shown = show(vm, value)?;
        if let Some(int) = shown.as_int() {
            text.push_ascii(vm, itoa::Buffer::new().format(int))?;
        } else {
            let string = vm.to_string(shown)?;
            text.push_string(vm, string)?;
        }
    }
    text.finish(vm).map(Value::from)
}
