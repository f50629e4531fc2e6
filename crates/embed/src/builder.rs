//! The choices that are made before an engine starts.

use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use surmise_runtime::{Hooks, Tuning, Vm};

use crate::limits::Clock;
use crate::module::HostLoader;
use crate::roots::Roots;
use crate::shield::Shielded;
use crate::{Console, Engine, Listener, ModuleLoader, console, test262, web};

/// When functions are compiled to machine code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Jit {
    /// Once they are hot, on a background thread.
    #[default]
    On,
    /// Never.
    Off,
    /// Almost at once, and on the engine's own thread, so that runs repeat exactly.
    Eager,
}

/// What runs the code.
#[derive(Clone, Copy)]
pub struct Backend {
    /// The interpreter and the standard library.
    pub hooks: Hooks,
    /// Called once for each engine, before any script runs.
    pub install_tiering: fn(&mut Vm, Jit, Tuning),
}

/// The choices that an engine passes on to those that it starts.
#[derive(Clone, Copy)]
pub(crate) struct Settings {
    backend: Backend,
    jit: Jit,
    max_polymorphism: usize,
    heap_limit: Option<usize>,
    timeout: Option<Duration>,
    stress_gc: bool,
    stress_deopt: bool,
    tuning: Tuning,
}

/// Describes an [`Engine`].
#[must_use]
pub struct Builder {
    settings: Settings,
    can_block: bool,
    #[cfg(feature = "explain")]
    pub(crate) observing: crate::observing::Observing,
    web_globals: bool,
    fails_on_rejection: bool,
    listener: Option<Box<dyn Listener>>,
    loader: Option<Box<dyn ModuleLoader>>,
    console: Option<Arc<dyn Console>>,
    test262_host: Option<Arc<dyn Console>>,
}

impl Builder {
    /// # Safety
    /// The backend's functions must keep the contracts that `surmise-runtime` gives for them.
    pub unsafe fn new(backend: Backend) -> Builder {
        Builder::with_settings(Settings {
            backend,
            jit: Jit::default(),
            max_polymorphism: Vm::DEFAULT_MAX_POLYMORPHISM,
            heap_limit: None,
            timeout: None,
            stress_gc: false,
            stress_deopt: false,
            tuning: Tuning::default(),
        })
    }

    pub(crate) fn with_settings(settings: Settings) -> Builder {
        Builder {
            settings,
            can_block: true,
            #[cfg(feature = "explain")]
            observing: Default::default(),
            web_globals: false,
            fails_on_rejection: false,
            listener: None,
            loader: None,
            console: None,
            test262_host: None,
        }
    }

    /// Has no effect in a build without the optimizer.
    pub fn jit(mut self, jit: Jit) -> Builder {
        self.settings.jit = jit;
        self
    }

    /// How many shapes an inline cache holds before it turns megamorphic.
    pub fn max_polymorphism(mut self, shapes: usize) -> Builder {
        self.settings.max_polymorphism = shapes;
        self
    }

    /// A script that keeps more than this alive ends with [`Error::OutOfMemory`](crate::Error::OutOfMemory).
    /// The default is 2 GB.
    pub fn heap_limit(mut self, bytes: usize) -> Builder {
        self.settings.heap_limit = Some(bytes);
        self
    }

    /// A call into the engine that takes longer than this ends with [`Error::TimedOut`](crate::Error::TimedOut).
    /// Calls that host functions make count toward the one that they are within.
    pub fn timeout(mut self, timeout: Duration) -> Builder {
        self.settings.timeout = Some(timeout);
        self
    }

    /// Collects garbage all the time and poisons what is freed, to find faults in the engine.
    pub fn stress_gc(mut self, on: bool) -> Builder {
        self.settings.stress_gc = on;
        self
    }

    /// Makes optimized code often leave through a guard that holds, and invalidates it during its calls, to find
    /// faults in the engine.
    pub fn stress_deopt(mut self, on: bool) -> Builder {
        self.settings.stress_deopt = on;
        self
    }

    /// Changes when and how code is optimized, to find faults in the engine.
    pub fn tuning(mut self, tuning: Tuning) -> Builder {
        self.settings.tuning = tuning;
        self
    }

    /// Receives the engine's decisions.
    pub fn listener(mut self, listener: impl Listener + 'static) -> Builder {
        self.listener = Some(Box::new(Shielded::<dyn Listener>::new(Box::new(listener))));
        self
    }

    /// Whether `Atomics.wait` may put the engine's thread to sleep, as it may by default. If not, it throws.
    pub fn can_block(mut self, can_block: bool) -> Builder {
        self.can_block = can_block;
        self
    }

    /// Lets scripts import.
    pub fn module_loader(mut self, loader: impl ModuleLoader + 'static) -> Builder {
        self.loader = Some(Box::new(loader));
        self
    }

    /// Gives scripts a `console`.
    pub fn console(mut self, console: impl Console + 'static) -> Builder {
        self.console = Some(Arc::new(console));
        self
    }

    /// Gives scripts `setTimeout`, `setInterval` and their `clear` functions, `queueMicrotask`, `performance`,
    /// `structuredClone`, `TextEncoder`, `TextDecoder`, `atob`, `btoa` and `DOMException`. Timers run wherever jobs do,
    /// such as in [`Engine::finish_jobs`], and a limit that stops a script cancels them.
    pub fn web_globals(mut self) -> Builder {
        self.web_globals = true;
        self
    }

    /// Whether a promise that is rejected, and still has no handler once the job queue is empty, makes the call that
    /// runs the jobs fail. By default only [`Engine::check_rejections`] reports it.
    pub fn fail_on_rejection(mut self, fails: bool) -> Builder {
        self.fails_on_rejection = fails;
        self
    }

    /// Gives scripts the `print` and `$262` that the conformance suite needs, which can start threads.
    pub fn test262_host(mut self, output: impl Console + 'static) -> Builder {
        self.test262_host = Some(Arc::new(output));
        self
    }

    /// Starts the engine.
    pub fn build(self) -> Engine {
        let Builder {
            settings,
            can_block,
            web_globals,
            fails_on_rejection,
            listener,
            loader,
            console,
            test262_host,
            ..
        } = self;
        // SAFETY: the engine gives out only rooted handles, and enters the machine for everything it does.
        let mut vm = unsafe { Vm::new(settings.backend.hooks) };
        // The first state is the quickest to find.
        vm.state::<Roots>();
        vm.max_polymorphism = settings.max_polymorphism;
        vm.stress_deopt = settings.stress_deopt;
        vm.heap.set_stress(settings.stress_gc);
        if let Some(bytes) = settings.heap_limit {
            vm.set_heap_limit(bytes);
        }
        vm.set_listener(listener);
        (settings.backend.install_tiering)(&mut vm, settings.jit, settings.tuning);
        #[cfg(feature = "explain")]
        self.observing.install(&mut vm);
        surmise_builtins::set_can_block(&mut vm, can_block);
        if let Some(loader) = loader {
            vm.set_module_loader(Rc::new(HostLoader(Shielded::new(loader))));
        }
        if let Some(console) = console {
            console::install(&mut vm, console);
        }
        if web_globals {
            web::install(&mut vm);
        }
        if fails_on_rejection {
            web::escalate_rejections(&mut vm);
        }
        if let Some(output) = test262_host {
            test262::install(&mut vm, settings, output);
        }
        Engine::new(vm, Clock::with_timeout(settings.timeout))
    }
}
