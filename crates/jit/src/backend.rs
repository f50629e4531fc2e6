//! Cranelift: from a graph to executable memory.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use cranelift_codegen::isa::{OwnedTargetIsa, TargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{Context, ir};
use cranelift_frontend::FunctionBuilderContext;
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::Module;
use surmise_optimizer::{Graph, Linkage, Lowered};

/// One function in pages of its own, which are never writable and executable at once.
pub(crate) struct Executable {
    /// The lock is never taken. It lets two threads share the thunk.
    module: Option<Box<Mutex<JITModule>>>,
    pub address: usize,
    pub bytes: usize,
}

impl Drop for Executable {
    fn drop(&mut self) {
        // SAFETY: running code keeps its owner alive, and the owner holds this.
        self.module
            .take()
            .and_then(|module| module.into_inner().ok())
            .into_iter()
            .for_each(|module| unsafe { module.free_memory() });
    }
}

pub(crate) struct MachineCode {
    pub executable: Executable,
    pub lowered: Lowered,
    pub time: Duration,
    _thunk: Arc<Executable>,
}

/// A frame is pushed before the stack is checked, so it must fit in the margin below the limit.
const MAX_FRAME_BYTES: u32 = 32 << 10;

/// Why there is no code.
pub(crate) type Refusal = &'static str;

pub(crate) struct Backend {
    isa: OwnedTargetIsa,
    context: Context,
    builder: FunctionBuilderContext,
    thunk: Option<Arc<Executable>>,
}

impl Backend {
    pub fn new() -> Result<Backend, Refusal> {
        let mut flags = settings::builder();
        let verify = if cfg!(debug_assertions) { "true" } else { "false" };
        // The graph is optimized already, and Cranelift's own passes can take quadratic time over side exits.
        for (name, value) in [
            ("opt_level", "none"),
            ("enable_verifier", verify),
            ("preserve_frame_pointers", "true"),
            ("unwind_info", "false"),
            ("enable_probestack", if surmise_platform::NEEDS_STACK_PROBES { "true" } else { "false" }),
            ("probestack_strategy", "inline"),
        ] {
            flags.set(name, value).expect("Cranelift has the setting");
        }
        let isa = cranelift_native::builder()?
            .finish(settings::Flags::new(flags))
            .map_err(|_| "the processor is not supported")?;
        Ok(Backend { isa, context: Context::new(), builder: FunctionBuilderContext::new(), thunk: None })
    }

    pub fn compile(
        &mut self,
        graph: Graph,
        owner: u64,
        deoptimize: usize,
        countdown: Option<usize>,
    ) -> Result<MachineCode, Refusal> {
        let started = Instant::now();
        let thunk = match self.thunk.clone() {
            Some(thunk) => thunk,
            None => Arc::new(self.emit(surmise_optimizer::preserving_thunk)?.0),
        };
        self.thunk = Some(thunk.clone());
        let linkage = Linkage { owner, deoptimize, thunk: thunk.address, countdown };
        let (executable, lowered) =
            self.emit(|isa, function, builder| surmise_optimizer::lower(graph, linkage, isa, function, builder))?;
        Ok(MachineCode { executable, lowered, time: started.elapsed(), _thunk: thunk })
    }

    pub fn emit<T>(
        &mut self,
        fill: impl FnOnce(&dyn TargetIsa, &mut ir::Function, &mut FunctionBuilderContext) -> T,
    ) -> Result<(Executable, T), Refusal> {
        self.context.clear();
        let extra = fill(&*self.isa, &mut self.context.func, &mut self.builder);
        let module = JITModule::new(JITBuilder::with_isa(self.isa.clone(), cranelift_module::default_libcall_names()));
        let mut executable = Executable { module: Some(Box::new(Mutex::new(module))), address: 0, bytes: 0 };
        let module = executable.module.as_mut().and_then(|module| module.get_mut().ok()).expect("set just above");
        let id = module.declare_anonymous_function(&self.context.func.signature).map_err(|_| "Cranelift refused it")?;
        let defined = module.define_function(id, &mut self.context);
        debug_assert!(
            !matches!(defined, Err(cranelift_module::ModuleError::Compilation(_))),
            "{defined:?}\n{}",
            self.context.func
        );
        defined.map_err(|_| "Cranelift refused it")?;
        let frame = self.context.compiled_code().and_then(|code| code.buffer.frame_layout());
        if frame.is_some_and(|frame| frame.frame_to_fp_offset > MAX_FRAME_BYTES) {
            return Err("its frame is too large");
        }
        module.finalize_definitions().map_err(|_| "executable memory was refused")?;
        executable.address = module.get_finalized_function(id) as usize;
        executable.bytes = self.context.compiled_code().map_or(0, |code| code.code_buffer().len());
        Ok((executable, extra))
    }
}
