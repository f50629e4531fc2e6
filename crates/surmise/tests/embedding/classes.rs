//! Rust types as classes.

use std::collections::HashMap;
use std::sync::mpsc::{self, Sender};

use surmise::{Engine, Error, Function, Instance, Object, Result, This, Trace, Tracer, Value};

use crate::{CHURN, Drops, engine, text, thrown};

#[derive(Trace)]
struct Account {
    owner: String,
    cents: u64,
}

#[surmise::class]
impl Account {
    const LIMIT: u64 = 1000;
    const NOBODY: Account = Account { owner: String::new(), cents: 0 };

    #[js(constructor)]
    fn new(owner: String, cents: Option<u64>) -> Result<Self, &'static str> {
        let cents = Some(cents.unwrap_or(0)).filter(|&cents| cents <= Self::LIMIT).ok_or("too rich")?;
        Ok(Account { owner, cents })
    }

    fn from_text(text: &str) -> Result<Account, std::num::ParseIntError> {
        Ok(Account { owner: "parsed".into(), cents: text.parse()? })
    }

    #[js(get)]
    fn owner(&self) -> &str {
        &self.owner
    }

    #[js(set)]
    fn set_owner(&mut self, owner: String) {
        self.owner = owner;
    }

    #[js(name = "valueOf")]
    fn cents(&self) -> u64 {
        self.cents
    }

    fn take_from(&mut self, other: &mut Account) {
        self.cents += std::mem::take(&mut other.cents);
    }

    fn while_changing(&mut self, engine: &Engine, source: &str) -> Result<Value> {
        engine.eval(source, "inner.js")
    }

    #[js(name = "[Symbol.iterator]")]
    fn digits(&self, engine: &Engine) -> Result<Value> {
        engine.array(self.cents.to_string().chars())?.call_method("values", ())
    }

    async fn doubled(this: This<Instance<Self>>, extra: u64) -> Result<u64> {
        this.with(|account| account.cents * 2 + extra)
    }

    #[js(skip)]
    fn rob(&mut self) {
        self.cents = 0;
    }
}

fn bank() -> Engine {
    let engine = engine();
    engine.register_class::<Account>().unwrap();
    text(&engine, "var a = new Account('a', 12), b = new Account('b', 30)");
    engine
}

#[test]
fn a_class_has_its_members() -> Result<()> {
    let engine = bank();
    assert_eq!(text(&engine, "a.owner += '!'; a.takeFrom(b); [a.owner, +a, +b, ...a]"), "a!,42,0,4,2");
    assert_eq!(
        text(&engine, "[Account.LIMIT, +Account.fromText('7'), Account.NOBODY instanceof Account]"),
        "1000,7,true"
    );
    assert_eq!(
        text(&engine, "[Account.name, Account.length, a.rob, `${a}`, Object.keys(a)]"),
        "Account,1,,[object Account],"
    );
    assert_eq!(engine.eval_as::<surmise::Promise>("a.doubled(1)", "test.js")?.wait::<u64>()?, 85);
    let child = "class Child extends Account { #n = 1; get more() { return this + this.#n } }; new Child('c', 5).more";
    assert_eq!(text(&engine, child), "6");
    engine.global()?.get::<Instance<Account>>("a")?.with_mut(Account::rob)?;
    assert_eq!(text(&engine, "+a"), "0");
    Ok(())
}

#[test]
fn misuse_is_thrown() {
    let engine = bank();
    for (source, error) in [
        ("Account('a')", "TypeError: Constructor Account requires 'new'"),
        ("new Account('a', 2000)", "Error: too rich"),
        (
            "new Account('a', -1)",
            "TypeError: Account(): argument 2 (cents): expected an integer that fits u64, found -1",
        ),
        ("a.valueOf.call({})", "TypeError: Account.valueOf(): this: expected an instance of Account, found an object"),
        (
            "a.takeFrom(1)",
            "TypeError: Account.takeFrom(): argument 1 (other): expected an instance of Account, found 1",
        ),
        ("a.takeFrom(a)", "TypeError: The object is already in use by the host"),
        ("a.whileChanging('a.owner')", "TypeError: The object is already in use by the host"),
        ("a.whileChanging('b.owner')", "nothing"),
    ] {
        assert_eq!(thrown(&engine, source), error);
    }
}

#[test]
fn a_borrow_outlasts_collections_and_panics() -> Result<()> {
    let engine = engine();
    let instance = engine.instance(Account { owner: "me".into(), cents: 1 })?;
    instance.with(|account| {
        text(&engine, CHURN);
        assert!(matches!(instance.with_mut(|_| ()), Err(Error::Borrowed)));
        assert_eq!(account.owner, "me");
    })?;
    assert!(std::panic::catch_unwind(|| instance.with_mut(|_| panic!("expected"))).is_err());
    instance.with_mut(Account::rob)
}

#[derive(Trace)]
enum Handler {
    Once(Option<Function>),
    Many { functions: Vec<Function> },
}

