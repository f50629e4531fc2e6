//! The shapes of generated code, as source text with holes.
//!
//! `@` and a letter is a hole; [`Piece::named`] lists the letters. In a function, `a` to `e` and `s` hold any value,
//! `i` counts the innermost loop, `o` is an object, `r` an array, `t` a typed array and `k` a function.
//!
//! A new rule must keep programs finite and small:
//! - A counted loop runs `@N` times and never assigns `i`. Any other loop is over `@R` or `@O`.
//! - Code with holes never escapes its statement, except to `spawn`, and `@F` names only earlier functions, so nothing recurses.
//! - A rule that can make a longer string is `growing`. Arrays stop at 24 elements, and keys come from a fixed set.
//! - Nothing depends on an error's message or on a function that engines may round differently.

mod ranges;
mod temporaries;

/// A kind of node. The first rule of each is the one that failures shrink to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    Statement,
    Value,
    Condition,
    Variable,
    Literal,
    Key,
    Index,
    Object,
    Array,
    Callee,
    /// Breaks an assumption about global state. It names no local variable.
    Mutation,
    /// A mutation between phases, made at once or from inside a later call.
    Change,
    /// What a phase passes to its function. `n` counts the calls, and `late` is true in the last quarter.
    Arguments,
    Argument,
    /// Which member of one of the prelude's lists a phase passes.
    Choice,
    Digit,
    /// An integer whose range an optimizer can follow.
    Whole,
    /// A statement about the temporaries `p`, `q` and `u`.
    Step,
    /// What a step stores.
    Part,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hole {
    One(Sort),
    /// A value that is used up at once, so it needs no `fit`.
    Operand,
    /// What a loop runs over.
    Iterated(Sort),
    Block,
}

impl Hole {
    pub fn sort(self) -> Sort {
        match self {
            Hole::One(sort) | Hole::Iterated(sort) => sort,
            Hole::Operand => Sort::Value,
            Hole::Block => Sort::Statement,
        }
    }
}

pub enum Piece {
    Text(&'static str),
    Hole(Hole),
    Trips,
    Label,
    Function,
}

impl Piece {
    fn named(letter: &str) -> Piece {
        let one = |sort| Piece::Hole(Hole::One(sort));
        match letter {
            "e" => one(Sort::Value),
            "q" => one(Sort::Condition),
            "v" => one(Sort::Variable),
            "l" => one(Sort::Literal),
            "k" => one(Sort::Key),
            "i" => one(Sort::Index),
            "o" => one(Sort::Object),
            "r" => one(Sort::Array),
            "c" => one(Sort::Callee),
            "m" => one(Sort::Mutation),
            "a" => one(Sort::Argument),
            "p" => one(Sort::Choice),
            "d" => one(Sort::Digit),
            "w" => one(Sort::Whole),
            "s" => one(Sort::Step),
            "x" => one(Sort::Part),
            "n" => Piece::Hole(Hole::Operand),
            "b" => Piece::Hole(Hole::Block),
            "R" => Piece::Hole(Hole::Iterated(Sort::Array)),
            "O" => Piece::Hole(Hole::Iterated(Sort::Object)),
            "N" => Piece::Trips,
            "L" => Piece::Label,
            "F" => Piece::Function,
            unknown => panic!("the grammar has no hole @{unknown}"),
        }
    }
}

#[derive(Debug)]
pub struct Rule {
    pub weight: u32,
    /// About how often the holes are evaluated.
    pub repeats: u64,
    pub grows: bool,
    text: &'static str,
}

impl Rule {
    pub fn pieces(&self) -> impl Iterator<Item = Piece> {
        let mut parts = self.text.split('@');
        let start = parts.next().map(Piece::Text);
        start.into_iter().chain(parts.flat_map(|part| [Piece::named(&part[..1]), Piece::Text(&part[1..])]))
    }
}

const fn rule(weight: u32, text: &'static str) -> Rule {
    Rule { weight, repeats: 1, grows: false, text }
}

const fn growing(weight: u32, text: &'static str) -> Rule {
    Rule { grows: true, ..rule(weight, text) }
}

const fn repeating(weight: u32, repeats: u64, text: &'static str) -> Rule {
    Rule { repeats, ..rule(weight, text) }
}

impl Sort {
    pub fn rules(self) -> &'static [Rule] {
        match self {
            Sort::Statement => STATEMENTS,
            Sort::Value => VALUES,
            Sort::Condition => CONDITIONS,
            Sort::Variable => VARIABLES,
            Sort::Literal => LITERALS,
            Sort::Key => KEYS,
            Sort::Index => INDICES,
            Sort::Object => OBJECTS,
            Sort::Array => ARRAYS,
            Sort::Callee => CALLEES,
            Sort::Mutation => MUTATIONS,
            Sort::Change => CHANGES,
            Sort::Arguments => ARGUMENT_LISTS,
            Sort::Argument => ARGUMENTS,
            Sort::Choice => CHOICES,
            Sort::Digit => DIGITS,
            Sort::Whole => ranges::WHOLES,
            Sort::Step => temporaries::STEPS,
            Sort::Part => temporaries::PARTS,
        }
    }
}

