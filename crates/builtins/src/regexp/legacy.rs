//! `RegExp.$1` and its kin. A match records only where it began, and reading one of these repeats it.

use surmise_runtime::regexp::{LastMatch, Start};
use surmise_runtime::*;

use super::exec::{Captures, fit_offsets, new_offsets};
use crate::string::method_name;
use crate::string::substitute::Match;

#[derive(Clone, Copy)]
enum Part {
    Group(usize),
    LastGroup,
    Before,
    After,
}

pub(super) static ACCESSORS: &[Member] = &[
    Member::accessor("input", input, set_input),
    Member::accessor("$_", input, set_input),
    Member::getter("lastMatch", group::<0>),
    Member::getter("$&", group::<0>),
    Member::getter("lastParen", |vm, args| read(vm, args, Part::LastGroup)),
    Member::getter("$+", |vm, args| read(vm, args, Part::LastGroup)),
    Member::getter("leftContext", |vm, args| read(vm, args, Part::Before)),
    Member::getter("$`", |vm, args| read(vm, args, Part::Before)),
    Member::getter("rightContext", |vm, args| read(vm, args, Part::After)),
    Member::getter("$'", |vm, args| read(vm, args, Part::After)),
    Member::getter("$1", group::<1>),
    Member::getter("$2", group::<2>),
    Member::getter("$3", group::<3>),
    Member::getter("$4", group::<4>),
    Member::getter("$5", group::<5>),
    Member::getter("$6", group::<6>),
    Member::getter("$7", group::<7>),
    Member::getter("$8", group::<8>),
    Member::getter("$9", group::<9>),
];

fn check_receiver(vm: &mut Vm, args: &Args) -> JsResult<()> {
    if args.this() == vm.standard(Standard::RegExp).into() {
        return Ok(());
    }
    Err(vm.type_error(format!("RegExp.{} can only be used on RegExp itself", method_name(args))))
}

fn input(vm: &mut Vm, args: &Args) -> JsResult {
    check_receiver(vm, args)?;
    Ok(vm.realm.regexps.input.unwrap_or_else(|| vm.empty_string()).into())
}

fn set_input(vm: &mut Vm, args: &Args) -> JsResult {
    check_receiver(vm, args)?;
    let input = vm.to_string(args.get(0))?;
    vm.realm.edit(vm).regexps.input = Some(input);
    Ok(Value::UNDEFINED)
}

fn group<const INDEX: usize>(vm: &mut Vm, args: &Args) -> JsResult {
    read(vm, args, Part::Group(INDEX))
}

fn read(vm: &mut Vm, args: &Args, part: Part) -> JsResult {
    check_receiver(vm, args)?;
    let Some(LastMatch { pattern, subject, start }) = vm.realm.regexps.last_match else {
        return Ok(vm.empty_string().into());
    };
    let mut offsets = new_offsets();
    fit_offsets(vm, &mut offsets, pattern)?;
    vm.run_pattern(pattern, subject, Start::At(start), &mut offsets)?;
    let found = Captures { pattern, subject, offsets: &offsets };
    let group = |index| found.group(index).map_or(0..0, |(_, range)| range);
    let range = match part {
        Part::Group(index) => group(index),
        Part::LastGroup => group((found.group_count() - 1).max(1)),
        Part::Before => 0..found.range().start,
        Part::After => found.range().end..subject.len(),
    };
    Ok(vm.substring(subject, range).into())
}
