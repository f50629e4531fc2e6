//! Running a linked graph, imports first.
//!
//! The walk finds cycles with Tarjan's algorithm, and the modules of a cycle share the fate of its root. A module
//! with a top-level `await`, and each one that depends on it, is left waiting, and goes on when its last import ends.

use surmise_bytecode::ResumeMode;

use super::{Module, ModuleCell, Modules, Status};
use crate::promise::{Outcome, Promise, Reaction};
use crate::*;

#[derive(Default)]
pub(super) struct Progress {
    /// The lowest position on the walk's stack that the module reaches.
    low_link: usize,
    cycle_root: Option<ModuleCell>,
    /// Its turn among the modules that wait, for as long as it is one.
    turn: Option<u64>,
    unfinished_imports: usize,
    waiting_importers: Vec<ModuleCell>,
    /// Made if an evaluation starts at this module.
    promise: Option<Gc<Instance<Promise>>>,
}

trace_fields!(Progress { cycle_root, waiting_importers, promise });

fn cycle_root(module: ModuleCell) -> ModuleCell {
    module.progress.cycle_root.unwrap_or(module)
}

fn has_failed(module: ModuleCell) -> bool {
    matches!(module.status, Status::Failed(_))
}

pub(super) fn evaluate(vm: &mut Vm, module: ModuleCell) -> JsResult<Gc<Instance<Promise>>> {
    let root = cycle_root(module);
    if let Some(promise) = root.progress.promise {
        return Ok(promise);
    }
    let mut walk = Walk::default();
    let result = walk.run(vm, root);
    let promise = vm.new_promise();
    promise.edit_untraced().mark_handled();
    root.edit(vm).progress.promise = Some(promise);
    match result {
        Ok(()) if root.status == Status::Evaluated => vm.settle_promise(promise, Ok(Value::UNDEFINED)),
        Ok(()) => {}
        Err(thrown) => {
            let error = vm.exception;
            walk.stack.iter().for_each(|module| module.edit(vm).status = Status::Failed(error));
            vm.settle_promise(promise, Err(error));
            vm.catch(thrown)?;
        }
    }
    Ok(promise)
}

struct Visit {
    module: ModuleCell,
    /// Where the module is on the stack.
    position: usize,
    next_request: usize,
}

#[derive(Default)]
struct Walk {
    path: Vec<Visit>,
    /// The modules whose cycles are not complete.
    stack: Vec<ModuleCell>,
}

impl Walk {
    fn run(&mut self, vm: &mut Vm, root: ModuleCell) -> JsResult<()> {
        if let Status::Failed(error) = root.status {
            return Err(vm.throw(error));
        } else if root.status == Status::Linked {
            self.enter(root);
        }
        while let Some(visit) = self.path.last_mut() {
            let Visit { module, position, next_request } = *visit;
            match module.requested.get(next_request) {
                Some(&import) if import.status == Status::Linked => self.enter(import),
                Some(&import) => {
                    visit.next_request += 1;
                    depend(vm, module, import)?;
                }
                None => {
                    self.path.pop();
                    self.leave(vm, module, position)?;
                }
            }
        }
        Ok(())
    }

    fn enter(&mut self, module: ModuleCell) {
        let (record, position) = (module.edit_untraced(), self.stack.len());
        (record.status, record.progress.low_link) = (Status::Evaluating, position);
        self.stack.push(module);
        self.path.push(Visit { module, position, next_request: 0 });
    }

    fn leave(&mut self, vm: &mut Vm, module: ModuleCell, position: usize) -> JsResult<()> {
        let blocked = module.progress.unfinished_imports > 0;
        if blocked || module.info.has_top_level_await {
            let waits = &mut vm.state::<Modules>().waits;
            *waits += 1;
            module.edit_untraced().progress.turn = Some(*waits);
        }
        if !blocked {
            execute(vm, module)?;
        }
        if module.progress.low_link == position {
            for member in self.stack.drain(position..) {
                let record = member.edit(vm);
                record.status = if record.progress.turn.is_some() { Status::Waiting } else { Status::Evaluated };
                record.progress.cycle_root = Some(module);
            }
        }
        Ok(())
    }
}

/// Takes note of an import that the walk has been to.
fn depend(vm: &mut Vm, module: ModuleCell, import: ModuleCell) -> JsResult<()> {
    if import.status == Status::Evaluating {
        module.edit_untraced().progress.low_link = module.progress.low_link.min(import.progress.low_link);
    }
    let awaited = cycle_root(import);
    if let (Status::Failed(error), _) | (_, Status::Failed(error)) = (import.status, awaited.status) {
        return Err(vm.throw(error));
    }
    if awaited.progress.turn.is_some() {
        module.edit_untraced().progress.unfinished_imports += 1;
        awaited.edit(vm).progress.waiting_importers.push(module);
    }
    Ok(())
}

/// Runs the module's body, as far as its first `await`.
fn execute(vm: &mut Vm, module: ModuleCell) -> JsResult<()> {
    let record = module.edit_untraced();
    record.code = None;
    let coroutine = record.coroutine.take().expect("a linked module runs once");
    if module.info.has_top_level_await {
        vm.when_settled(Promise::known(coroutine.driver), Reaction::new(body_ended, [Value::cell(module)]));
    }
    vm.resume(coroutine, ResumeMode::Next, Value::UNDEFINED).map(drop)
}

fn body_ended(vm: &mut Vm, data: &[Value; 3], outcome: Outcome) -> JsResult<()> {
    let module = Module::known(data[0]);
    if let Err(error) = outcome {
        fail(vm, module, error);
    } else if !has_failed(module) {
        conclude(vm, module, Ok(Value::UNDEFINED));
        for &ready in unblocked_by(vm, module).iter().filter(|&&ready| !has_failed(ready)) {
            match execute(vm, ready) {
                Ok(()) if ready.info.has_top_level_await => {}
                Ok(()) => conclude(vm, ready, Ok(Value::UNDEFINED)),
                Err(thrown) => vm.catch(thrown).map(|error| fail(vm, ready, error))?,
            }
        }
    }
    Ok(())
}

/// The modules that can run now that `finished` has, in their turns.
fn unblocked_by(vm: &mut Vm, finished: ModuleCell) -> List<ModuleCell> {
    let (mut ready, mut pending) = (Vec::new(), vec![finished]);
    while let Some(module) = pending.pop() {
        for &importer in &module.progress.waiting_importers {
            if has_failed(importer) || has_failed(cycle_root(importer)) {
                continue;
            }
            importer.edit_untraced().progress.unfinished_imports -= 1;
            if importer.progress.unfinished_imports == 0 {
                ready.push(importer);
                pending.extend((!importer.info.has_top_level_await).then_some(importer));
            }
        }
    }
    ready.sort_unstable_by_key(|module| module.progress.turn);
    List::from_slice(vm, &ready)
}

/// Fails a waiting module, and all that wait for it.
fn fail(vm: &mut Vm, first: ModuleCell, error: Value) {
    let mut pending = vec![first];
    while let Some(module) = pending.pop() {
        if !has_failed(module) {
            conclude(vm, module, Err(error));
            pending.extend(module.progress.waiting_importers.iter().rev());
        }
    }
}

fn conclude(vm: &mut Vm, module: ModuleCell, outcome: Outcome) {
    let record = module.edit(vm);
    (record.status, record.progress.turn) = (outcome.map_or_else(Status::Failed, |_| Status::Evaluated), None);
    if let Some(promise) = module.progress.promise {
        vm.settle_promise(promise, outcome);
    }
}
