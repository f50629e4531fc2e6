//! Arrays as text.

use surmise_runtime::*;

use super::like::ArrayLike;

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
    let mut text = Joined { text: StrBuilder::with_capacity(64), allowed: 1 << 16 };
    for index in 0..this.length {
        if index > 0 {
            text.push(vm, separator)?;
        }
        let value = this.get(vm, index)?;
        if value.is_nullish() {
            continue;
        }
        let shown = show(vm, value)?;
        if let Some(int) = shown.as_int() {
            text.push_units(vm, Units::Latin1(itoa::Buffer::new().format(int).as_bytes()))?;
        } else {
            let string = vm.to_string(shown)?;
            text.push(vm, string)?;
        }
    }
    vm.finish_string(&text.text).map(Value::from)
}

/// Text that is checked against the limits each time that it doubles.
struct Joined {
    text: StrBuilder,
    allowed: usize,
}

impl Joined {
    #[inline]
    fn push(&mut self, vm: &mut Vm, string: Gc<Str>) -> JsResult<()> {
        let units = string.units(vm);
        self.push_units(vm, units)
    }

    #[inline(always)]
    fn push_units(&mut self, vm: &mut Vm, units: Units<'_>) -> JsResult<()> {
        let len = self.text.len() + units.len();
        if len > self.allowed {
            if len > Str::MAX_LEN {
                return Err(vm.string_too_long());
            }
            self.allowed = (len * 2).min(Str::MAX_LEN);
            vm.reserve(self.allowed)?;
        }
        match units {
            Units::Latin1([]) => {}
            Units::Latin1(&[unit]) => self.text.push_unit(unit.into()),
            Units::Latin1(_) | Units::Utf16(_) => self.text.push(units),
        }
        Ok(())
    }
}
