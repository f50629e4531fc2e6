//! `$262.agent`: further engines on threads of their own, which share buffers with the first.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use surmise_builtins::SharedBuffer;
use surmise_runtime::*;

use super::Host;
use crate::{Builder, Stream};

pub(super) static METHODS: &[Member] = &[
    Member::method("start", 1, start),
    Member::method("broadcast", 2, broadcast),
    Member::method("receiveBroadcast", 1, receive_broadcast),
    Member::method("report", 1, |vm, args| {
        let text = vm.to_string(args.get(0))?.to_lossy();
        vm.state::<Agent>().cluster.reports().push_back(text);
        Ok(Value::UNDEFINED)
    }),
    Member::method("getReport", 0, |vm, _| {
        let report = vm.state::<Agent>().cluster.reports().pop_front();
        Ok(report.map_or(Value::NULL, |text| vm.new_string(&text).into()))
    }),
    Member::method("sleep", 1, |vm, args| {
        thread::sleep(Duration::from_millis(vm.to_uint32(args.get(0))?.into()));
        Ok(Value::UNDEFINED)
    }),
    Member::method("monotonicNow", 0, |vm, _| {
        Ok((vm.state::<Agent>().cluster.epoch.elapsed().as_secs_f64() * 1000.0).into())
    }),
    // A thread ends by itself once it has nothing left to do.
    Member::method("leaving", 0, |_, _| Ok(Value::UNDEFINED)),
];

/// What all agents of one test share.
struct Cluster {
    epoch: Instant,
    reports: Mutex<VecDeque<String>>,
}

impl Default for Cluster {
    fn default() -> Cluster {
        Cluster { epoch: Instant::now(), reports: Mutex::default() }
    }
}

impl Cluster {
    fn reports(&self) -> MutexGuard<'_, VecDeque<String>> {
        self.reports.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

struct Broadcast {
    buffer: SharedBuffer,
    number: Option<f64>,
}

#[derive(Default)]
struct Agent {
    cluster: Arc<Cluster>,
    /// These channels hold nothing, so a send returns only once it has been received.
    started: Vec<SyncSender<Broadcast>>,
    inbox: Option<Receiver<Broadcast>>,
}

trace_fields!(Agent {});

fn start(vm: &mut Vm, args: &Args) -> JsResult {
    let source = vm.to_string(args.get(0))?.to_lossy();
    let (Host { settings, output }, cluster) = (Host::of(vm), vm.state::<Agent>().cluster.clone());
    let (outbox, inbox) = sync_channel(0);
    let run = move || {
        let console = output.clone();
        let engine =
            Builder::with_settings(settings).test262_host(move |stream, text: &str| console.line(stream, text)).build();
        let agent = Agent { cluster, started: Vec::new(), inbox: Some(inbox) };
        let joined = engine.enter(|vm| {
            *vm.state() = agent;
            Ok(())
        });
        if let Err(error) = joined.and_then(|()| engine.eval(&source, "<agent>")).and_then(|_| engine.finish_jobs()) {
            output.line(Stream::Errors, &error.to_string());
        }
    };
    thread::Builder::new().spawn(run).map_err(|error| vm.range_error(format!("Cannot start an agent: {error}")))?;
    vm.state::<Agent>().started.push(outbox);
    Ok(Value::UNDEFINED)
}

fn broadcast(vm: &mut Vm, args: &Args) -> JsResult {
    let buffer = SharedBuffer::of(args.get(0)).ok_or_else(|| vm.type_error("Only a SharedArrayBuffer can be sent"))?;
    let number = args.get(1).as_number();
    vm.state::<Agent>().started.retain(|agent| agent.send(Broadcast { buffer: buffer.clone(), number }).is_ok());
    Ok(Value::UNDEFINED)
}

fn receive_broadcast(vm: &mut Vm, args: &Args) -> JsResult {
    let callback = vm.expect_callable(args.get(0))?;
    let inbox = vm.state::<Agent>().inbox.as_ref().map(Receiver::recv);
    let Ok(Broadcast { buffer, number }) = inbox.ok_or_else(|| vm.type_error("The first agent receives nothing"))?
    else {
        // The agent that started this one is gone.
        return Ok(Value::UNDEFINED);
    };
    let buffer = buffer.wrap(vm);
    vm.call(callback, Value::UNDEFINED, &[buffer.into(), number.map_or(Value::UNDEFINED, Value::from)])
}
