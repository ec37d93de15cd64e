//! Everything that can be watched about a running engine.

use super::Work;
use super::board::Board;
use super::crew::{Crew, DeviceId};

pub struct State<W: Work> {
    pub board: Board<W>,
    pub crew: Crew,
}

impl<W: Work> Default for State<W> {
    fn default() -> Self {
        Self { board: Board::default(), crew: Crew::default() }
    }
}

impl<W: Work> State<W> {
    /// For devices whose runners are gone without having given their work back.
    pub(crate) fn close_all(&mut self) {
        self.crew.close_all();
        self.board.recall_tickets();
    }

    /// What this device should take next.
    pub(crate) fn next_kind(&self, id: DeviceId) -> Option<W::Kind> {
        self.board.next_kind().filter(|_| self.crew.is_wanted(id))
    }
}
