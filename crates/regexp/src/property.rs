//! The Unicode properties that `\p{…}` can name. Looking one up is separate from building its set.

use icu_properties::props::{BasicEmoji, GeneralCategory, GeneralCategoryGroup, Script};
use icu_properties::script::ScriptWithExtensions;
use icu_properties::{CodePointMapData, CodePointSetData, CodePointSetDataBorrowed, EmojiSetData, PropertyParser};

use crate::charset::CharSet;
use crate::text::MAX_CODE_POINT;

#[derive(Clone, Copy)]
pub(crate) enum Property {
    UpTo(u32),
    Binary(CodePointSetDataBorrowed<'static>),
    Category(GeneralCategoryGroup),
    Script(Script),
    ScriptExtensions(Script),
    /// A property of strings; `None` is all of them together.
    Emoji(Option<EmojiKind>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum EmojiKind {
    Basic,
    Keycap,
    Flag,
    Modifier,
    Tag,
    Joined,
}

impl EmojiKind {
    fn of(emoji: &str) -> Self {
        let has = |first, last| emoji.chars().skip(1).any(|c| (first..=last).contains(&c));
        [
            (Self::Joined, '\u{200D}', '\u{200D}'),
            (Self::Keycap, '\u{20E3}', '\u{20E3}'),
            (Self::Flag, '\u{1F1E6}', '\u{1F1FF}'),
            (Self::Modifier, '\u{1F3FB}', '\u{1F3FF}'),
            (Self::Tag, '\u{E007F}', '\u{E007F}'),
        ]
        .into_iter()
        .find(|&(_, first, last)| has(first, last))
        .map_or(Self::Basic, |(kind, ..)| kind)
    }
}

impl Property {
    /// Resolves the text between the braces. Names must be spelled exactly.
    pub(crate) fn lookup(text: &str) -> Option<Self> {
        let category = |name| PropertyParser::<GeneralCategoryGroup>::new().get_strict(name).map(Self::Category);
        Some(match text.split_once('=') {
            Some(("General_Category" | "gc", value)) => category(value)?,
            Some(("Script" | "sc", value)) => Self::Script(encoded_script(value)?),
            Some(("Script_Extensions" | "scx", value)) => Self::ScriptExtensions(encoded_script(value)?),
            Some(_) => return None,
            None => match text {
                "Any" => Self::UpTo(MAX_CODE_POINT),
                "ASCII" => Self::UpTo(0x7F),
                "Assigned" => Self::Category(GeneralCategoryGroup::Unassigned.complement()),
                "space" => Self::Binary(CodePointSetData::new_for_ecma262(b"White_Space")?),
                "Basic_Emoji" => Self::Emoji(Some(EmojiKind::Basic)),
                "Emoji_Keycap_Sequence" => Self::Emoji(Some(EmojiKind::Keycap)),
                "RGI_Emoji_Flag_Sequence" => Self::Emoji(Some(EmojiKind::Flag)),
                "RGI_Emoji_Modifier_Sequence" => Self::Emoji(Some(EmojiKind::Modifier)),
                "RGI_Emoji_Tag_Sequence" => Self::Emoji(Some(EmojiKind::Tag)),
                "RGI_Emoji_ZWJ_Sequence" => Self::Emoji(Some(EmojiKind::Joined)),
                "RGI_Emoji" => Self::Emoji(None),
                name => {
                    category(name).or_else(|| CodePointSetData::new_for_ecma262(name.as_bytes()).map(Self::Binary))?
                }
            },
        })
    }

    pub(crate) fn has_strings(self) -> bool {
        matches!(self, Self::Emoji(_))
    }

    /// The members that are single code points.
    pub(crate) fn chars(self) -> CharSet {
        match self {
            Self::UpTo(last) => CharSet::new([(0, last)]),
            Self::Binary(set) => set.iter_ranges().collect(),
            Self::Category(group) => CodePointMapData::<GeneralCategory>::new().iter_ranges_for_group(group).collect(),
            Self::Script(script) => CodePointMapData::<Script>::new().iter_ranges_for_value(script).collect(),
            Self::ScriptExtensions(script) => {
                ScriptWithExtensions::new().get_script_extensions_ranges(script).collect()
            }
            Self::Emoji(None | Some(EmojiKind::Basic)) => {
                let basic = EmojiSetData::new::<BasicEmoji>().static_to_owned();
                basic.to_code_point_inversion_list_string_list().code_points().iter_ranges().collect()
            }
            Self::Emoji(Some(_)) => CharSet::default(),
        }
    }

    /// The members that are longer than one code point.
    pub(crate) fn strings(self) -> Vec<Vec<u32>> {
        let Self::Emoji(wanted) = self else { return Vec::new() };
        include_str!(concat!(env!("OUT_DIR"), "/emoji.txt"))
            .lines()
            .filter(|emoji| wanted.is_none_or(|kind| kind == EmojiKind::of(emoji)))
            .map(|emoji| emoji.chars().map(u32::from).collect())
            .collect()
    }
}

/// ICU also knows ISO 15924 codes that Unicode gives to no character, and those are not valid in a pattern.
fn encoded_script(name: &str) -> Option<Script> {
    let script = PropertyParser::<Script>::new().get_strict(name)?;
    CodePointMapData::<Script>::new().iter_ranges_for_value(script).next().map(|_| script)
}
