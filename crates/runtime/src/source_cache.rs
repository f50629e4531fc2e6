//! Text that `eval` or a function constructor has compiled lately, so that running it again costs only a call, and
//! keeps its feedback.

use std::collections::HashMap;

use smallvec::SmallVec;
use surmise_bytecode::{Compiled, FunctionKind};

use crate::*;

const MAX_ENTRIES: usize = 256;
/// Longer text is seldom run twice, and would be hashed for nothing.
const MAX_KEPT_UNITS: usize = 4096;
/// Freeing what was made of longer text would hold up a stop.
const MAX_UNITS: usize = 1 << 26;

/// What is to be made of some text.
#[derive(Clone, Copy)]
pub enum Purpose {
    /// An indirect `eval`.
    GlobalEval,
    /// A direct `eval`, at this one of the function's sites.
    DirectEval(Gc<Boxed<Code>>, usize),
    /// A function of this kind.
    Function(FunctionKind),
}

/// The realm, the purpose as two values, and the interned pieces of text.
type SourceKey = SmallVec<[Value; 6]>;

/// A full collection drops whatever is not running.
#[derive(Default)]
struct SourceCache(HashMap<SourceKey, Gc<Boxed<Context>>, foldhash::fast::RandomState>);

impl Trace for SourceCache {
    fn trace(&self, visitor: &mut Visitor) {
        if !visitor.is_full() {
            for (key, context) in &self.0 {
                key.trace(visitor);
                context.trace(visitor);
            }
        }
    }

    fn sweep(&mut self, visitor: &mut Visitor) {
        self.0.retain(|key, &mut context| visitor.is_marked(context) && key.iter().all(|&part| visitor.is_live(part)));
    }
}

impl Vm {
    /// A closure over `env` for the strings in `pieces`, which `compile` is given unless they are remembered.
    pub fn instantiate_text(
        &mut self,
        purpose: Purpose,
        pieces: &[Value],
        env: Value,
        compile: impl FnOnce(&mut Vm) -> JsResult<Compiled>,
    ) -> JsResult<Gc<Object>> {
        let units: usize = pieces.iter().filter_map(|piece| piece.as_string()).map(|text| text.len()).sum();
        if units > MAX_UNITS {
            return Err(self.range_error(format!("Cannot compile more than {MAX_UNITS} code units of text")));
        }
        let key = (units + pieces.len() <= MAX_KEPT_UNITS).then(|| self.source_key(purpose, pieces));
        if let Some(&context) = key.as_ref().and_then(|key| self.state::<SourceCache>().0.get(key)) {
            return Ok(Closure::object(self.new_closure(context, env)));
        }
        let compiled = compile(self)?;
        let context = self.load_compiled(compiled)?;
        // Each run has template objects of its own, and those belong to the code.
        let has_template = |piece: &Value| {
            piece.as_string().is_some_and(|text| text.units(self).iter().any(|unit| unit == b'`'.into()))
        };
        if let Some(key) = key.filter(|_| !pieces.iter().any(has_template)) {
            let cache = &mut self.state::<SourceCache>().0;
            if cache.len() == MAX_ENTRIES {
                cache.clear();
            }
            cache.insert(key, context);
        }
        Ok(Closure::object(self.new_closure(context, env)))
    }

    fn source_key(&mut self, purpose: Purpose, pieces: &[Value]) -> SourceKey {
        let (place, detail) = match purpose {
            Purpose::GlobalEval => (Value::UNDEFINED, 0),
            Purpose::DirectEval(code, site) => (Value::cell(code), site),
            Purpose::Function(kind) => (Value::NULL, kind as usize),
        };
        let head = [Value::cell(self.realm), place, detail.into()];
        let atoms = pieces.iter().filter_map(|piece| piece.as_string()).map(|text| self.intern(text).into());
        head.into_iter().chain(atoms).collect()
    }
}
