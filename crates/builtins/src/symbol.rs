//! `Symbol`.

use surmise_runtime::*;

macro_rules! well_known {
    ($($name:literal),*) => {
        Member::Group(&[$(Member::Lazy { name: $name, attributes: Attributes::empty(), make: |vm| well_known(vm, $name) }),*])
    };
}

pub(crate) static DEFINITIONS: &[Definition] = &[
    Definition::function(
        Standard::Symbol,
        Builtin::constructor("Symbol", 0, construct),
        &[
            Member::prototype(Standard::SymbolPrototype),
            Member::method("for", 1, symbol_for),
            Member::method("keyFor", 1, key_for),
            well_known!("asyncDispose", "asyncIterator", "dispose", "hasInstance", "isConcatSpreadable", "iterator"),
            well_known!("match", "matchAll", "replace", "search", "species", "split"),
            well_known!("toPrimitive", "toStringTag", "unscopables"),
        ],
    ),
    Definition::object(
        Standard::SymbolPrototype,
        &[
            Member::standard("constructor", Standard::Symbol),
            Member::method("toString", 0, |vm, args| {
                this_symbol(vm, args).and_then(|symbol| descriptive_string(vm, symbol)).map(Value::from)
            }),
            Member::method("valueOf", 0, value_of),
            Member::getter("description", |vm, args| {
                Ok(this_symbol(vm, args)?.description().map_or(Value::UNDEFINED, Value::from))
            }),
            Member::Lazy {
                name: "[Symbol.toPrimitive]",
                attributes: Attributes::CONFIGURABLE,
                make: |vm| vm.new_native(&TO_PRIMITIVE).into(),
            },
            Member::tag("Symbol"),
        ],
    ),
];

static TO_PRIMITIVE: Builtin = Builtin::new("[Symbol.toPrimitive]", 1, value_of);

fn well_known(vm: &mut Vm, name: &str) -> Value {
    vm.symbols.named(name).expect("a well-known symbol").to_value(vm)
}

/// The symbols of `Symbol.for`, by their interned descriptions. No script can tell that a dead one is forgotten.
#[derive(Default)]
struct Registry {
    symbols: Shards<Gc<Symbol>>,
    /// Kept through the next minor collection, which then need not go through all.
    young: Vec<Gc<Symbol>>,
}

/// Of an interned string, which does not move.
fn hash_of(name: Option<Gc<Str>>) -> u64 {
    name.map_or(0, |name| (name.address() as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(16))
}

impl Trace for Registry {
    fn trace(&self, visitor: &mut Visitor) {
        if !visitor.is_full() {
            self.young.trace(visitor);
        }
    }

    fn sweep(&mut self, visitor: &mut Visitor) {
        self.young.clear();
        for table in self.symbols.tables().iter_mut().take_while(|_| visitor.is_full() && !visitor.is_hurried()) {
            table.retain(|symbol| visitor.is_marked(*symbol));
        }
    }
}

fn construct(vm: &mut Vm, args: &Args) -> JsResult {
    if !args.new_target().is_undefined() {
        return Err(vm.type_error("Symbol is not a constructor"));
    }
    let description = if args.get(0).is_undefined() { None } else { Some(vm.to_string(args.get(0))?) };
    Ok(vm.new_symbol(description).into())
}

fn symbol_for(vm: &mut Vm, args: &Args) -> JsResult {
    let name = vm.to_string(args.get(0))?;
    vm.watched(|store| store.prepare_key(name))?;
    let name = Some(vm.intern(name));
    let (hash, has_name) = (hash_of(name), |symbol: &Gc<Symbol>| symbol.description() == name);
    if let Some(&symbol) = vm.state::<Registry>().symbols.table_for(hash).find(hash, has_name) {
        return Ok(symbol.into());
    }
    let symbol = vm.new_symbol(name);
    symbol.mark_registered();
    let registry = vm.state::<Registry>();
    registry.symbols.insert(hash, symbol, |symbol| hash_of(symbol.description()));
    registry.young.push(symbol);
    Ok(symbol.into())
}

fn key_for(vm: &mut Vm, args: &Args) -> JsResult {
    let symbol = args.get(0);
    let symbol = symbol.as_symbol().ok_or_else(|| vm.type_error(format!("{} is not a symbol", vm.describe(symbol))))?;
    Ok(symbol.description().filter(|_| symbol.is_registered()).map_or(Value::UNDEFINED, Value::from))
}

fn value_of(vm: &mut Vm, args: &Args) -> JsResult {
    vm.this_primitive(args.this(), Types::SYMBOL, "Symbol")
}

fn this_symbol(vm: &mut Vm, args: &Args) -> JsResult<Gc<Symbol>> {
    Ok(value_of(vm, args)?.as_symbol().expect("its type was checked"))
}

/// `Symbol(description)`
pub(crate) fn descriptive_string(vm: &mut Vm, symbol: Gc<Symbol>) -> JsResult<Gc<Str>> {
    let [open, close] = ["Symbol(", ")"].map(|text| vm.new_string(text));
    let front = symbol.description().map_or(Ok(open), |description| vm.concat(open, description))?;
    vm.concat(front, close)
}
