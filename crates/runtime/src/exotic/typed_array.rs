pub(super) struct TypedArrayMethods;

impl super::Methods for TypedArrayMethods {}
