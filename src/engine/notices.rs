//! Things that the user should know, kept few however long the run.

use std::collections::VecDeque;

use super::for_display;

const MAX_NOTICES: usize = 8;

#[derive(Default)]
pub struct Notices {
    recent: VecDeque<String>,
    pub listener: Option<fn(&str)>,
    has_warned_of_storage: bool,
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

    /// Once, since broken storage fails every few seconds, and not always in the same words.
    pub fn warn_of_storage(&mut self, why: &str) {
        if !std::mem::replace(&mut self.has_warned_of_storage, true) {
            let why = for_display(why);
            self.add(format!(
                "Storage is not working: {why}. Work goes on, but what is unsent may be lost if this ends."
            ));
        }
    }

    pub fn list(&self) -> Vec<String> {
        self.recent.iter().cloned().collect()
    }
}
