//! The syntax tree. Every node is `Copy` and is reached by indexing the [`Ast`](crate::Ast): `ast[id]`, `ast[list]`.
//!
//! Flat input gives deep trees in three places, which a consumer should walk with a loop: the left operands of
//! `a + b + c`, the objects and callees of `a.b().c()`, and the alternates of `if … else if …`.

use crate::arena::{Id, List};
use crate::names::Name;
use crate::scope::{BindingId, RefId, ScopeId, VarTarget};
use crate::source::Span;

/// Names an [`Expr`].
pub type ExprId = Id<Expr>;
/// Names a [`Stmt`].
pub type StmtId = Id<Stmt>;
/// Names a [`Function`].
pub type FunctionId = Id<Function>;
/// Names a [`Class`].
pub type ClassId = Id<Class>;

/// An expression, with its place.
#[derive(Clone, Copy, Debug)]
pub struct Expr {
    /// What it is.
    pub kind: ExprKind,
    /// Without any parentheses around it.
    pub span: Span,
    /// `(f) = function () {}` does not name the function.
    pub parenthesized: bool,
    /// An array or object literal ends in a comma, which a pattern may not have after its rest element.
    pub(crate) trailing_comma: bool,
}

/// The forms of expression.
#[derive(Clone, Copy, Debug)]
pub enum ExprKind {
    /// `null`
    Null,
    /// `true` or `false`
    Boolean(bool),
    /// A number literal, which has no sign.
    Number(f64),
    /// A string literal, with its escapes resolved.
    String(Name),
    /// The digits have no prefix, separators or suffix.
    BigInt {
        /// The digits, most significant first.
        digits: Name,
        /// 2, 8, 10 or 16.
        radix: u8,
    },
    /// `/pattern/flags`
    RegExp {
        /// What is between the slashes.
        pattern: Name,
        /// The letters after the pattern.
        flags: Name,
    },
    /// A template literal without a tag.
    Template(List<TemplatePart>),
    /// ``tag`text` ``
    TaggedTemplate {
        /// The function that is called.
        tag: ExprId,
        /// The pieces of text, in order.
        parts: List<TemplatePart>,
    },
    /// The use of a variable.
    Identifier(RefId),
    /// Resolves to no binding where `this` is the global object.
    This(RefId),
    /// `new.target`
    NewTarget(RefId),
    /// `import.meta`
    ImportMeta,
    /// Elements may be `Spread` or `Hole`.
    Array(List<ExprId>),
    /// An elision in an array literal.
    Hole,
    /// Only as an array element or an argument.
    Spread(ExprId),
    /// An object literal.
    Object(List<Property>),
    /// A function expression or an arrow.
    Function(FunctionId),
    /// A class expression.
    Class(ClassId),
    /// `object.name`. The name ends where the span does.
    Member {
        /// What is to the left of the dot or bracket.
        object: ExprId,
        /// The property.
        name: Name,
        /// It is written with `?.`.
        optional: bool,
    },
    /// `object[index]`
    Index {
        /// What is to the left of the dot or bracket.
        object: ExprId,
        /// What is in the brackets.
        index: ExprId,
        /// It is written with `?.`.
        optional: bool,
    },
    /// `object.#name`
    PrivateMember {
        /// What is to the left of the dot or bracket.
        object: ExprId,
        /// The private name.
        name: RefId,
        /// It is written with `?.`.
        optional: bool,
    },
    /// `#name in object`
    PrivateIn {
        /// The private name.
        name: RefId,
        /// What is tested.
        object: ExprId,
    },
    /// `super.name`, whose key is a `String` expression, or `super[key]`.
    SuperMember {
        /// The property.
        key: ExprId,
        /// The receiver.
        this: RefId,
        /// The object whose prototype is searched.
        home_object: RefId,
    },
    /// `super(arguments)`
    SuperCall {
        /// In order. Any may be a `Spread`.
        arguments: List<ExprId>,
        /// The hidden bindings that it uses.
        references: SuperCallReferences,
    },
    /// `callee(arguments)`
    Call {
        /// What is called.
        callee: ExprId,
        /// In order. Any may be a `Spread`.
        arguments: List<ExprId>,
        /// How it is written.
        kind: CallKind,
    },
    /// `new callee(arguments)`
    New {
        /// What is called.
        callee: ExprId,
        /// In order. Any may be a `Spread`.
        arguments: List<ExprId>,
    },
    /// Encloses a whole chain: an `optional` link inside that finds nothing makes this `undefined`.
    OptionalChain(ExprId),
    /// `import(specifier, options)`
    ImportCall {
        /// Names the module.
        specifier: ExprId,
        /// The second argument.
        options: Option<ExprId>,
    },
    /// `op operand`
    Unary {
        /// The operator.
        op: UnaryOp,
        /// What the operator applies to.
        operand: ExprId,
    },
    /// The target is one that [`Pattern::Identifier`] or [`Pattern::Expr`] could hold.
    Update {
        /// The operator.
        op: UpdateOp,
        /// The operator comes first, so the result is the new value.
        prefix: bool,
        /// What is assigned or bound.
        target: ExprId,
    },
    /// `left op right`
    Binary {
        /// The operator.
        op: BinaryOp,
        /// The first operand.
        left: ExprId,
        /// The second operand.
        right: ExprId,
    },
    /// `left op right`, where `right` may be skipped.
    Logical {
        /// The operator.
        op: LogicalOp,
        /// The first operand.
        left: ExprId,
        /// The second operand.
        right: ExprId,
    },
    /// `test ? consequent : alternate`
    Conditional {
        /// The condition.
        test: ExprId,
        /// Runs if the condition is truthy.
        consequent: ExprId,
        /// Runs otherwise.
        alternate: ExprId,
    },
    /// The target is an identifier, a member expression or, in sloppy code, a call: that is evaluated, and then
    /// a ReferenceError is thrown.
    Assign {
        /// The operator.
        op: AssignOp,
        /// What is assigned or bound.
        target: ExprId,
        /// What it is given.
        value: ExprId,
    },
    /// `[a, b] = value` or `({ a, b } = value)`
    Destructure {
        /// What is assigned or bound.
        target: Id<PatternElement>,
        /// What it is given.
        value: ExprId,
    },
    /// Expressions joined by commas.
    Sequence(List<ExprId>),
    /// `yield argument`
    Yield {
        /// What is yielded.
        argument: Option<ExprId>,
        /// It is `yield*`.
        delegate: bool,
    },
    /// `await argument`
    Await(ExprId),
}

