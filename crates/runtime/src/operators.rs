//! The operators, for any operands.

use std::cmp::Ordering;

use surmise_bytecode::Comparison;

use crate::*;

impl Vm {
    /// Applies the operator to any two values.
    pub fn binary(&mut self, op: BinaryOp, mut a: Value, mut b: Value) -> JsResult {
        if let Some((a, b)) = a.as_bigint().zip(b.as_bigint()) {
            return self.bigint_binary(op, a, b);
        }
        if op == BinaryOp::Add {
            a = self.to_primitive(a, Hint::Default)?;
            b = self.to_primitive(b, Hint::Default)?;
            if a.is_string() || b.is_string() {
                let (left, right) = (self.to_string(a)?, self.to_string(b)?);
                return self.concat(left, right).map(Value::from);
            }
        }
        let (a, b) = (self.to_numeric(a)?, self.to_numeric(b)?);
        match (a.as_number().zip(b.as_number()), a.as_bigint().zip(b.as_bigint())) {
            (Some((a, b)), _) => Ok(Value::number(op.on_numbers(a, b))),
            (_, Some((a, b))) => self.bigint_binary(op, a, b),
            _ => Err(self.type_error("Cannot mix BigInt and other types, use explicit conversions")),
        }
    }

    /// Applies the operation to any value.
    pub fn unary(&mut self, op: UnaryOp, value: Value) -> JsResult {
        let value = if op == UnaryOp::ToNumber { value } else { self.to_numeric(value)? };
        match value.as_bigint().filter(|_| op != UnaryOp::ToNumber) {
            Some(bigint) => self.bigint_unary(op, bigint),
            None => Ok(Value::number(op.on_number(self.to_number(value)?))),
        }
    }

    /// Applies the comparison to any two values.
    pub fn compare(&mut self, op: Comparison, a: Value, b: Value) -> JsResult<bool> {
        Ok(match op {
            Comparison::Less => self.order(a, b)?.is_some_and(Ordering::is_lt),
            Comparison::LessEqual => self.order(a, b)?.is_some_and(Ordering::is_le),
            Comparison::Greater => self.order(a, b)?.is_some_and(Ordering::is_gt),
            Comparison::GreaterEqual => self.order(a, b)?.is_some_and(Ordering::is_ge),
            Comparison::Equal => self.loosely_equal(a, b)?,
            Comparison::NotEqual => !self.loosely_equal(a, b)?,
            Comparison::StrictEqual => self.watched_equal(a, b)?,
            Comparison::StrictNotEqual => !self.watched_equal(a, b)?,
        })
    }

    #[inline(always)]
    fn order(&mut self, a: Value, b: Value) -> JsResult<Option<Ordering>> {
        match a.as_string().zip(b.as_string()) {
            Some((a, b)) => Ok(Some(self.order_strings(a, b)?)),
            None => self.order_converted(a, b),
        }
    }

    fn order_strings(&mut self, a: Gc<Str>, b: Gc<Str>) -> JsResult<Ordering> {
        let (a, b) = (a.read(self)?, b.read(self)?);
        self.pass(|watch| watch.order_text(a, b))
    }

    fn order_converted(&mut self, a: Value, b: Value) -> JsResult<Option<Ordering>> {
        let (a, b) = (self.to_primitive(a, Hint::Number)?, self.to_primitive(b, Hint::Number)?);
        Ok(match (a.unpack(), b.unpack()) {
            (Unpacked::String(a), Unpacked::String(b)) => Some(self.order_strings(a, b)?),
            (Unpacked::BigInt(a), Unpacked::BigInt(b)) => Some(a.order(b)),
            (Unpacked::BigInt(a), Unpacked::String(b)) => self.parse_bigint(b)?.map(|b| (*a.to_big()).cmp(&b)),
            (Unpacked::BigInt(a), _) => self.to_number(b).map(|b| bigint::compare_with_number(a, b))?,
            (_, Unpacked::BigInt(_)) => self.order(b, a)?.map(Ordering::reverse),
            _ => self.to_number(a)?.partial_cmp(&self.to_number(b)?),
        })
    }

