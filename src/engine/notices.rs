//! Things that the user should know, kept few however long the run.

use std::collections::VecDeque;

const MAX_NOTICES: usize = 8;

#[derive(Default)]
pub struct Notices {
    recent: VecDeque<String>,
    pub listener: Option<fn(&str)>,
}

impl Notices {
    pub fn add(&mut self, notice: String) {
        if self.recent.contains(&notice) {
            return;
        }
        if self.recent.len() == MAX_NOTICES {
            self.recent.pop_front();
        }
        if let Some(listener) = self.listener {
            listener(&notice);
        }
        self.recent.push_back(notice);
    }

    pub fn list(&self) -> Vec<String> {
        self.recent.iter().cloned().collect()
    }
}
