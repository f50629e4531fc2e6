pub(super) struct NamespaceMethods;

impl super::Methods for NamespaceMethods {}
