//! Scopes, bindings and resolved references.
//!
//! Nothing is looked up by name in an environment at run time. A binding lives in a register unless it has a
//! [`slot`](Binding::slot), and a scope has an environment only if it has slots. The tree of a lazy function or
//! of direct eval code begins with copies of the enclosing scopes, holding just the bindings that it uses.

use crate::arena::{Id, List};
use crate::ast::{FunctionId, FunctionKind};
use crate::names::Name;

/// Names a [`Scope`].
pub type ScopeId = Id<Scope>;
/// Names a [`Binding`].
pub type BindingId = Id<Binding>;
/// Names a [`Reference`].
pub type RefId = Id<Reference>;

/// What opened a scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScopeKind {
    /// Has no bindings: what a script declares is global.
    Script,
    /// Holds what a module declares and imports.
    Module,
    /// Holds the lexical declarations of eval code, and its variables too if it is strict.
    Eval,
    /// Holds the parameters, and the body's declarations unless those have a `FunctionBody`.
    Function(FunctionKind),
    /// The body of a function whose parameters contain expressions.
    FunctionBody,
    /// A class's `static { … }`.
    StaticBlock,
    /// A block, or the head of a loop.
    Block,
    /// The cases of a `switch`.
    Switch,
    /// Holds the parameter of a `catch`.
    Catch,
    /// The body of a `with`.
    With,
    /// Holds a class's own name.
    Class,
    /// Holds a class's private names.
    ClassBody,
}

/// A region of code with bindings of its own.
#[derive(Clone, Copy, Debug)]
pub struct Scope {
    /// What opened it.
    pub kind: ScopeKind,
    /// The scope around it.
    pub parent: Option<ScopeId>,
    /// The size of its environment; it has none if this is zero.
    pub slot_count: u32,
    /// The number of environments from the outermost to this scope's, inclusive. The difference between two
    /// scopes' depths is the number of parent links between their environments.
    pub environment_depth: u32,
    /// The hidden binding of a `with` object or a var object.
    pub object: Option<BindingId>,
    /// The closures to create on entry, in source order.
    pub functions: List<HoistedFunction>,
    /// It directly holds a `using` or `await using` declaration.
    pub has_using: bool,
    /// It directly holds an `await using` declaration.
    pub has_await_using: bool,
    pub(crate) first_binding: Option<BindingId>,
    pub(crate) last_binding: Option<BindingId>,
    /// For a function or eval scope, the offset in the enclosing code before which it cannot run.
    pub(crate) created_at: u32,
    /// A function scope that holds only parameters, because the body has a scope of its own.
    pub(crate) parameters_only: bool,
    /// The nearest scope with an `object`, from this one outwards.
    pub(crate) nearest_object: Option<ScopeId>,
}

impl Scope {
    /// Whether any of its bindings lives on the heap.
    pub fn has_environment(&self) -> bool {
        self.slot_count != 0
    }
}

/// A function declaration, which takes effect on entry to its scope.
#[derive(Clone, Copy, Debug)]
pub struct HoistedFunction {
    /// What gets the closure.
    pub binding: BindingId,
    /// The function.
    pub function: FunctionId,
}

/// What declared a binding, and so how it starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BindingKind {
    /// Starts as `undefined`, or as a copy of [`Binding::initial_value`].
    Var,
    /// Declared by a function declaration, at the top of a function or in a block.
    Function,
    /// Also the name that a class declaration binds.
    Let,
    /// Also a `using` declaration, and a class's view of its own name. Assignment throws.
    Const,
    /// A name in a parameter list.
    Parameter,
    /// `simple` if the parameter is a plain identifier, which a `var` may redeclare.
    CatchParameter {
        /// It is a plain identifier.
        simple: bool,
    },
    /// Its slot is for the linker to fill. Assignment throws.
    Import,
    /// A function expression's own name, in the function's scope: starts as the callee. Assignment throws in
    /// strict code, and does nothing in sloppy code.
    FunctionName,
    /// Starts as the arguments object. If that is `mapped`, every parameter has a slot.
    Arguments {
        /// Its elements alias the parameters.
        mapped: bool,
    },
    /// Starts as the receiver: uninitialized in a derived constructor, which always has this binding, and
    /// `undefined` in a module.
    This,
    /// Starts as `new.target`.
    NewTarget,
    /// Starts as the callee's home object.
    HomeObject,
    /// Starts as the callee, for `super()`.
    ActiveFunction,
    /// Holds the object of a `with`.
    WithObject,
    /// Starts as an empty object without a prototype, on which sloppy direct eval declares its variables.
    VarObject,
    /// Starts as a fresh private name, described by the binding's name, `#` included.
    PrivateName {
        /// What it names.
        kind: PrivateKind,
        /// It belongs to the class and not to its instances.
        is_static: bool,
    },
    /// See [`ClassMember::stash`](crate::ast::ClassMember::stash).
    Stash,
}