/// How a call is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallKind {
    /// `callee()`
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
    /// What the call initializes.
    pub fn this(self) -> RefId {
        self.0
    }

    /// What it passes on as `new.target`.
    pub fn new_target(self) -> RefId {
        Id::new(self.0.index() + 1)
    }

    /// The constructor whose parent is called.
    pub fn active_function(self) -> RefId {
        Id::new(self.0.index() + 2)
    }
}

/// A prefix operator that assigns nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    /// `-`
    Minus,
    /// `+`
    Plus,
    /// `!`
    Not,
    /// `~`
    BitNot,
    /// `typeof`
    Typeof,
    /// `void`
    Void,
    /// `delete`
    Delete,
}

/// An operator that steps its target by one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UpdateOp {
    /// `++`
    Increment,
    /// `--`
    Decrement,
}

/// An operator that evaluates both operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    /// `+`
    Add,
    /// `-`
    Sub,
    /// `*`
    Mul,
    /// `/`
    Div,
    /// `%`
    Rem,
    /// `**`
    Pow,
    /// `<<`
    Shl,
    /// `>>`
    Shr,
    /// `>>>`
    UShr,
    /// `&`
    BitAnd,
    /// `|`
    BitOr,
    /// `^`
    BitXor,
    /// `==`
    Eq,
    /// `!=`
    NotEq,
    /// `===`
    StrictEq,
    /// `!==`
    StrictNotEq,
    /// `<`
    Lt,
    /// `<=`
    LtEq,
    /// `>`
    Gt,
    /// `>=`
    GtEq,
    /// `in`
    In,
    /// `instanceof`
    Instanceof,
}

/// An operator that may skip its right operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LogicalOp {
    /// `&&`
    And,
    /// `||`
    Or,
    /// `??`
    Coalesce,
}

/// The operator of an assignment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AssignOp {
    /// `=`
    Assign,
    /// Such as `+=`.
    Binary(BinaryOp),
    /// Such as `??=`.
    Logical(LogicalOp),
}

/// A piece of text and the substitution after it, which only the last part lacks.
#[derive(Clone, Copy, Debug)]
pub struct TemplatePart {
    /// Missing only in a tagged template, for text with a malformed escape.
    pub cooked: Option<Name>,
    /// Empty unless the template is tagged.
    pub raw: Name,
    /// What is in the `${}` after the text.
    pub substitution: Option<ExprId>,
}

