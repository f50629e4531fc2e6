pub(super) struct ProxyMethods;

impl super::Methods for ProxyMethods {}

use crate::*;

/// The proxy's target, or a `TypeError` if it was revoked.
pub fn target(_: &mut Vm, _proxy: Gc<Object>) -> JsResult<Gc<Object>> {
    todo!()
}

pub(crate) fn constructs(_proxy: Gc<Object>) -> bool {
    todo!()
}

/// Calls or constructs the proxy that is the callee.
pub(crate) fn call(_: &mut Vm, _: &Args) -> JsResult {
    todo!()
}
