//! A report as one page that needs nothing else.

use crate::Report;

impl Report {
    /// A page with the annotated source, a timeline of the tiers, and the tree of shapes.
    ///
    /// The report is in it as data, which its script only ever turns into text nodes.
    pub fn to_html(&self) -> String {
        // Without a `<`, nothing in the data can end its element or start a comment.
        let data = self.to_json().replace('<', "\\u003c");
        format!(
            include_str!("page/page.html"),
            style = include_str!("page/page.css"),
            script = concat!(
                include_str!("page/common.js"),
                include_str!("page/function.js"),
                include_str!("page/views.js")
            ),
            data = data,
        )
    }
}