const STATEMENTS: &[Rule] = &[
    rule(10, "s = (s + @n) | 0;"),
    rule(12, "@v = @e;"),
    rule(8, "note(@e);"),
    rule(5, "s -= @n;"),
    rule(3, "s = fit(s + @n);"),
    rule(2, "{ let x = @v; x += @n; @v = fit(x); }"),
    rule(8, "if (@q) {@b} else {@b}"),
    rule(2, "if (@q) return @e;"),
    rule(1, "if (@n === 77) throw @e;"),
    rule(3, "switch (@n & 3) { case 0: {@b} case 1: s++; break; default: {@b} case 2: s--; }"),
    rule(2, r#"switch (@e) { case @l: {@b} break; case "7": case 1: s++; break; case @v: {@b} }"#),
    repeating(5, 4, "for (let i = 0; i < @N; i++) {@b}"),
    repeating(2, 9, "for (let i = @N; i-- > 0;) { if (@q) continue; {@b} if (@q) break; }"),
    repeating(1, 3, "{ let i = 0; do {@b} while (++i < @N && @q); }"),
    repeating(2, 2000, "for (let i = 0; i < @N; i++) { s = (s + @n) | 0; if (i === @N - 100) { @m } {@b} }"),
    repeating(
        2,
        2000,
        "for (let i = 0, x = 0; i < @N; i++) { x = fit(x + @n); if (i === @N - 100) x = @v = @l; s = x; {@b} }",
    ),
    repeating(1, 2000, "{ let i = 0; while (i++ < @N) { s = tally(s, @c(i, @e)); {@b} } }"),
    repeating(
        2,
        12,
        "@L: for (let j = 0; j < @N; j += 3) for (let i = j; i < j + 3; i++) { if (@q) continue @L; {@b} if \
         (@q) break @L; }",
    ),
    repeating(
        1,
        1800,
        "@L: for (let j = 0; j < @N; j += 30) for (let i = j; i < j + 30 && i < @N; i++) { s ^= @n; if (i % \
         37 === 36) continue @L; {@b} }",
    ),
    rule(1, "@L: { {@b} if (@q) break @L; s++; }"),
    repeating(3, 12, "for (let list = @R, i = 0; i < list.length; i++) { s = tally(s, list[i]); {@b} }"),
    repeating(1, 8, "for (let i = 0; i <= @N; i++) { t[i] = @n; s = tally(s, t[i]); }"),
    repeating(3, 12, "for (let e of @R) { note(e); {@b} }"),
    repeating(1, 12, "for (let [i, e] of @R.entries()) { if (@q) break; {@b} }"),
    repeating(2, 6, "for (let e in @O) { note(e); {@b} }"),
    repeating(1, 12, "for (let e in @R) s = tally(s, r[e]);"),
    repeating(2, 12, "@R.forEach((e, i) => { s = tally(s, e); {@b} });"),
    rule(3, "try {@b} catch (error) { note(error); {@b} }"),
    rule(2, "try { {@b} if (@q) throw new TypeError(); s++; } catch (error) { note(error); } finally {@b}"),
    repeating(1, 3, "for (let i = 0; i < @N; i++) try { if (@q) continue; {@b} if (@q) break; } finally { s++; }"),
    rule(1, "try { s = tally(s, @v.x.y); } catch (error) { note(error); }"),
    rule(1, "try { if (@q) s = tally(s, unborn); } catch (error) { note(error); }"),
    rule(
        1,
        "try { const early = () => later; if (@q) early(); let later = @e; s = tally(s, early()); } catch \
         (error) { note(error); }",
    ),
    rule(7, "@o.@k = @e;"),
    rule(2, "@o[keys[@n & 7]] = @e;"),
    rule(2, "@o.@k -= @n;"),
    rule(1, "@o.@k ??= @e;"),
    rule(2, "delete @o.@k;"),
    rule(3, "o = { __proto__: protos[0], x: @e, y: @e };"),
    rule(1, "o = { @k: @e, [keys[@n & 7]]: @e, m: @c };"),
    rule(1, "o = { ...@o, @k: @e, m: @c };"),
    rule(1, "o = { get x() { return poke(@v); }, set x(value) { c = value; }, y: @e, m: @c };"),
    rule(2, "o = new Point(@e, @e);"),
    rule(1, "o = new Base(@e, @e);"),
    rule(2, "o = new Derived(@e, @e);"),
    rule(1, "s = tally(s, new (@q ? Point : Either)(@e, @e).x);"),
    rule(2, "{ const p = { x: @e, y: @e }; {@b} p.x -= 1; s = tally(s, p.x); if (@q) note(p); }"),
    rule(1, "{ const p = [@e, @e]; {@b} s = tally(s, p[1]); if (@q) r = p; }"),
    rule(
        1,
        "{ class Local extends Derived { v = @v; constructor(e) { super(e, @e); } get u() { return @e; } \
         m(e) { return super.m(@e) - this.u - this.v; } } s = tally(s, new Local(@e).m(@e)); }",
    ),
    rule(5, "@r[@i] = @e;"),
    rule(3, "if (r.length < 24) r.push(@e);"),
    rule(1, "if (r.length < 24) r.unshift(@e);"),
    rule(1, "r.length = @n & 15;"),
    rule(1, "delete @r[@i];"),
    rule(2, "r = [@e, @e, @e];"),
    rule(1, "r = [@e, , @e];"),
    rule(1, "r = [@e, ...@r].slice(0, 24);"),
    repeating(2, 12, "r = @R.map((e, i) => @e);"),
    repeating(1, 12, "r = @R.filter((e, i) => @q);"),
    rule(3, "t[@i] = @e;"),
    rule(1, "t[@i]++;"),
    rule(1, "k = @c;"),
    rule(2, "[@v, @v] = [@e, @e];"),
    rule(1, "[@v, @v = @e, ...r] = @r;"),
    rule(2, "({ x: @v, @k: @v = @e } = @o);"),
    rule(1, "{ const { x, ...rest } = @o; note(rest); s = tally(s, x); }"),
    repeating(3, 2, "{ const inner = (e) => { {@b} return @e; }; s = tally(s, inner(@e)); @v = @e; note(inner(@e)); }"),
    rule(1, "{ const set = (value) => { @v = value; }; if (@q) set(@l); }"),
    repeating(
        1,
        3,
        "{ const later = []; for (let i = 0; i < @N; i++) later.push(() => i - @n); {@b} for (const get of \
         later) s = tally(s, get()); }",
    ),
    rule(1, "(function (a, b) { arguments[0] = @e; b = @e; note(a); note(arguments[1]); {@b} })(@e, @e);"),
    repeating(1, 4, "for (let e of steps(@v)) { s = tally(s, e); if (@q) break; {@b} }"),
    rule(
        1,
        "{ const it = steps(@e); it.next(); s = tally(s, it.next(@e).value); note(@q ? it.return(@e) : \
         it.next()); }",
    ),
    repeating(
        1,
        3,
        "{ const it = (function* () { for (let i = 0; i < @N; i++) { c = yield @e; {@b} } })(); for (let j = \
         0; j < 4; j++) note(it.next(j).value); }",
    ),
    rule(2, "if (++effects % 701 === 0) { @m }"),
    rule(
        22,
        "{ let p = { x: @w, y: d }, q = { x: 1, y: @v }, u = [@w, 2, 3]; @s @s @s s = tally(tally(s, p.x), \
         u[0]); if (@q) note(q); }",
    ),
    rule(
        14,
        "{ let p = new Vec(@w, 0.5), q = p.plus(p), u = []; @s @s @s s = tally(tally(s, p.y), q.x); if (a % \
         50 === 49) note(u); }",
    ),
    rule(8, "{ let p = { x: 0, y: 0 }, q = p, u = [d, 1.5]; @s @s note(p === q); note(p.x); note(u[1]); }"),
    rule(10, "s = tally(s, @w);"),
    rule(4, "@v = @w;"),
    rule(
        2,
        "switch (@w) { case 0: s++; case 1: s--; break; case 2: c = 1; break; case 3: {@b} case 4: case 5: d \
         = 2; break; case 7: s = 0; }",
    ),
    repeating(2, 6, "for (let i = @w & 3, j = @N; i < j; i += 2, j--) { s = tally(s, @w); {@b} }"),
    repeating(1, 6, "for (let i = 2147483647 - @N + (a & 1) * 2, j = 0; j < @N; i++, j++) s = tally(s, i);"),
    repeating(1, 6, "{ let i = 0, j = 0; do do { j++; {@b} } while (j & 1); while ((i += 2) < @N); }"),
    repeating(
        2,
        8,
        "{ let kept = 0; for (let j = 0; j < @N; j += 4) { note(kept); for (let i = 0; i < 4; i++) { const e \
         = values[(a + i) & 15]; if (@q || typeof e === 'number') break; kept = e; } } }",
    ),
    repeating(3, 12, "for (let i = 0; i < @N; i++) { const one = crowd[i]; s = tally(s, one.x); one.@k = @e; }"),
    repeating(3, 5, "for (let i = 0; i < @N; i++) s = tally(s, figures[i].area(@w));"),
    rule(
        2,
        "spawn(async () => { let x = @e; for (let i = 0; i < 3; i++) try { x = tally(x, await @e); {@b} } \
         catch (error) { note(error); } return x; });",
    ),
    rule(
        1,
        "spawn(async () => { for await (const e of ticks(@v)) { note(e); if (@q) break; } return \
         Promise.resolve(@e).then(note); });",
    ),
];

const VALUES: &[Rule] = &[
    rule(6, "@l"),
    rule(50, "@v"),
    rule(14, "i"),
    rule(8, "@d"),
    rule(10, "@o.@k"),
    rule(6, "@r[@i]"),
    rule(2, "@r.length"),
    rule(4, "t[@i]"),
    rule(2, "scale"),
    growing(14, "(@n + @n)"),
    rule(8, "(@n - @n)"),
    rule(8, "(@n * @n)"),
    rule(4, "(@n / @n)"),
    rule(5, "(@n % @n)"),
    rule(2, "(@n % @d)"),
    rule(2, "(@n / @d | 0)"),
    rule(1, "((@n & 15) ** (@n & 7))"),
    rule(3, "(@n & @n)"),
    rule(3, "(@n | @n)"),
    rule(3, "(@n ^ @n)"),
    rule(3, "(@n << @n)"),
    rule(2, "(@n >> @n)"),
    rule(3, "(@n >>> @n)"),
    rule(2, "(@n >>> 0)"),
    rule(3, "(- @n)"),
    rule(1, "(+ @n)"),
    rule(1, "(~ @n)"),
    rule(2, "(@v++)"),
    rule(1, "(--@v)"),
    rule(1, "(@v *= @n)"),
    rule(2, "(@v = @e)"),
    rule(1, "(@v ||= @e)"),
    rule(1, "(typeof @n)"),
    rule(3, "(@q)"),
    rule(6, "(@q ? @e : @e)"),
    rule(1, "(@e && @e)"),
    rule(1, "(@e || @e)"),
    rule(1, "(@e ?? @e)"),
    rule(2, "poke(@e)"),
    rule(2, "Math.abs(@n)"),
    rule(2, "Math.floor(@n)"),
    rule(1, "Math.ceil(@n)"),
    rule(2, "Math.round(@n)"),
    rule(1, "Math.trunc(@n)"),
    rule(1, "Math.sign(@n)"),
    rule(1, "Math.sqrt(@n)"),
    rule(1, "Math.fround(@n)"),
    rule(1, "Math.clz32(@n)"),
    rule(2, "Math.imul(@n, @n)"),
    rule(2, "Math.min(@n, @n)"),
    rule(2, "Math.max(@n, @n, @n)"),
    rule(1, "Math.max(...@r)"),
    rule(1, "Number(add(BigInt(@n | 0), 1n) * 3n)"),
    rule(2, "@v?.@k"),
    rule(1, "@v?.length"),
    rule(1, "@v?.[@i]"),
    rule(2, "@o[keys[@n & 7]]"),
    rule(2, "@r[@n]"),
    rule(1, "t[@n]"),
    rule(1, "values[@n & 15]"),
    rule(1, "({ x: @e, y: @e })"),
    rule(1, "[@e, @e]"),
    rule(1, "@r.pop()"),
    rule(1, "@r.shift()"),
    rule(1, "@r.at(@n)"),
    rule(1, "@r.indexOf(@e)"),
    growing(1, "@r.join()"),
    repeating(2, 12, "@R.reduce((c, e, i) => @e, @v)"),
    repeating(1, 12, "@R.findIndex((e, i) => @q)"),
    growing(2, "`${@n}:${@n}`"),
    rule(1, "`${@n}`.length"),
    rule(2, "`${@n}`.charCodeAt(@i)"),
    rule(1, "`${@n}`[@i]"),
    rule(1, r#""aé\u20ac\ud83d\ude00".charAt(@n)"#),
    rule(1, r#""aé\u20ac\ud83d\ude00".codePointAt(@i)"#),
    rule(1, r#""0123456789".slice(@n, @n)"#),
    rule(1, r#""0123456789".substring(@n)"#),
    rule(1, r#""0123456789".indexOf(@n)"#),
    rule(1, "String.fromCharCode(@n & 0x13f)"),
    rule(1, "parseInt(@n)"),
    rule(7, "@c(@e, @e)"),
    rule(1, "@c(@e)"),
    rule(5, "@o.m(@e, @e)"),
    rule(1, "@c.call(@o, @e, @e)"),
    rule(1, "@c.apply(@o, @r)"),
    rule(1, "@c.bind(@o, @e)(@e)"),
    rule(1, "@c(@e, ...@r)"),
    rule(1, "total.apply(null, [arguments.length, @e])"),
    rule(1, "arguments[@n & 1]"),
    rule(1, "((...rest) => rest[@i])(@e, @e, @e)"),
    rule(1, "(function () { return count.apply(this, arguments); })(@e, @e, @e)"),
    rule(10, "@F(@e, @e, @o, @r, t, k)"),
    rule(2, "@F(i, b, o, r, t, k)"),
    rule(14, "@w"),
    rule(3, "crowd[@w & 15].@k"),
    rule(1, "crowd[a & 15][keys[@v & 3]]"),
    rule(3, "figures[(@v & 7) % 5].area(@e)"),
    rule(1, "figures[@v & 3].size"),
    rule(2, "scalers[@v & 3](@n)"),
    rule(1, "scaler(@v)(@n)"),
    rule(1, "getters[@v & 3](@o)"),
    rule(1, "isNaN(@n)"),
    rule(1, "Number.isNaN(@n)"),
    rule(1, "t.length"),
    rule(1, "Math.pow(@n & 7, 2)"),
    rule(1, "Math.sign(Math.atan2(@n, 1))"),
    rule(1, "Math.sign(Math.cbrt(@n))"),
    rule(1, "new Array(@e, @e)[@i]"),
    rule(1, "Array(@w & 7).length"),
    rule(1, "new Vec(...[@e, @e]).y"),
    rule(1, "[...@r, , @e].length"),
    rule(1, "[@e].values().next().value"),
    rule(1, "/[1-4]$/.test(@n)"),
    rule(1, "(void @n)"),
];

const CONDITIONS: &[Rule] = &[
    rule(3, "@v"),
    rule(4, "(i & 1)"),
    rule(3, "a > @d * 150"),
    rule(4, "@v < @v"),
    rule(2, "@v === @l"),
    rule(4, "@n < @n"),
    rule(2, "@n <= @n"),
    rule(2, "@n > @n"),
    rule(2, "!(@n >= @n)"),
    rule(3, "@n === @n"),
    rule(1, "@n !== @n"),
    rule(2, "@n == @n"),
    rule(1, "@n != null"),
    rule(1, "!@n"),
    rule(1, "(@n < @n && @n)"),
    rule(1, "(@n > @n || @n)"),
    rule(2, r#"typeof @v === "number""#),
    rule(1, r#"typeof @v === "object""#),
    rule(1, "Object.is(@n, -0)"),
    rule(1, "Number.isInteger(@n)"),
    rule(1, "Array.isArray(@v)"),
    rule(1, r#""@k" in @o"#),
    rule(1, "(@i) in @r"),
    rule(1, r#"Object.hasOwn(@o, "@k")"#),
    rule(1, "@o instanceof Base"),
    rule(1, "@r.includes(@v)"),
    rule(4, "@w < @w"),
    rule(2, "@w === @w"),
    rule(1, "@w >= @d"),
    rule(1, "@w <= @d"),
    rule(1, "@v >= @v"),
    rule(1, "@v == @d"),
    rule(1, r#"@v === "7""#),
    rule(1, "`${@n}` < `${@n}`"),
    rule(1, r#""@k" in crowd[@v & 15]"#),
    rule(4, "a % 64 === 63"),
];

const VARIABLES: &[Rule] =
    &[rule(8, "a"), rule(5, "b"), rule(4, "c"), rule(2, "d"), rule(3, "e"), rule(2, "s"), rule(1, "g"), rule(1, "h")];

const LITERALS: &[Rule] = &[
    rule(3, "0"),
    rule(3, "1"),
    rule(3, "(-1)"),
    rule(3, "(-0)"),
    rule(3, "0.5"),
    rule(3, "2147483647"),
    rule(3, "(-2147483648)"),
    rule(1, "31"),
    rule(1, "32"),
    rule(1, "255"),
    rule(1, "65536"),
    rule(1, "46341"),
    rule(1, "1073741824"),
    rule(1, "2147483648"),
    rule(1, "4294967295"),
    rule(1, "9007199254740991"),
    rule(1, "(-0.5)"),
    rule(1, "2.5"),
    rule(1, "0.1"),
    rule(1, "0.49999999999999994"),
    rule(1, "1e21"),
    rule(1, "5e-324"),
    rule(1, "NaN"),
    rule(1, "Infinity"),
    rule(1, "(-Infinity)"),
    rule(1, r#""""#),
    rule(1, r#""7""#),
    rule(1, r#""x""#),
    rule(1, r#""\u20ac""#),
    rule(1, "true"),
    rule(1, "false"),
    rule(1, "null"),
    rule(1, "undefined"),
    rule(1, "noisy"),
    rule(1, "box"),
];

const KEYS: &[Rule] = &[rule(4, "x"), rule(3, "y"), rule(2, "z"), rule(1, "w")];

const INDICES: &[Rule] = &[
    rule(2, "0"),
    rule(2, "@d"),
    rule(3, "i & 7"),
    rule(2, "@v & 7"),
    rule(1, "@v & 15"),
    rule(1, "(@v & 3) - 1"),
    rule(1, "keys[@v & 7]"),
];

const OBJECTS: &[Rule] =
    &[rule(12, "o"), rule(2, "objects[@d]"), rule(1, "objects[i & 3]"), rule(1, "objects[(@v & 7) + 1]")];

const ARRAYS: &[Rule] = &[rule(10, "r"), rule(2, "arrays[@d % 7]"), rule(1, "arrays[@v & 3]"), rule(1, "[a, b, 3]")];

const CALLEES: &[Rule] =
    &[rule(6, "k"), rule(3, "helper"), rule(2, "callees[@d]"), rule(1, "callees[@d + 2]"), rule(1, "callees[@v & 3]")];

const MUTATIONS: &[Rule] = &[
    rule(2, "g = @l;"),
    rule(1, "h = @l;"),
    rule(3, "scale = @l;"),
    rule(3, "helper = callees[@d + 2];"),
    rule(1, "add = (x, y) => x - y;"),
    rule(2, "callees[0] = callees[@d + 2];"),
    rule(3, "objects[0].@k = @l;"),
    rule(2, "objects[@d].@k = @l;"),
    rule(2, "delete objects[0].@k;"),
    rule(2, "protos[@d & 3].@k = @l;"),
    rule(2, "protos[0].z = @l;"),
    rule(1, "delete protos[@d & 3].@k;"),
    rule(3, "protos[@d & 3].m = callees[@d];"),
    rule(1, "objects[0].m = callees[@d];"),
    rule(2, "Object.setPrototypeOf(objects[0], protos[@d & 3]);"),
    rule(1, "Object.setPrototypeOf(protos[0], protos[1]);"),
    rule(1, "Object.setPrototypeOf(Derived, Point);"),
    rule(2, r#"Object.defineProperty(objects[0], "@k", { get: () => poke(@l), set: poke, configurable: true });"#),
    rule(1, r#"Object.defineProperty(protos[@d & 3], "@k", { get: () => poke(@l), set: poke, configurable: true });"#),
    rule(1, r#"Object.defineProperty(protos[@d & 3], "@k", { value: @l, writable: false, configurable: true });"#),
    rule(1, "Object.freeze(objects[@d & 1]);"),
    rule(1, "Object.preventExtensions(objects[@d & 1]);"),
    rule(1, "for (let j = 0; j < 200; j++) { objects[0][`p${j}`] = j; delete objects[0][`p${j - 1}`]; }"),
    rule(1, "Point.prototype = protos[@d & 3];"),
    rule(1, "Point = Either;"),
    rule(1, "Object.prototype.@k = @l;"),
    rule(3, "arrays[0][@d] = @l;"),
    rule(1, "arrays[0][@d + 10] = @l;"),
    rule(2, "arrays[0].length = @d;"),
    rule(1, "delete arrays[0][@d];"),
    rule(1, "Object.freeze(arrays[@d % 7]);"),
    rule(2, "Array.prototype[@d] = @l;"),
    rule(1, "Object.prototype[@d] = @l;"),
    rule(
        1,
        "Array.prototype[Symbol.iterator] = function* () { for (let j = this.length; j-- > 0;) yield poke(this[j]); };",
    ),
    rule(1, "Array.prototype.pop = function () { return poke(@l); };"),
    rule(1, "typed[@d & 1].buffer.transfer();"),
    rule(1, "Math.abs = Math.floor = callees[@d + 2];"),
    rule(1, "Math.max = Math.min;"),
    rule(1, "callees[0].call = callees[0].apply = () => poke(@l);"),
    rule(1, "noisy.valueOf = () => poke(@l);"),
    rule(1, "globalThis.unborn = @l;"),
    rule(1, "Object.defineProperty(Base, Symbol.hasInstance, { value: () => poke(true), configurable: true });"),
    rule(2, "crowd[@d].@k = @l;"),
    rule(1, "delete crowd[@d].x;"),
    rule(1, "Object.freeze(crowd[@d]);"),
    rule(1, r#"Object.defineProperty(crowd[@d], "x", { get: () => poke(@l), configurable: true });"#),
    rule(1, "figures[@d % 5].side = @l;"),
    rule(1, "Object.getPrototypeOf(figures[@d % 5]).area = callees[@d];"),
    rule(1, r#"Object.defineProperty(Figure.prototype, "size", { get: () => poke(@l), configurable: true });"#),
    rule(1, "Vec.prototype.plus = function (other) { return poke(other); };"),
    rule(1, r#"Object.defineProperty(Vec.prototype, "y", { get: () => poke(@l), set: poke, configurable: true });"#),
    rule(1, "scalers[@d & 3] = scaler(@l);"),
    rule(1, "Object.getPrototypeOf([].values()).return = () => poke({});"),
];

const CHANGES: &[Rule] = &[
    rule(3, "@m"),
    rule(1, "arm(@d + 1, () => attempt(() => { @m }));"),
    rule(2, "arm(@d * 150 + 50, () => attempt(() => { @m }));"),
];

const ARGUMENT_LISTS: &[Rule] = &[
    rule(6, "n, 3, objects[0], arrays[0], typed[0], callees[0]"),
    rule(8, "@a, @a, objects[0], arrays[0], typed[0], callees[0]"),
    rule(8, "n, 3, objects[@p], arrays[(@p) % 7], typed[(@p) % 7], callees[@p]"),
    rule(12, "@a, @a, objects[@p], arrays[(@p) % 7], typed[(@p) % 7], callees[@p]"),
    rule(3, "@a, @a, { __proto__: protos[0], [keys[n & 7]]: n, x: @a }, [n, @a, @a], typed[0], counter(n)"),
    rule(1, "n, late ? Symbol.iterator : 3, late && n & 1 ? null : objects[0], arrays[0], typed[0], callees[0]"),
];

const ARGUMENTS: &[Rule] = &[
    rule(3, "n"),
    rule(1, "n & 7"),
    rule(1, "-n"),
    rule(2, "n * 0.25"),
    rule(1, "n - 500"),
    rule(2, "2147483647 - 600 + n"),
    rule(1, "n * 4194304"),
    rule(1, "`${n}`"),
    rule(3, "@l"),
    rule(4, "late ? @l : n"),
    rule(1, "n % 97 === 96 ? @l : n"),
    rule(2, "values[n & 15]"),
];

const CHOICES: &[Rule] =
    &[rule(3, "0"), rule(3, "@d"), rule(3, "late ? @d : 0"), rule(1, "n & 1"), rule(1, "n % 4"), rule(2, "n % 10")];

const DIGITS: &[Rule] = &[
    rule(1, "0"),
    rule(1, "1"),
    rule(1, "2"),
    rule(1, "3"),
    rule(1, "4"),
    rule(1, "5"),
    rule(1, "6"),
    rule(1, "7"),
    rule(1, "8"),
    rule(1, "9"),
];
