//! Who a request is from, and what the server knows of them.

use anyhow::Result;
use lendwatt_nice::wire::Contributor;
use ring::digest::{SHA256, digest};
use rusqlite::params;

use super::super::rules::Confirm;
use super::super::rules::handout::PRESENCE;
use super::super::rules::reputation::Reputation;
use super::super::rules::verdict::{Origin, Sender};
use super::{Store, execute, exists, first_row};

#[derive(Clone)]
pub struct Caller {
    /// Upstream's client has none, and neither has anyone's first claim.
    pub secret: Option<Contributor>,
    pub address: String,
    /// Numbers a second, as it says when it claims a mid-out field. Otherwise 0.
    pub rate: f64,
}

pub struct Keys {
    salt: String,
    /// There are few enough addresses to try them all, so what they are hashed with is never stored.
    pub address_key: String,
    run: i64,
}

impl Keys {
    pub fn new(salt: String) -> Result<Self> {
        let mut key = [0; 16];
        getrandom::fill(&mut key)?;
        Ok(Self { salt, address_key: const_hex::encode(key), run: getrandom::u64()? as i64 })
    }

    pub fn contributor(&self, Contributor(secret): &Contributor) -> i64 {
        hash(&self.salt, secret)
    }

    pub fn origin(&self, address: &str) -> Origin {
        Origin { key: hash(&self.address_key, address), run: self.run }
    }
}

fn hash(key: &str, text: &str) -> i64 {
    let hash = digest(&SHA256, format!("{key}{text}").as_bytes());
    i64::from_le_bytes(*hash.as_ref().first_chunk().expect("a hash has 32 bytes"))
}

pub struct Member {
    pub id: i64,
    pub party: i64,
    pub username: Option<String>,
    pub reputation: Reputation,
    pub sends_tally: bool,
    pub seen_at: i64,
    pub served_at: i64,
}

impl Member {
    pub fn new(id: i64, party: i64) -> Self {
        Self {
            id,
            party,
            username: None,
            reputation: Reputation::NEW,
            sends_tally: true,
            seen_at: 0,
            served_at: 0,
        }
    }

    /// How much longer they must wait for their next field, if they have been slowed down.
    pub fn pause_left(&self, confirm: Confirm, now: i64) -> Option<i64> {
        let pause = self.reputation.pause(confirm);
        // No longer than one pause, even if the clock has been set back.
        Some(pause - (now - self.served_at).abs()).filter(|&left| left > 0)
    }
}

impl Store {
    /// A caller with no secret is known by its address and its name together.
    pub fn sender(&self, caller: &Caller, username: String) -> Sender {
        match &caller.secret {
            Some(secret) => Sender { contributor: self.keys.contributor(secret), username, origin: None },
            None => Sender {
                contributor: hash(&self.keys.address_key, &format!("{} {username}", caller.address)),
                username,
                origin: Some(self.keys.origin(&caller.address)),
            },
        }
    }

    pub(super) fn member(&self, id: i64) -> Result<Option<Member>> {
        first_row(&self.db, "SELECT * FROM contributors WHERE id = ?1", [id], |row| {
            Ok(Member {
                id,
                party: row.get("party")?,
                username: row.get("username")?,
                reputation: Reputation {
                    passes_owed: row.get("passes_owed")?,
                    failures: row.get("failures")?,
                    doubted_up_to: row.get("doubted_up_to")?,
                },
                sends_tally: row.get("sends_tally")?,
                seen_at: row.get("seen_at")?,
                served_at: row.get("served_at")?,
            })
        })
    }

    pub(super) fn save_member(&self, member: &Member) -> Result<()> {
        let Member { id, party, username, reputation, sends_tally, seen_at, served_at } = member;
        let Reputation { passes_owed, failures, doubted_up_to } = reputation;
        let replace = "REPLACE INTO contributors
            (id, party, username, passes_owed, failures, doubted_up_to, sends_tally, seen_at, served_at)
            VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)";
        let values = params![
            id,
            party,
            username,
            passes_owed,
            failures,
            doubted_up_to,
            sends_tally,
            seen_at,
            served_at
        ];
        execute(&self.db, replace, values).map(drop)
    }

    pub(super) fn is_alone(&self, party: i64, now: i64) -> Result<bool> {
        let query = "SELECT 1 FROM contributors WHERE seen_at >= ?1 AND party != ?2";
        Ok(!exists(&self.db, query, [now - PRESENCE, party])?)
    }
}