/// How a property or a class member is named.
#[derive(Clone, Copy, Debug)]
pub enum PropertyKey {
    /// An identifier or a string, which may spell an array index.
    Name(Name),
    /// A number literal.
    Number(f64),
    /// Also a BigInt literal.
    Computed(ExprId),
    /// Only in a class.
    Private(RefId),
}

/// Tells methods from accessors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MethodKind {
    /// `key() {}`
    Method,
    /// `get key() {}`
    Getter,
    /// `set key(value) {}`
    Setter,
}

/// An entry of an object literal.
#[derive(Clone, Copy, Debug)]
pub enum Property {
    /// `key: value`, or shorthand.
    Value {
        /// Its name.
        key: PropertyKey,
        /// What it is given.
        value: ExprId,
    },
    /// A method or an accessor.
    Method {
        /// Its name.
        key: PropertyKey,
        /// Whether it is an accessor.
        kind: MethodKind,
        /// The function.
        function: FunctionId,
    },
    /// `__proto__: value`
    Prototype(ExprId),
    /// `...source`
    Spread(ExprId),
}

/// What a declaration binds or an assignment writes.
#[derive(Clone, Copy, Debug)]
pub enum Pattern {
    /// A plain name.
    Identifier(RefId),
    /// Only in assignments: a member expression, a parenthesized identifier or, as the whole head of a sloppy
    /// `for`-`in` or `for`-`of`, a call.
    Expr(ExprId),
    /// A rest element, if any, is the last of the list.
    Array {
        /// In order.
        elements: List<PatternElement>,
        /// The last of the list is a rest element.
        has_rest: bool,
    },
    /// A rest element, if any, is the last of the list, and its key means nothing.
    Object {
        /// In order.
        properties: List<PatternProperty>,
        /// The last of the list is a rest element.
        has_rest: bool,
    },
    /// An elision in an array pattern.
    Hole,
}

/// A target with its default value, as in a parameter list.
#[derive(Clone, Copy, Debug)]
pub struct PatternElement {
    /// What is assigned or bound.
    pub target: Pattern,
    /// Evaluated if the value is `undefined`.
    pub default: Option<ExprId>,
    /// Where it is in the source.
    pub span: Span,
}

/// An entry of an object pattern.
#[derive(Clone, Copy, Debug)]
pub struct PatternProperty {
    /// The property that is read.
    pub key: PropertyKey,
    /// Where its value goes.
    pub value: PatternElement,
}

/// A statement, with its place.
#[derive(Clone, Copy, Debug)]
pub struct Stmt {
    /// What it is.
    pub kind: StmtKind,
    /// Where it is in the source.
    pub span: Span,
}