/// What a private name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PrivateKind {
    /// `#x = …`
    Field,
    /// `#x() {}`
    Method,
    /// Only `get #x() {}`.
    Getter,
    /// Only `set #x(value) {}`.
    Setter,
    /// Both halves of an accessor.
    GetterAndSetter,
}

/// How the value of a binding can change within one instance of its scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mutability {
    /// It never changes once it is initialized.
    Constant,
    /// A `var` that is `undefined` until its only assignment runs, at most once. Any other value is final.
    AssignedOnce,
    /// It may change at any time.
    Mutable,
}

/// A declared name, or a hidden variable that the language needs.
#[derive(Clone, Copy, Debug)]
pub struct Binding {
    /// As it is written, or a spelling that no identifier has if it is hidden.
    pub name: Name,
    /// What declared it.
    pub kind: BindingKind,
    /// The scope that holds it.
    pub scope: ScopeId,
    /// Its place in its scope's environment, if an inner function, direct eval, a mapped arguments object or
    /// another module can see it.
    pub slot: Option<u32>,
    /// How its value can change.
    pub mutability: Mutability,
    /// Some use checks that it is initialized, so it must be marked uninitialized on each entry to its scope.
    pub needs_tdz: bool,
    /// For a `var` in a separate function body, the parameter of the same name.
    pub initial_value: Option<BindingId>,
    /// Uses from this source offset on find it initialized.
    pub(crate) initialized_at: u32,
    pub(crate) next_in_scope: Option<BindingId>,
    /// The binding of the same name that this one hides while its scope is being parsed.
    pub(crate) shadows: Option<BindingId>,
    /// Where it was last declared.
    pub(crate) declared_at: u32,
    pub(crate) captured: bool,
    /// A generator or async function in a block, which may not be declared twice even in sloppy code.
    pub(crate) unique: bool,
}

/// One use of a name.
#[derive(Clone, Copy, Debug)]
pub struct Reference {
    /// The name that is used.
    pub name: Name,
    /// `None` for a global.
    pub binding: Option<BindingId>,
    /// The binding may be uninitialized here. Never set on the name in a declaration.
    pub needs_tdz_check: bool,
    /// The objects of [`Ast::dynamic_objects`](crate::Ast::dynamic_objects) may have the name, and come first.
    pub dynamic: bool,
    /// The scope in which it is used.
    pub scope: ScopeId,
    /// Its offset in the source.
    pub position: u32,
    /// The unresolved use of the same name before this one.
    pub(crate) previous: Option<RefId>,
    pub(crate) access: Access,
    /// It is made by a function inside the one being parsed.
    pub(crate) from_inner_function: bool,
}

impl Reference {
    /// It is the name in a declaration, other than a `var` that is given a value.
    pub fn is_declaration(&self) -> bool {
        self.access == Access::Declare
    }

    /// Whether it assigns.
    pub fn is_write(&self) -> bool {
        self.access >= Access::WriteOnce
    }

    /// It stands for the uses that a lazy function makes of the name.
    pub fn is_from_inner_function(&self) -> bool {
        self.from_inner_function
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Access {
    /// The name in a declaration, other than a `var` that is given a value.
    Declare,
    Read,
    Private,
    WriteOnce,
    WriteRepeatedly,
}

/// Where a `var` lives that is not simply a binding of the scope that declares it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VarTarget {
    /// A binding of an enclosing scope.
    Binding(BindingId),
    /// A property of the var object that this hidden binding holds.
    VarObject {
        /// The hidden binding.
        object: BindingId,
        /// The property.
        name: Name,
    },
    /// A property of the global object.
    Global(Name),
}

/// Something that a script, or sloppy eval code, declares outside itself before it runs. Each name occurs once.
#[derive(Clone, Copy, Debug)]
pub struct TopLevelDeclaration {
    /// What is declared.
    pub name: Name,
    /// What declares it.
    pub kind: TopLevelKind,
    /// Always global for a script. A `Binding` exists already, so only a function has anything to do there.
    pub target: VarTarget,
    /// Its offset in the source.
    pub position: u32,
}

/// What made a [`TopLevelDeclaration`].
#[derive(Clone, Copy, Debug)]
pub enum TopLevelKind {
    /// `var`
    Var,
    /// The last declaration of the name.
    Function(FunctionId),
    /// A variable that exists only for a function in a block. If a global lexical declaration has the name, neither
    /// this nor the copy to it happens, and that is no error.
    BlockFunctionVar,
    /// Also a class.
    Let,
    /// `const`
    Const,
}