#[derive(Trace)]
struct Emitter {
    handlers: HashMap<String, Handler>,
    _token: Drops,
}

#[surmise::class]
impl Emitter {
    fn on(&mut self, event: String, function: Function, is_once: bool) {
        let handler = if is_once { Handler::Once(Some(function)) } else { Handler::Many { functions: vec![function] } };
        self.handlers.insert(event, handler);
    }

    fn emit(&mut self, event: &str) -> Result<Vec<Value>> {
        match self.handlers.get_mut(event) {
            Some(Handler::Once(function)) => function.take().iter().map(|function| function.call(())).collect(),
            Some(Handler::Many { functions }) => functions.iter().map(|function| function.call(())).collect(),
            None => Ok(Vec::new()),
        }
    }
}

fn emitters(drops: &Drops) -> Engine {
    let (engine, token) = (engine(), drops.clone());
    engine.register("emitter", move || Emitter { handlers: HashMap::new(), _token: token.clone() }).unwrap();
    let cycle =
        format!("const own = emitter(); own.on('e', () => {{ {CHURN} return own && n }}, n % 2 == 0); return own");
    text(&engine, &format!("function cycle(n) {{ {cycle} }}"));
    engine
}

#[test]
fn cycles_through_fields_are_collected_and_live_ones_are_not() -> Result<()> {
    let drops = Drops::default();
    let engine = emitters(&drops);
    text(&engine, "var kept = []; for (let n = 0; n < 300; n++) { const made = cycle(n); if (n < 4) kept.push(made) }");
    engine.collect_garbage()?;
    // A stale word on the stack may keep a few.
    assert!((290..=296).contains(&drops.count()), "{}", drops.count());
    assert_eq!(text(&engine, "kept.map(own => own.emit('e'))"), "0,1,2,3");
    assert_eq!(thrown(&engine, "new kept[0].constructor"), "TypeError: Emitter cannot be constructed");
    drop(engine);
    assert_eq!(drops.count(), 301);
    Ok(())
}

#[test]
fn a_clone_of_a_field_keeps_its_value_when_the_instance_is_unreachable() -> Result<()> {
    let engine = emitters(&Drops::default());
    let function = engine.eval_as::<Instance<Emitter>>("cycle(7)", "test.js")?.with(|emitter| {
        let Handler::Many { functions } = &emitter.handlers["e"] else { panic!("odd numbers last") };
        functions[0].clone()
    })?;
    text(&engine, CHURN);
    engine.collect_garbage()?;
    assert_eq!(function.call::<u8>(())?, 7);
    Ok(())
}

/// Does all that it should not within a collection.
struct Unruly {
    object: Object,
    report: Sender<(Object, Result<Value>)>,
}

impl Trace for Unruly {
    fn trace(&self, tracer: &mut Tracer<'_>) {
        (0..5).for_each(|_| self.object.trace(tracer));
        assert!(matches!(self.object.keys(), Err(Error::Busy)));
        std::panic::resume_unwind(Box::new(()));
    }
}

impl Drop for Unruly {
    fn drop(&mut self) {
        _ = self.report.send((self.object.clone(), self.object.get("x")));
        std::panic::resume_unwind(Box::new(()));
    }
}

#[surmise::class]
impl Unruly {}

#[test]
fn wrong_tracing_and_destructors_give_errors_and_no_dangling_values() -> Result<()> {
    let (engine, (report, reports)) = (surmise::builder().build(), mpsc::channel());
    for _ in 0..100 {
        engine.instance(Unruly { object: engine.object()?, report: report.clone() })?;
    }
    engine.collect_garbage()?;
    let (escaped, attempts): (Vec<Object>, Vec<_>) = reports.try_iter().unzip();
    assert!(attempts.len() > 90 && attempts.iter().all(|attempt| matches!(attempt, Err(Error::Busy))));
    assert!(escaped.iter().filter(|object| matches!(object.keys(), Err(Error::Collected))).count() > 80);
    engine.global()?.set("last", Unruly { object: engine.object()?, report })?;
    drop(engine);
    assert!(matches!(reports.try_iter().last(), Some((_, Err(Error::EngineDropped)))));
    Ok(())
}

#[derive(Trace)]
#[repr(align(64))]
struct Image(Vec<u8>);

#[surmise::class(name = "Picture")]
impl Image {
    #[js(constructor)]
    fn new() -> Image {
        Image(vec![0; 1 << 20])
    }

    #[js(external_bytes)]
    fn size(&self) -> usize {
        self.0.len()
    }
}

#[test]
fn the_memory_of_instances_counts_toward_the_limit() -> Result<()> {
    let engine = surmise::builder().heap_limit(16 << 20).build();
    engine.register_class::<Image>()?;
    text(&engine, "for (let i = 0; i < 100; i++) new Picture");
    let hoard = engine.eval("Array.from({ length: 100 }, () => new Picture)", "test.js");
    assert!(matches!(hoard, Err(Error::OutOfMemory { .. })));
    Ok(())
}