/// The forms of statement.
#[derive(Clone, Copy, Debug)]
pub enum StmtKind {
    /// Also an import, or an export that declares nothing.
    Empty,
    /// `debugger`
    Debugger,
    /// An expression, evaluated for its effects.
    Expr(ExprId),
    /// `{ … }`
    Block(Block),
    /// `var`, `let`, `const` or `using`.
    Declaration(Declaration),
    /// The place where a function was declared; it is created on entry to its scope. In a sloppy block, reaching
    /// this place copies the block's `binding` to the variable `copy_to`.
    Function {
        /// The name that it declares.
        binding: BindingId,
        /// The variable outside the block that gets the function too.
        copy_to: Option<VarTarget>,
    },
    /// A class declaration.
    Class {
        /// What is assigned or bound.
        target: RefId,
        /// The class.
        class: ClassId,
    },
    /// `export default value`, also for a class without a name. An anonymous value is named "default".
    ExportDefault {
        /// What is assigned or bound.
        target: RefId,
        /// What it is given.
        value: ExprId,
    },
    /// `if (test) consequent else alternate`
    If {
        /// The condition.
        test: ExprId,
        /// Runs if the condition is truthy.
        consequent: StmtId,
        /// Runs otherwise.
        alternate: Option<StmtId>,
    },
    /// `while (test) body`
    While {
        /// The condition.
        test: ExprId,
        /// What it runs.
        body: StmtId,
    },
    /// `do body while (test)`
    DoWhile {
        /// What it runs.
        body: StmtId,
        /// The condition.
        test: ExprId,
    },
    /// `init` is a `Declaration` or an `Expr`. There is a scope if it declares lexically.
    For {
        /// The scope that it opens.
        scope: Option<ScopeId>,
        /// Runs once, first.
        init: Option<StmtId>,
        /// The condition.
        test: Option<ExprId>,
        /// Runs after each iteration.
        update: Option<ExprId>,
        /// What it runs.
        body: StmtId,
    },
    /// The head's initializer exists only in a sloppy `for (var x = init in …)`. `declares` is `None` if the head
    /// is an assignment target. There is a scope if it declares lexically: `subject` is evaluated in one instance
    /// of it whose bindings stay uninitialized, and each iteration gets another.
    ForEach {
        /// What it takes from the subject.
        kind: ForEachKind,
        /// The scope that it opens.
        scope: Option<ScopeId>,
        /// The head's keyword.
        declares: Option<DeclarationKind>,
        /// What each iteration assigns.
        head: Id<Declarator>,
        /// What is after `in` or `of`.
        subject: ExprId,
        /// What it runs.
        body: StmtId,
    },
    /// The discriminant is outside the scope.
    Switch {
        /// What the cases are compared with.
        discriminant: ExprId,
        /// The scope that it opens.
        scope: ScopeId,
        /// In order.
        cases: List<Case>,
    },
    /// `label: body`
    Labeled {
        /// The name before the colon.
        label: Name,
        /// What it runs.
        body: StmtId,
    },
    /// `break`, perhaps with a label.
    Break(Option<Name>),
    /// `continue`, perhaps with a label.
    Continue(Option<Name>),
    /// `return`, perhaps with a value.
    Return(Option<ExprId>),
    /// `throw`
    Throw(ExprId),
    /// `try`
    Try(Id<Try>),
    /// The scope's one binding, [`Scope::object`](crate::Scope::object), holds the object.
    With {
        /// What is in the parentheses.
        object: ExprId,
        /// The scope that it opens.
        scope: ScopeId,
        /// What it runs.
        body: StmtId,
    },
}

/// Statements in braces.
#[derive(Clone, Copy, Debug)]
pub struct Block {
    /// The scope that it opens.
    pub scope: ScopeId,
    /// What it runs.
    pub body: List<StmtId>,
}

/// A statement that declares variables.
#[derive(Clone, Copy, Debug)]
pub struct Declaration {
    /// Its keyword.
    pub kind: DeclarationKind,
    /// In order.
    pub declarators: List<Declarator>,
}

/// The keyword of a declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeclarationKind {
    /// `var`
    Var,
    /// `let`
    Let,
    /// `const`
    Const,
    /// `using`
    Using,
    /// `await using`
    AwaitUsing,
}

/// One variable or pattern of a declaration.
#[derive(Clone, Copy, Debug)]
pub struct Declarator {
    /// What is assigned or bound.
    pub target: Pattern,
    /// What is after the `=`.
    pub init: Option<ExprId>,
    /// Where it is in the source.
    pub span: Span,
}

/// What a loop takes from its subject.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ForEachKind {
    /// `for (… in …)`
    In,
    /// `for (… of …)`
    Of,
    /// `for await (… of …)`
    AwaitOf,
}

/// One clause of a `switch`.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    /// `None` for `default`.
    pub test: Option<ExprId>,
    /// What it runs.
    pub body: List<StmtId>,
}

/// A `try` statement, which has a handler, a finalizer or both.
#[derive(Clone, Copy, Debug)]
pub struct Try {
    /// What is tried.
    pub block: Block,
    /// The `catch` clause.
    pub handler: Option<Catch>,
    /// The `finally` block.
    pub finalizer: Option<Block>,
}

/// A `catch` clause.
#[derive(Clone, Copy, Debug)]
pub struct Catch {
    /// Holds the parameter, and encloses the body's scope.
    pub scope: ScopeId,
    /// What gets the exception.
    pub parameter: Option<Pattern>,
    /// What it runs.
    pub body: Block,
}

/// How a function is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionKind {
    /// Written with the `function` keyword.
    Normal,
    /// `() => …`
    Arrow,
    /// A method of an object literal or a class.
    Method,
    /// `get key() {}`
    Getter,
    /// `set key(value) {}`
    Setter,
    /// The constructor of a class without `extends`.
    BaseConstructor,
    /// The constructor of a class with `extends`.
    DerivedConstructor,
    /// The synthetic method that runs a class's instance fields, or its static fields and blocks.
    ClassInitializer,
}

