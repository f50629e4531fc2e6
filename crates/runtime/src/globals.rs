//! Reading and writing global variables.

use surmise_feedback::{Action, Entry, PropertySite};

use crate::*;

impl Vm {
    /// The object that has the global as a stored property, lexical bindings first.
    pub fn global_binding(&mut self, name: Key) -> Option<(Gc<Object>, Property)> {
        [self.realm.lexicals, self.realm.global]
            .into_iter()
            .find_map(|holder| Some((holder, self.own_slot(holder, name)?)))
    }

    /// Adds a `let`, `const` or `class` binding, which holds the hole until [`Store::initialize_property`].
    pub(crate) fn declare_lexical(&mut self, name: Key, writable: bool) {
        let (global, lexicals) = (self.realm.global, self.realm.lexicals);
        if let Some(shadowed) = self.lookup(global, name) {
            self.reconfigure_in_dictionary(global, shadowed, shadowed.attributes);
        }
        self.add_property(
            lexicals,
            name,
            Value::HOLE,
            if writable { Attributes::WRITABLE } else { Attributes::empty() },
        );
    }

    fn cache_global(&mut self, site: &mut PropertySite, holder: Gc<Object>, action: Action, slot: Slot) {
        let shape = self.shape_of(holder);
        shape.forgive_changes();
        shape.allow_caching(true);
        site.first = Entry::new(shape.id(), action, slot).held_by(holder);
    }

    /// The object that a global site's entry is for, if the entry still holds.
    #[inline(always)]
    pub fn cached_global(site: &PropertySite) -> Option<Gc<Object>> {
        // SAFETY: a global's entry adds nothing, and its holder lives as long as the realm.
        unsafe { site.first.holder() }.filter(|holder| holder.shape_id() == site.first.shape)
    }

    /// Reads a global variable, and fills the site's cache.
    pub fn load_global(&mut self, site: &mut PropertySite, name: Key, missing_is_undefined: bool) -> JsResult {
        if let Some((holder, property)) =
            self.global_binding(name).filter(|(_, property)| !property.attributes.contains(Attributes::ACCESSOR))
        {
            let value = holder.slot(property.slot);
            if value.is_hole() {
                let name = name.to_value(self);
                return Err(self.uninitialized_error(name));
            }
            self.cache_global(site, holder, Action::LoadInherited, property.slot);
            return Ok(value);
        }
        if !site.is_megamorphic() {
            site.give_up();
        }
        let global = self.realm.global;
        if self.has_property(global, name)? {
            self.get(global, name)
        } else if missing_is_undefined {
            Ok(Value::UNDEFINED)
        } else {
            Err(self.reference_error(format!("{name} is not defined")))
        }
    }

    /// Assigns a global variable, and fills the site's cache.
    pub fn store_global(&mut self, site: &mut PropertySite, name: Key, value: Value, strict: bool) -> JsResult<()> {
        match self.global_binding(name) {
            Some((holder, property)) if holder.slot(property.slot).is_hole() => {
                let name = name.to_value(self);
                Err(self.uninitialized_error(name))
            }
            Some((holder, property)) if property.attributes.contains(Attributes::WRITABLE) => {
                if !self.try_initialize(holder, property, value) {
                    self.overwrite_property(holder, property, value);
                    self.cache_global(site, holder, Action::Replace, property.slot);
                }
                Ok(())
            }
            Some((holder, _)) if holder == self.realm.lexicals => {
                Err(self.type_error("Assignment to constant variable."))
            }
            _ => {
                let global = self.realm.global;
                if strict && !self.has_property(global, name)? {
                    return Err(self.reference_error(format!("{name} is not defined")));
                }
                self.store(global.into(), name, value, StoreMode::assign(strict))
            }
        }
    }
}
