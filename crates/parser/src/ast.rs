//! The syntax tree. Every node is `Copy` and is reached by indexing the [`Ast`](crate::Ast): `ast[id]`, `ast[list]`.
//!
//! Flat input gives deep trees in three places, which a consumer should walk with a loop: the left operands of
//! `a + b + c`, the objects and callees of `a.b().c()`, and the alternates of `if … else if …`.

use crate::arena::{Id, List};
use crate::names::Name;
use crate::scope::{BindingId, RefId, ScopeId, VarTarget};
use crate::source::Span;

pub type ExprId = Id<Expr>;
pub type StmtId = Id<Stmt>;
pub type FunctionId = Id<Function>;
pub type ClassId = Id<Class>;

#[derive(Clone, Copy, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    /// Without any parentheses around it.
    pub span: Span,
    /// `(f) = function () {}` does not name the function.
    pub parenthesized: bool,
    /// An array or object literal ends in a comma, which a pattern may not have after its rest element.
    pub(crate) trailing_comma: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum ExprKind {
    Null,
    Boolean(bool),
    Number(f64),
    String(Name),
    /// The digits have no prefix, separators or suffix.
    BigInt {
        digits: Name,
        radix: u8,
    },
    RegExp {
        pattern: Name,
        flags: Name,
    },
    Template(List<TemplatePart>),
    TaggedTemplate {
        tag: ExprId,
        parts: List<TemplatePart>,
    },
    Identifier(RefId),
    /// Resolves to no binding where `this` is the global object.
    This(RefId),
    NewTarget(RefId),
    ImportMeta,
    /// Elements may be `Spread` or `Hole`.
    Array(List<ExprId>),
    Hole,
    /// Only as an array element or an argument.
    Spread(ExprId),
    Object(List<Property>),
    /// A function expression or an arrow.
    Function(FunctionId),
    Class(ClassId),
    /// `object.name`. The name ends where the span does.
    Member {
        object: ExprId,
        name: Name,
        optional: bool,
    },
    /// `object[index]`
    Index {
        object: ExprId,
        index: ExprId,
        optional: bool,
    },
    /// `object.#name`
    PrivateMember {
        object: ExprId,
        name: RefId,
        optional: bool,
    },
    /// `#name in object`
    PrivateIn {
        name: RefId,
        object: ExprId,
    },
    /// `super.name`, whose key is a `String` expression, or `super[key]`.
    SuperMember {
        key: ExprId,
        this: RefId,
        home_object: RefId,
    },
    SuperCall {
        arguments: List<ExprId>,
        references: SuperCallReferences,
    },
    Call {
        callee: ExprId,
        arguments: List<ExprId>,
        kind: CallKind,
    },
    New {
        callee: ExprId,
        arguments: List<ExprId>,
    },
    /// Encloses a whole chain: an `optional` link inside that finds nothing makes this `undefined`.
    OptionalChain(ExprId),
    ImportCall {
        specifier: ExprId,
        options: Option<ExprId>,
    },
    Unary {
        op: UnaryOp,
        operand: ExprId,
    },
    /// The target is one that [`Pattern::Identifier`] or [`Pattern::Expr`] could hold.
    Update {
        op: UpdateOp,
        prefix: bool,
        target: ExprId,
    },
    Binary {
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
    },
    Logical {
        op: LogicalOp,
        left: ExprId,
        right: ExprId,
    },
    Conditional {
        test: ExprId,
        consequent: ExprId,
        alternate: ExprId,
    },
    /// The target is an identifier, a member expression or, in sloppy code, a call: that is evaluated, and then
    /// a ReferenceError is thrown.
    Assign {
        op: AssignOp,
        target: ExprId,
        value: ExprId,
    },
    /// `[a, b] = value` or `({ a, b } = value)`
    Destructure {
        target: Id<PatternElement>,
        value: ExprId,
    },
    Sequence(List<ExprId>),
    Yield {
        argument: Option<ExprId>,
        delegate: bool,
    },
    Await(ExprId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallKind {
    Plain,
    /// `callee?.()`
    Optional,
    /// The callee is spelled `eval`. The compiler keeps [`Ast::scope_chain`](crate::Ast::scope_chain) for the site.
    MaybeDirectEval,
}

/// The three hidden bindings that `super()` uses.
#[derive(Clone, Copy, Debug)]
pub struct SuperCallReferences(pub(crate) RefId);

impl SuperCallReferences {
    pub fn this(self) -> RefId {
        self.0
    }

    pub fn new_target(self) -> RefId {
        Id::new(self.0.index() + 1)
    }

    pub fn active_function(self) -> RefId {
        Id::new(self.0.index() + 2)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Minus,
    Plus,
    Not,
    BitNot,
    Typeof,
    Void,
    Delete,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UpdateOp {
    Increment,
    Decrement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Pow,
    Shl,
    Shr,
    UShr,
    BitAnd,
    BitOr,
    BitXor,
    Eq,
    NotEq,
    StrictEq,
    StrictNotEq,
    Lt,
    LtEq,
    Gt,
    GtEq,
    In,
    Instanceof,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LogicalOp {
    And,
    Or,
    Coalesce,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AssignOp {
    Assign,
    Binary(BinaryOp),
    Logical(LogicalOp),
}

/// A piece of text and the substitution after it, which only the last part lacks.
#[derive(Clone, Copy, Debug)]
pub struct TemplatePart {
    /// Missing only in a tagged template, for text with a malformed escape.
    pub cooked: Option<Name>,
    /// Empty unless the template is tagged.
    pub raw: Name,
    pub substitution: Option<ExprId>,
}

#[derive(Clone, Copy, Debug)]
pub enum PropertyKey {
    /// An identifier or a string, which may spell an array index.
    Name(Name),
    Number(f64),
    /// Also a BigInt literal.
    Computed(ExprId),
    /// Only in a class.
    Private(RefId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MethodKind {
    Method,
    Getter,
    Setter,
}

/// An entry of an object literal.
#[derive(Clone, Copy, Debug)]
pub enum Property {
    /// `key: value`, or shorthand.
    Value {
        key: PropertyKey,
        value: ExprId,
    },
    Method {
        key: PropertyKey,
        kind: MethodKind,
        function: FunctionId,
    },
    /// `__proto__: value`
    Prototype(ExprId),
    Spread(ExprId),
}

/// What a declaration binds or an assignment writes.
#[derive(Clone, Copy, Debug)]
pub enum Pattern {
    Identifier(RefId),
    /// Only in assignments: a member expression, a parenthesized identifier or, as the whole head of a sloppy
    /// `for`-`in` or `for`-`of`, a call.
    Expr(ExprId),
    /// A rest element, if any, is the last of the list.
    Array {
        elements: List<PatternElement>,
        has_rest: bool,
    },
    /// A rest element, if any, is the last of the list, and its key means nothing.
    Object {
        properties: List<PatternProperty>,
        has_rest: bool,
    },
    /// An elision in an array pattern.
    Hole,
}

#[derive(Clone, Copy, Debug)]
pub struct PatternElement {
    pub target: Pattern,
    pub default: Option<ExprId>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct PatternProperty {
    pub key: PropertyKey,
    pub value: PatternElement,
}

#[derive(Clone, Copy, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum StmtKind {
    /// Also an import, or an export that declares nothing.
    Empty,
    Debugger,
    Expr(ExprId),
    Block(Block),
    Declaration(Declaration),
    /// The place where a function was declared; it is created on entry to its scope. In a sloppy block, reaching
    /// this place copies the block's `binding` to the variable `copy_to`.
    Function {
        binding: BindingId,
        copy_to: Option<VarTarget>,
    },
    Class {
        target: RefId,
        class: ClassId,
    },
    /// `export default value`, also for a class without a name. An anonymous value is named "default".
    ExportDefault {
        target: RefId,
        value: ExprId,
    },
    If {
        test: ExprId,
        consequent: StmtId,
        alternate: Option<StmtId>,
    },
    While {
        test: ExprId,
        body: StmtId,
    },
    DoWhile {
        body: StmtId,
        test: ExprId,
    },
    /// `init` is a `Declaration` or an `Expr`. There is a scope if it declares lexically.
    For {
        scope: Option<ScopeId>,
        init: Option<StmtId>,
        test: Option<ExprId>,
        update: Option<ExprId>,
        body: StmtId,
    },
    /// The head's initializer exists only in a sloppy `for (var x = init in …)`. `declares` is `None` if the head
    /// is an assignment target. There is a scope if it declares lexically: `subject` is evaluated in one instance
    /// of it whose bindings stay uninitialized, and each iteration gets another.
    ForEach {
        kind: ForEachKind,
        scope: Option<ScopeId>,
        declares: Option<DeclarationKind>,
        head: Id<Declarator>,
        subject: ExprId,
        body: StmtId,
    },
    /// The discriminant is outside the scope.
    Switch {
        discriminant: ExprId,
        scope: ScopeId,
        cases: List<Case>,
    },
    Labeled {
        label: Name,
        body: StmtId,
    },
    Break(Option<Name>),
    Continue(Option<Name>),
    Return(Option<ExprId>),
    Throw(ExprId),
    Try(Id<Try>),
    /// The scope's one binding, [`Scope::object`](crate::Scope::object), holds the object.
    With {
        object: ExprId,
        scope: ScopeId,
        body: StmtId,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct Block {
    pub scope: ScopeId,
    pub body: List<StmtId>,
}

#[derive(Clone, Copy, Debug)]
pub struct Declaration {
    pub kind: DeclarationKind,
    pub declarators: List<Declarator>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeclarationKind {
    Var,
    Let,
    Const,
    Using,
    AwaitUsing,
}

#[derive(Clone, Copy, Debug)]
pub struct Declarator {
    pub target: Pattern,
    pub init: Option<ExprId>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ForEachKind {
    In,
    Of,
    AwaitOf,
}

#[derive(Clone, Copy, Debug)]
pub struct Case {
    /// `None` for `default`.
    pub test: Option<ExprId>,
    pub body: List<StmtId>,
}

#[derive(Clone, Copy, Debug)]
pub struct Try {
    pub block: Block,
    pub handler: Option<Catch>,
    pub finalizer: Option<Block>,
}

#[derive(Clone, Copy, Debug)]
pub struct Catch {
    /// Holds the parameter, and encloses the body's scope.
    pub scope: ScopeId,
    pub parameter: Option<Pattern>,
    pub body: Block,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionKind {
    /// Written with the `function` keyword.
    Normal,
    Arrow,
    Method,
    Getter,
    Setter,
    BaseConstructor,
    DerivedConstructor,
    /// The synthetic method that runs a class's instance fields, or its static fields and blocks.
    ClassInitializer,
}

/// What is known of a function without its body.
#[derive(Clone, Copy, Debug)]
pub struct FunctionInfo {
    /// What `toString` shows, except that a constructor shows its class.
    pub span: Span,
    pub kind: FunctionKind,
    pub is_async: bool,
    pub is_generator: bool,
    pub strict: bool,
    /// The `length` property.
    pub length: u32,
    /// It, or an arrow or eval inside it, may evaluate `super.x`, so its closure needs a home object.
    pub uses_home_object: bool,
    /// A constructor whose class has an instance initializer.
    pub has_instance_initializer: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Function {
    pub info: FunctionInfo,
    /// The name after the `function` keyword. Methods and anonymous functions are named by their context.
    pub name: Option<Name>,
    /// The scope whose environment the closure captures.
    pub enclosing_scope: Option<ScopeId>,
    pub code: FunctionCode,
}

#[derive(Clone, Copy, Debug)]
pub enum FunctionCode {
    /// Every inner function that is written in the source: see [`Ast::lazy_function`](crate::Ast::lazy_function).
    Lazy(LazyIndex),
    /// Only the function that [`parse_function`](crate::parse_function) was asked for.
    Parsed(FunctionBody),
    /// A class's initializer, whose code is in the members of the class, in this same tree. For instances it adds
    /// the private methods and then the fields; the static one runs the static fields and blocks in order.
    ClassInitializer { scope: ScopeId, class: ClassId, is_static: bool },
}

/// Which of its script's functions a lazy function is.
#[derive(Clone, Copy, Debug)]
pub struct LazyIndex(pub(crate) u32);

#[derive(Clone, Copy, Debug)]
pub struct FunctionBody {
    /// Holds the parameters and the hidden bindings. On entry, each binding is set up as its kind says.
    pub scope: ScopeId,
    /// A rest parameter, if any, is the last of the list.
    pub parameters: List<PatternElement>,
    pub has_rest: bool,
    /// All parameters are plain identifiers. In sloppy code two of them may then be the same binding.
    pub simple_parameters: bool,
    /// A scope of its own for the body, if the parameters contain expressions.
    pub body_scope: Option<ScopeId>,
    /// An arrow's expression is a `Return` here.
    pub statements: List<StmtId>,
}

#[derive(Clone, Copy, Debug)]
pub struct Class {
    pub span: Span,
    pub name: Option<Name>,
    /// Encloses the heritage and the body, and holds `binding`.
    pub scope: ScopeId,
    /// The class's own constant view of its name.
    pub binding: Option<BindingId>,
    pub heritage: Option<ExprId>,
    /// Encloses the members, and holds the private names and the stashes.
    pub body_scope: ScopeId,
    /// `None` asks for the default constructor.
    pub constructor: Option<FunctionId>,
    /// In source order, without the constructor.
    pub members: List<ClassMember>,
    /// Present if there are instance fields or private instance methods.
    pub instance_initializer: Option<FunctionId>,
    /// Present if there are static fields or blocks.
    pub static_initializer: Option<FunctionId>,
}

#[derive(Clone, Copy, Debug)]
pub struct ClassMember {
    pub kind: ClassMemberKind,
    pub is_static: bool,
    /// A hidden binding that carries a value from the class's definition to its initializer: the evaluated key of
    /// a computed field, or the closure of a private instance method or accessor.
    pub stash: Option<BindingId>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum ClassMemberKind {
    Method {
        key: PropertyKey,
        kind: MethodKind,
        function: FunctionId,
    },
    /// The value is in the initializer's scope; a computed key is in the class body's.
    Field {
        key: PropertyKey,
        value: Option<ExprId>,
    },
    /// Its scope is inside the static initializer's, and holds its `var`s too.
    StaticBlock(Block),
}