/// What is known of a function without its body.
#[derive(Clone, Copy, Debug)]
pub struct FunctionInfo {
    /// What `toString` shows, except that a constructor shows its class.
    pub span: Span,
    /// How it is written.
    pub kind: FunctionKind,
    /// It is written with `async`.
    pub is_async: bool,
    /// It is written with `*`.
    pub is_generator: bool,
    /// It is strict code.
    pub strict: bool,
    /// The `length` property.
    pub length: u32,
    /// It, or an arrow or eval inside it, may evaluate `super.x`, so its closure needs a home object.
    pub uses_home_object: bool,
    /// A constructor whose class has an instance initializer.
    pub has_instance_initializer: bool,
}

/// Any function, method or arrow.
#[derive(Clone, Copy, Debug)]
pub struct Function {
    /// What is known without its body.
    pub info: FunctionInfo,
    /// The name after the `function` keyword. Methods and anonymous functions are named by their context.
    pub name: Option<Name>,
    /// The scope whose environment the closure captures.
    pub enclosing_scope: Option<ScopeId>,
    /// Its code, or the way to get it.
    pub code: FunctionCode,
}

/// A function's code, as far as this tree has it.
#[derive(Clone, Copy, Debug)]
pub enum FunctionCode {
    /// Every inner function that is written in the source: see [`Ast::lazy_function`](crate::Ast::lazy_function).
    Lazy(LazyIndex),
    /// Only the function that [`parse_function`](crate::parse_function) was asked for.
    Parsed(FunctionBody),
    /// A class's initializer, whose code is in the members of the class, in this same tree. For instances it adds
    /// the private methods and then the fields; the static one runs the static fields and blocks in order.
    ClassInitializer {
        /// The scope that it opens.
        scope: ScopeId,
        /// The class.
        class: ClassId,
        /// It runs the static members.
        is_static: bool,
    },
}

/// Which of its script's functions a lazy function is.
#[derive(Clone, Copy, Debug)]
pub struct LazyIndex(pub(crate) u32);

/// The parameters and statements of a function.
#[derive(Clone, Copy, Debug)]
pub struct FunctionBody {
    /// Holds the parameters and the hidden bindings. On entry, each binding is set up as its kind says.
    pub scope: ScopeId,
    /// A rest parameter, if any, is the last of the list.
    pub parameters: List<PatternElement>,
    /// The last of the list is a rest element.
    pub has_rest: bool,
    /// All parameters are plain identifiers. In sloppy code two of them may then be the same binding.
    pub simple_parameters: bool,
    /// A scope of its own for the body, if the parameters contain expressions.
    pub body_scope: Option<ScopeId>,
    /// An arrow's expression is a `Return` here.
    pub statements: List<StmtId>,
}

/// A class declaration or expression.
#[derive(Clone, Copy, Debug)]
pub struct Class {
    /// Where it is in the source.
    pub span: Span,
    /// The name after the `class` keyword.
    pub name: Option<Name>,
    /// Encloses the heritage and the body, and holds `binding`.
    pub scope: ScopeId,
    /// The class's own constant view of its name.
    pub binding: Option<BindingId>,
    /// What is after `extends`.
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

/// An element of a class body.
#[derive(Clone, Copy, Debug)]
pub struct ClassMember {
    /// What it is.
    pub kind: ClassMemberKind,
    /// It belongs to the class and not to its instances.
    pub is_static: bool,
    /// A hidden binding that carries a value from the class's definition to its initializer: the evaluated key of
    /// a computed field, or the closure of a private instance method or accessor.
    pub stash: Option<BindingId>,
    /// Where it is in the source.
    pub span: Span,
}

/// The forms of class member.
#[derive(Clone, Copy, Debug)]
pub enum ClassMemberKind {
    /// A method or an accessor.
    Method {
        /// Its name.
        key: PropertyKey,
        /// Whether it is an accessor.
        kind: MethodKind,
        /// The function.
        function: FunctionId,
    },
    /// The value is in the initializer's scope; a computed key is in the class body's.
    Field {
        /// Its name.
        key: PropertyKey,
        /// Its initializer.
        value: Option<ExprId>,
    },
    /// Its scope is inside the static initializer's, and holds its `var`s too.
    StaticBlock(Block),
}