    /// `a == b`
    pub fn loosely_equal(&mut self, a: Value, b: Value) -> JsResult<bool> {
        if a.is_nullish() || b.is_nullish() {
            Ok(a.is_nullish() && b.is_nullish())
        } else if Types::of(a) == Types::of(b) {
            self.watched_equal(a, b)
        } else if a.is_object() || b.is_object() {
            let (a, b) = (self.to_primitive(a, Hint::Default)?, self.to_primitive(b, Hint::Default)?);
            self.loosely_equal(a, b)
        } else {
            Ok(a.as_symbol().or(b.as_symbol()).is_none() && self.order(a, b)? == Some(Ordering::Equal))
        }
    }

    /// Runs no JavaScript and does not collect.
    #[inline]
    pub fn strictly_equal(&mut self, a: Value, b: Value) -> bool {
        if let Some((a, b)) = a.as_number().zip(b.as_number()) {
            a == b
        } else if a == b {
            true
        } else if let Some((a, b)) = a.as_string().zip(b.as_string()) {
            a.equals(self, b)
        } else {
            a.as_bigint().zip(b.as_bigint()).is_some_and(|(a, b)| a.order(b).is_eq())
        }
    }

    /// Like `===`, but NaN equals itself.
    #[inline]
    pub fn same_value_zero(&mut self, a: Value, b: Value) -> bool {
        self.strictly_equal(a, b) || [a, b].iter().all(|value| value.as_number().is_some_and(f64::is_nan))
    }

    /// `Object.is`
    pub fn same_value(&mut self, a: Value, b: Value) -> bool {
        let is_negative_zero = |value: Value| value == Value::double(-0.0);
        self.same_value_zero(a, b) && is_negative_zero(a) == is_negative_zero(b)
    }

    /// `value instanceof class`
    pub fn instance_of(&mut self, value: Value, class: Value) -> JsResult<bool> {
        let object =
            class.as_object().ok_or_else(|| self.type_error("Right-hand side of 'instanceof' is not an object"))?;
        let test = self.get(object, self.symbols.has_instance)?;
        if matches!(Native::intrinsic_of(test), Some(Intrinsic::FunctionHasInstance)) {
            self.ordinary_has_instance(class, value)
        } else if !test.is_nullish() {
            let test = self.expect_callable(test)?;
            Ok(self.call(test, class, &[value])?.is_truthy())
        } else if class.is_callable() {
            self.ordinary_has_instance(class, value)
        } else {
            Err(self.type_error("Right-hand side of 'instanceof' is not callable"))
        }
    }

    /// `instanceof`, without asking `Symbol.hasInstance`.
    pub fn ordinary_has_instance(&mut self, class: Value, value: Value) -> JsResult<bool> {
        let Some(class) = class.as_object().filter(|class| class.kind().is_callable()) else { return Ok(false) };
        if class.kind() == Kind::Bound
            && let Some(bound) = class.as_instance::<Bound>()
        {
            self.check_depth()?;
            return self.instance_of(value, bound.target.into());
        }
        let Some(object) = value.as_object() else { return Ok(false) };
        let prototype = self.get(class, self.names.prototype)?;
        match prototype.as_object() {
            Some(prototype) => self.inherits_from(object, prototype),
            None => Err(self.type_error(format!(
                "Function has non-object prototype '{}' in instanceof check",
                self.describe(prototype)
            ))),
        }
    }

    /// Whether `prototype` is in the chain above `object`.
    pub fn inherits_from(&mut self, mut object: Gc<Object>, prototype: Gc<Object>) -> JsResult<bool> {
        while let Some(next) = self.get_prototype(object)? {
            if next == prototype {
                return Ok(true);
            }
            self.poll()?;
            object = next;
        }
        Ok(false)
    }

    /// `key in object`
    pub fn has_keyed(&mut self, key: Value, object: Value) -> JsResult<bool> {
        let Some(target) = object.as_object() else {
            let (key, object) = (self.describe(key), self.describe(object));
            return Err(self.type_error(format!(
                "Cannot use 'in' operator to search for '{}' in {object}",
                key.trim_matches('"')
            )));
        };
        let key = self.to_key(key)?;
        self.has_property(target, key)
    }

    /// `Array.isArray`
    pub fn is_array(&mut self, value: Value) -> JsResult<bool> {
        let Some(mut object) = value.as_object() else { return Ok(false) };
        while object.kind() == Kind::Proxy {
            object = exotic::proxy::target(self, object)?;
        }
        Ok(object.kind() == Kind::Array)
    }
}
