//! What one command is given by the file or by variables.

use std::collections::{BTreeMap, BTreeSet};

/// As it was written, but trimmed. A switch is `true` or `false`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Value {
    One(String),
    /// An empty text holds a place, in lists that go side by side.
    List(Vec<String>),
}

impl Value {
    pub fn texts(&self) -> &[String] {
        match self {
            Self::One(text) => std::slice::from_ref(text),
            Self::List(texts) => texts,
        }
    }

    /// Those that do more than hold a place.
    pub fn filled(&self) -> impl Iterator<Item = &str> {
        self.texts().iter().map(String::as_str).filter(|text| !text.is_empty())
    }
}

/// Values by their options' long names. It has no `Debug`, since some are secrets.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Table(BTreeMap<String, Value>);

impl Table {
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.0.get(key)
    }

    pub fn contains(&self, key: &str) -> bool {
        self.0.contains_key(key)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.0.iter().map(|(key, value)| (key.as_str(), value))
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// An empty value is as good as none.
    pub fn insert(&mut self, key: &str, value: Value) {
        if value.filled().next().is_some() {
            self.0.insert(key.into(), value);
        }
    }

    pub fn without(&self, keys: &[&str]) -> Self {
        let mut rest = self.clone();
        rest.0.retain(|key, _| !keys.contains(&key.as_str()));
        rest
    }

    /// The keys that only one of the two has, or whose values differ.
    pub fn differences(&self, other: &Self) -> BTreeSet<String> {
        let keys = self.keys().chain(other.keys());
        keys.filter(|key| self.get(key) != other.get(key)).map(String::from).collect()
    }
}
