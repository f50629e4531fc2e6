//! Named groups and the references to them.

use std::collections::BTreeMap;
use std::sync::Arc;

use icu_properties::CodePointSetData;
use icu_properties::props::{IdContinue, IdStart};

use super::{Builder, Parser, Result};
use crate::SyntaxError;
use crate::ir::{GroupName, Node, NodeId};

#[derive(Default)]
pub(super) struct Names {
    groups: BTreeMap<String, Vec<u32>>,
    /// A reference may precede its group, so all are filled in at the end.
    references: Vec<(String, NodeId)>,
}

impl Names {
    pub fn resolve(self, builder: &mut Builder) -> Result<Vec<GroupName>> {
        let mut shared = BTreeMap::<&str, Arc<[u32]>>::new();
        for (name, node) in &self.references {
            let named = self.groups.get(name).ok_or(SyntaxError::UnknownGroupName)?;
            if let Some(Node::Backreference { groups, .. }) = builder.nodes.get_mut(node.index()) {
                *groups = shared.entry(name).or_insert_with(|| named.as_slice().into()).clone();
            }
        }
        let mut names: Vec<_> = self.groups.into_iter().map(|(name, groups)| GroupName { name, groups }).collect();
        names.sort_unstable_by_key(|name| name.groups[0]);
        Ok(names)
    }
}

impl Parser<'_> {
    /// Reads the name of the capture that is about to open.
    pub(super) fn declare_group_name(&mut self) -> Result<()> {
        let name = self.group_name()?;
        let groups = self.names.groups.entry(name).or_default();
        // The earlier bearers exclude one another, so excluding the latest excludes them all.
        if let Some(&latest) = groups.last() {
            let mut open = [&self.current].into_iter().chain(self.enclosing.iter().rev());
            let common = open.find(|group| group.first_capture <= latest);
            if common.is_none_or(|group| group.alternative_first_capture <= latest) {
                return Err(SyntaxError::DuplicateGroupName);
            }
        }
        groups.push(self.group_count);
        Ok(())
    }

    /// Reads what follows `\k`.
    pub(super) fn named_reference(&mut self) -> Result<NodeId> {
        if !self.eat("<") {
            return Err(SyntaxError::InvalidNamedReference);
        }
        let name = self.group_name()?;
        let node = self.builder.add(Node::Backreference { groups: Arc::default(), folding: self.folding() })?;
        self.names.references.push((name, node));
        Ok(node)
    }

    fn group_name(&mut self) -> Result<String> {
        let mut name = String::new();
        while name.is_empty() || !self.eat(">") {
            let code_point = if self.eat("\\u") {
                Some(self.unicode_escape(true).ok_or(SyntaxError::InvalidUnicodeEscape)?)
            } else {
                self.next_char(true)
            };
            let character = code_point.and_then(char::from_u32).filter(|&c| is_identifier_part(c, name.is_empty()));
            name.push(character.ok_or(SyntaxError::InvalidGroupName)?);
        }
        Ok(name)
    }
}

fn is_identifier_part(character: char, first: bool) -> bool {
    if character.is_ascii_alphabetic() || matches!(character, '$' | '_') {
        true
    } else if first {
        CodePointSetData::new::<IdStart>().contains(character)
    } else {
        CodePointSetData::new::<IdContinue>().contains(character)
    }
}
