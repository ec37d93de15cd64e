//! Properties of all that reads outside input: what people type, what servers and clients send, and what
//! storage holds. None may panic, and none may let through what is not valid.

mod records;
mod replies;
mod typed;

use proptest::prelude::*;
use proptest::sample::{Index, select};

/// What most often breaks a reader of JSON or of numbers.
const AWKWARD: [&str; 16] = [
    "",
    "0",
    "1",
    "-1",
    "1e400",
    "0.5",
    "null",
    "[]",
    "{}",
    "\"",
    "\"\\u001b[2J\"",
    "é",
    "\n",
    "4294967295",
    "18446744073709551615",
    "340282366920938463463374607431768211455",
];

/// A valid text with a few of its words or characters replaced, and perhaps cut off.
fn mangled(valid: String) -> impl Strategy<Value = String> {
    let edits = prop::collection::vec((any::<Index>(), any::<bool>(), select(&AWKWARD)), 1..3);
    (edits, prop::option::weighted(0.1, any::<Index>())).prop_map(move |(edits, cut)| {
        let mut text = Vec::from_iter(valid.chars());
        for (place, is_whole_word, replacement) in edits {
            let at = place.index(text.len());
            let is_in_word = |c: &&char| is_whole_word && c.is_alphanumeric();
            let start = at - text[..at].iter().rev().take_while(is_in_word).count();
            let end = at + text[at..].iter().take_while(is_in_word).count().max(1);
            text.splice(start..end, replacement.chars());
        }
        text[..cut.map_or(text.len(), |cut| cut.index(text.len()))].iter().collect()
    })
}

fn assert_is_fit_to_show(text: &str) {
    assert!(!text.is_empty() && !text.contains(char::is_control), "{text:?}");
}
