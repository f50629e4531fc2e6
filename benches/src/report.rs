//! The Markdown table: figures, ratios to V8 and geometric means.

use std::fmt;

use anyhow::Result;

use crate::engine::Kind;
use crate::suite::GROWTH;

#[derive(Clone, Copy)]
pub enum Metric {
    Score,
    Milliseconds,
}

impl Metric {
    /// How many times faster `value` is than `reference`.
    pub fn speed(self, value: f64, reference: f64) -> f64 {
        match self {
            Metric::Score => value / reference,
            Metric::Milliseconds => reference / value,
        }
    }
}

pub struct Row {
    pub name: String,
    pub cells: Vec<Result<f64>>,
}

pub struct Table {
    pub metric: Metric,
    pub columns: Vec<Kind>,
    pub rows: Vec<Row>,
}

impl Table {
    pub fn surmise_failed(&self) -> bool {
        self.failures().any(|(_, kind, _)| matches!(kind, Kind::Surmise | Kind::SurmiseJitOff))
    }

    fn failures(&self) -> impl Iterator<Item = (&str, Kind, &anyhow::Error)> {
        self.rows.iter().flat_map(|row| {
            let cells = self.columns.iter().zip(&row.cells);
            cells.filter_map(|(&kind, cell)| Some((row.name.as_str(), kind, cell.as_ref().err()?)))
        })
    }

    fn write_header(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "| program |")?;
        self.columns.iter().try_for_each(|kind| write!(f, " {kind} |"))?;
        writeln!(f, "\n| --- |{}", " ---: |".repeat(self.columns.len()))
    }

    fn write_failures(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.failures().try_for_each(|(name, kind, error)| writeln!(f, "- {name} failed on {kind}: {error:#}"))
    }

    /// The column that the others are held against: V8's, or the first one without it.
    fn reference(&self) -> usize {
        self.columns.iter().position(|&kind| kind == Kind::Node).unwrap_or(0)
    }

    /// Writes the geometric means of `rows`. A column that failed one of them has none.
    fn write_means(&self, f: &mut fmt::Formatter<'_>, label: &str, rows: &[&Row], missing: &str) -> fmt::Result {
        let mean = |column: usize| {
            let logarithms: Option<f64> = rows.iter().map(|row| Some(row.cells[column].as_ref().ok()?.ln())).sum();
            Some((logarithms? / rows.len() as f64).exp())
        };
        write!(f, "| {label} |")?;
        for column in 0..self.columns.len() {
            match (mean(column), mean(self.reference())) {
                (None, _) => write!(f, " {missing} |")?,
                (Some(value), None) => write!(f, " {value:.0} |")?,
                (Some(value), Some(reference)) => {
                    let speed = self.metric.speed(value, reference);
                    let digits = if speed < 1.0 { 3 } else { 2 };
                    write!(f, " {value:.0} ({speed:.digits$}) |")?;
                }
            }
        }
        writeln!(f)
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let unit = match self.metric {
            Metric::Score => "Scores",
            Metric::Milliseconds => "Milliseconds, less an empty script's",
        };
        writeln!(f, "{unit}. In brackets, speed relative to {}: higher is faster.\n", self.columns[self.reference()])?;
        self.write_header(f)?;
        for row in &self.rows {
            self.write_means(f, &row.name, &[row], "**failed**")?;
        }

        let all: Vec<&Row> = self.rows.iter().collect();
        self.write_means(f, &format!("**geometric mean of all {}**", all.len()), &all, "none")?;
        let common: Vec<&Row> = self.rows.iter().filter(|row| row.cells.iter().all(Result::is_ok)).collect();
        if common.len() < all.len() {
            if !common.is_empty() {
                self.write_means(f, &format!("**of the {} that none failed**", common.len()), &common, "none")?;
            }
            writeln!(f)?;
        }
        self.write_failures(f)
    }
}

/// Shows a table whose rows come in pairs: a small job, then the same job at a larger size.
pub struct Growth<'a>(pub &'a Table);

impl fmt::Display for Growth<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "How many times longer a job takes at {GROWTH} times the size. In brackets, both times in milliseconds.\n"
        )?;
        self.0.write_header(f)?;
        for [small, large] in self.0.rows.as_chunks().0 {
            write!(f, "| {} |", small.name)?;
            for pair in small.cells.iter().zip(&large.cells) {
                match pair {
                    (Ok(small), Ok(large)) => write!(f, " {:.1} ({small:.0}, {large:.0}) |", large / small)?,
                    (Err(_), _) | (_, Err(_)) => write!(f, " **failed** |")?,
                }
            }
            writeln!(f)?;
        }
        writeln!(f)?;
        self.0.write_failures(f)
    }
}

#[cfg(test)]
mod tests {
    use anyhow::anyhow;

    use super::*;

    fn table(metric: Metric) -> Table {
        let row = |name: &str, cells| Row { name: name.to_owned(), cells };
        let rows = vec![
            row("a", vec![Ok(50.0), Ok(100.0), Ok(400.0)]),
            row("b", vec![Ok(800.0), Ok(100.0), Err(anyhow!("too slow"))]),
        ];
        Table { metric, columns: vec![Kind::Surmise, Kind::Node, Kind::Qjs], rows }
    }

    #[test]
    fn each_row_of_means_covers_one_set_of_programs() {
        let expected = "\
| a | 50 (2.00) | 100 (1.00) | 400 (0.250) |
| b | 800 (0.125) | 100 (1.00) | **failed** |
| **geometric mean of all 2** | 200 (0.500) | 100 (1.00) | none |
| **of the 1 that none failed** | 50 (2.00) | 100 (1.00) | 400 (0.250) |

- b failed on QuickJS: too slow
";
        let text = table(Metric::Milliseconds).to_string();
        assert!(text.ends_with(expected), "{text}");
    }

    #[test]
    fn growth_is_the_ratio_within_a_pair_of_rows() {
        let text = Growth(&table(Metric::Milliseconds)).to_string();
        assert!(text.contains("| a | 16.0 (50, 800) | 1.0 (100, 100) | **failed** |"), "{text}");
    }

    #[test]
    fn a_higher_score_is_faster() {
        assert!(table(Metric::Score).to_string().contains("| a | 50 (0.500) | 100 (1.00) | 400 (4.00) |"));
    }

    #[test]
    fn only_a_failure_of_surmise_fails_the_run() {
        let mut table = table(Metric::Score);
        assert!(!table.surmise_failed());
        table.rows[0].cells[0] = Err(anyhow!("wrong"));
        assert!(table.surmise_failed());
    }
}
