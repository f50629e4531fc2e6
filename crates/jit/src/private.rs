//! Deciding that a closure deserves feedback of its own.

use surmise_bytecode::{Instr, Reg};
use surmise_runtime::{Boxed, Context, Gc};

/// A site that has made more closures than this probably makes short-lived ones. It also bounds how often one
/// function is profiled and compiled again.
const MAX_SIBLINGS: u8 = 64;

/// Whether a few closures share the context, and their captured constants send it different ways: to several
/// property names, or to several functions.
pub(crate) fn mixes_closures(context: Gc<Boxed<Context>>) -> bool {
    let mut captured: Vec<Reg> = Vec::new();
    let mut is_mixed = |instr: &Instr| {
        let mixed = match *instr {
            Instr::GetKeyed { key, slot, .. } | Instr::SetKeyed { key, slot, .. } => {
                captured.contains(&key) && context.site(slot).has_many_names()
            }
            Instr::Call { callee, slot, .. } | Instr::Construct { callee, slot, .. } => {
                captured.contains(&callee) && context.site(slot).has_several_targets()
            }
            _ => false,
        };
        captured.retain(|&reg| Some(reg) != instr.result());
        if matches!(instr, Instr::LoadOuter { variable, .. } if variable.is_constant()) {
            captured.extend(instr.result());
        }
        mixed
    };
    (2..=MAX_SIBLINGS).contains(&context.closures) && context.code.body().function.code.iter().any(&mut is_mixed)
}
