//! Text that was typed but not planned yet.

use rusqlite::{OptionalExtension, Row, params};

use super::columns::{Text, Time, now};
use super::{Result, Store};
use crate::plan::WorkflowId;

/// The table has a row for each editor, and the interface has one editor.
const EDITOR: &str = "main";

#[derive(Clone, Debug, Default)]
pub struct UnplannedText {
    pub text: String,
    /// The workflow whose intention it changes.
    pub workflow: Option<WorkflowId>,
}

impl Store {
    pub fn unplanned_text(&self) -> Result<UnplannedText> {
        let query = "SELECT text, workflow FROM unplanned_texts WHERE editor = ?";
        let text = |row: &Row| {
            Ok(UnplannedText { text: row.get(0)?, workflow: row.get::<_, Option<_>>(1)?.map(|Text(id)| id) })
        };
        Ok(self.db.query_row(query, [EDITOR], text).optional()?.unwrap_or_default())
    }

    pub fn keep_unplanned_text(&self, UnplannedText { text, workflow }: &UnplannedText) -> Result<()> {
        let write = self.write()?;
        let replace = "REPLACE INTO unplanned_texts VALUES (?, (SELECT id FROM workflows WHERE id = ?), ?, ?)";
        write.execute(replace, params![EDITOR, workflow.map(Text), Time(now()), text])?;
        Ok(write.commit()?)
    }
}
