//! Things that the user should know, kept few however long the run.

use std::cell::RefCell;
use std::collections::{HashSet, VecDeque};

const MAX_NOTICES: usize = 8;

#[derive(Default)]
pub struct Notices {
    recent: RefCell<VecDeque<String>>,
    topics: RefCell<HashSet<&'static str>>,
}

impl Notices {
    pub fn add(&self, notice: String) {
        let mut recent = self.recent.borrow_mut();
        if recent.contains(&notice) {
            return;
        }
        if recent.len() == MAX_NOTICES {
            recent.pop_front();
        }
        tracing::warn!("{notice}");
        recent.push_back(notice);
    }

    /// For trouble that comes every few seconds, and not always in the same words.
    pub fn add_once(&self, topic: &'static str, notice: String) {
        if self.topics.borrow_mut().insert(topic) {
            self.add(notice);
        }
    }

    pub fn list(&self) -> Vec<String> {
        self.recent.borrow().iter().cloned().collect()
    }
}
