//! A store whose two files are in memory, where they outlast it.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use fastrand::Rng;

use super::*;

/// A database lasts while any connection to it does.
struct Place {
    uri: String,
    db: Connection,
}

impl Place {
    fn new() -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let uri = format!("file:simulation-{}?mode=memory&cache=shared", COUNT.fetch_add(1, Relaxed));
        Self { db: Connection::open(&uri).unwrap(), uri }
    }

    fn copy_of(db: &Connection) -> Self {
        let copy = Self::new();
        db.execute("VACUUM INTO ?1", [&copy.uri]).unwrap();
        copy
    }
}

/// Copying an empty database is quicker than making one.
pub fn template() -> Connection {
    let store = Store::in_memory().unwrap();
    change_setting(&store.db, "salt", "salt").unwrap();
    store.db
}

pub struct Server {
    pub store: Store,
    database: Place,
    journal: Place,
    backup: Option<Place>,
    random: Rng,
}

fn start(database: &Place, journal: &Place, policy: Policy, random: &mut Rng) -> Store {
    let mut store = Store::prepare(Connection::open(&database.uri).unwrap(), &journal.uri).unwrap();
    store.random = random.fork();
    store.keys.address_key = random.u64(..).to_string();
    store.adopt_policy(policy).unwrap();
    store
}

impl Server {
    pub fn new(template: &Connection, policy: Policy, mut random: Rng) -> Self {
        let database = Place::copy_of(template);
        let journal = Place::new();
        Self {
            store: start(&database, &journal, policy, &mut random),
            database,
            journal,
            backup: None,
            random,
        }
    }

    pub fn restart(&mut self, policy: Policy) {
        self.store = start(&self.database, &self.journal, policy, &mut self.random);
    }

    pub fn has_backup(&self) -> bool {
        self.backup.is_some()
    }

    pub fn back_up(&mut self) {
        self.backup = Some(Place::copy_of(&self.store.db));
    }

    /// Into the same folder, or into a new one, as when the disk is lost.
    pub fn restore(&mut self, keeps_folder: bool) {
        self.database = Place::copy_of(&self.backup.as_ref().unwrap().db);
        if !keeps_folder {
            self.journal = Place::new();
        }
        self.restart(self.store.policy);
    }
}
