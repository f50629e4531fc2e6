//! The stored form of a report.

use std::fmt;

use serde::Deserialize;
use serde::de::IgnoredAny;
use surmise_events::Printable;

use crate::Report;

/// Why a text is no report that can be used.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ReadError {
    /// It has a later version of the format.
    Newer(u64),
    /// It is not JSON, or not a report, for this reason.
    Invalid(String),
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            ReadError::Newer(version) => write!(
                f,
                "the report has version {version}, and this Surmise reads up to version {}; use a newer one",
                Report::VERSION
            ),
            ReadError::Invalid(why) => write!(f, "not a report of `surmise explain --json`: {}", Printable(why)),
        }
    }
}

impl std::error::Error for ReadError {}

/// What every version has.
#[derive(Deserialize)]
#[serde(expecting = "an object with `version` and `functions`")]
struct Header {
    version: u64,
    functions: Option<IgnoredAny>,
}

impl Report {
    /// The report as one line of JSON.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a report has only strings for keys")
    }

    /// Reads what [`to_json`](Self::to_json) wrote, in this version or an earlier one. Unknown fields are ignored.
    pub fn from_json(json: &str) -> Result<Report, ReadError> {
        let invalid = |error: serde_json::Error| ReadError::Invalid(error.to_string());
        match serde_json::from_str(json).map_err(invalid)? {
            Header { version, .. } if version > Report::VERSION.into() => Err(ReadError::Newer(version)),
            Header { version: 0, .. } => Err(ReadError::Invalid("there is no version 0".into())),
            Header { functions: None, .. } => Err(ReadError::Invalid("missing field `functions`".into())),
            Header { .. } => serde_json::from_str::<Report>(json).map_err(invalid)?.checked(),
        }
    }

    fn checked(self) -> Result<Report, ReadError> {
        let mut cases = self.functions.iter().flat_map(|function| &function.sites).flat_map(|site| &site.cases);
        let is_sound = self.findings.iter().all(|finding| finding.function < self.functions.len())
            && self.shapes.iter().enumerate().all(|(index, shape)| shape.parent.is_none_or(|parent| parent < index))
            && cases.all(|case| case.shape.is_none_or(|shape| shape < self.shapes.len()));
        if is_sound {
            Ok(self)
        } else {
            Err(ReadError::Invalid("it refers to a function or shape that it lacks".into()))
        }
    }
}
