//! Runs a script in the interpreter and with the optimizer, and compares what it prints.

use std::fmt;
use std::num::NonZeroU32;
use std::str::FromStr;
use std::sync::{Arc, Mutex};

use surmise::{Builder, Jit, Tuning};
use surmise_generator::Program;

const UNCAUGHT: &str = "uncaught ";

/// How the optimizer is set for one run. It always compiles on the engine's thread, so that the run repeats exactly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mode {
    /// The optimizer's settings.
    pub tuning: Tuning,
    /// Whether optimized code is made to leave through guards that hold.
    pub stress_deopt: bool,
    /// Whether garbage is collected all the time.
    pub stress_gc: bool,
    /// How many shapes a cache holds, unless it is the default.
    pub max_polymorphism: Option<usize>,
}

impl Mode {
    /// Mostly one that lets the program warm up for a few calls, so that there is feedback to bet on.
    pub fn choose(seed: u64, program: &Program) -> Mode {
        // The program has used the seed's own sequence.
        let mut random = fastrand::Rng::with_seed(!seed);
        let warm_up = random.u32(1..5) * (4 + program.iterations_per_call()) / 4;
        let stress_deopt = random.u8(..4) == 0;
        let tuning = Tuning {
            warm_up: (random.u8(..32) > 0).then_some(warm_up),
            osr: random.u8(..5) == 0,
            prunes: random.u8(..4) > 0,
            exit_period: NonZeroU32::new(random.u32(..24)).filter(|_| stress_deopt),
            distrust_period: NonZeroU32::new(random.u32(1..4)).filter(|_| random.u8(..5) == 0),
        };
        let stress_gc = program.tests_the_collector() || random.u8(..16) == 0;
        let max_polymorphism = (random.u8(..16) == 0).then(|| random.usize(1..3));
        Mode { tuning, stress_deopt, stress_gc, max_polymorphism }
    }

    /// An engine with these settings.
    pub fn builder(self) -> Builder {
        let builder = surmise::builder().jit(Jit::Eager).tuning(self.tuning);
        let builder = builder.stress_deopt(self.stress_deopt).stress_gc(self.stress_gc);
        self.max_polymorphism.into_iter().fold(builder, Builder::max_polymorphism)
    }
}

/// A comment, for the first line of a script.
impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Tuning { warm_up, osr, prunes, exit_period, distrust_period } = self.tuning;
        f.write_str("// mode:")?;
        warm_up.iter().try_for_each(|calls| write!(f, " warm-up={calls}"))?;
        exit_period.iter().try_for_each(|guards| write!(f, " exit-period={guards}"))?;
        distrust_period.iter().try_for_each(|period| write!(f, " distrust-period={period}"))?;
        self.max_polymorphism.iter().try_for_each(|shapes| write!(f, " max-polymorphism={shapes}"))?;
        [(!osr, "no-osr"), (!prunes, "no-pruning"), (self.stress_deopt, "deopt"), (self.stress_gc, "gc")]
            .into_iter()
            .try_for_each(|(is_set, word)| if is_set { write!(f, " {word}") } else { Ok(()) })
    }
}

/// Reads the first line of a script. Without the comment, the mode is plain `--jit=eager`.
impl FromStr for Mode {
    type Err = Box<dyn std::error::Error + Send + Sync>;

    fn from_str(script: &str) -> Result<Mode, Self::Err> {
        let words = script.lines().next().and_then(|line| line.strip_prefix("// mode:")).unwrap_or_default();
        let mut mode = Mode::default();
        for word in words.split_whitespace() {
            match word.split_once('=').unwrap_or((word, "")) {
                ("warm-up", calls) => mode.tuning.warm_up = Some(calls.parse()?),
                ("exit-period", guards) => mode.tuning.exit_period = Some(guards.parse()?),
                ("distrust-period", period) => mode.tuning.distrust_period = Some(period.parse()?),
                ("max-polymorphism", shapes) => mode.max_polymorphism = Some(shapes.parse()?),
                ("no-osr", "") => mode.tuning.osr = false,
                ("no-pruning", "") => mode.tuning.prunes = false,
                ("deopt", "") => mode.stress_deopt = true,
                ("gc", "") => mode.stress_gc = true,
                _ => return Err(format!("a mode has no setting {word:?}").into()),
            }
        }
        Ok(mode)
    }
}

/// What the script and its jobs print, and the error that ends it, if any.
pub fn output(builder: Builder, script: &str) -> String {
    let printed = Arc::new(Mutex::new(String::new()));
    let lines = printed.clone();
    let engine = builder.console(move |_, text: &str| lines.lock().unwrap().extend([text, "\n"])).build();
    let ending = engine.eval(script, "test.js").and_then(|_| engine.finish_jobs()).err();
    std::mem::take(&mut *printed.lock().unwrap()) + &ending.map_or(String::new(), |error| format!("{UNCAUGHT}{error}"))
}

/// Fails with the place where the outputs first differ.
pub fn same_output(actual: &str, expected: &str) -> Result<(), String> {
    if actual == expected {
        return Ok(());
    }
    let same: String = actual.chars().zip(expected.chars()).take_while(|(a, b)| a == b).map(|pair| pair.0).collect();
    let skipped = same.chars().count().saturating_sub(30);
    let [actual, expected] = [actual, expected].map(|text| text.chars().skip(skipped).take(70).collect::<String>());
    Err(format!("line {} has {actual:?} instead of {expected:?}", same.matches('\n').count() + 1))
}

/// Checks that the script runs to its end, and that an engine from `optimizing` prints what the interpreter does.
pub fn tiers_agree(optimizing: Builder, script: &str) -> Result<(), String> {
    let expected = output(surmise::builder().jit(Jit::Off), script);
    if let Some((_, error)) = expected.rsplit_once(UNCAUGHT) {
        return Err(format!("the script ends early, with {}", error.escape_debug()));
    }
    same_output(&output(optimizing, script), &expected)
}
