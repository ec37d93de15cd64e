//! The members, and how each behaves.

use std::cell::RefCell;

use lendwatt_nice::wire::{Claimed, Contributor, Witnesses};
use lendwatt_nice::{Find, Tally, reference};

use super::super::super::answer::Answer;
use super::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Conduct {
    Honest,
    FaultyOnce,
    /// Says that a nice-only field has nothing, with no tally. In the detailed mode it hides the finds.
    Lazy,
    /// Always wrong, in its own way.
    Lying,
    /// Always wrong, in the same way as others.
    Colluding,
}

impl Conduct {
    pub const ALL: [Self; 5] = [Self::Honest, Self::FaultyOnce, Self::Lazy, Self::Lying, Self::Colluding];
}

struct InHand {
    claim: i64,
    field: StoredField,
    name: String,
    answer: Answer,
    /// A restore has come since the claim.
    may_be_lost: bool,
    is_in_journal: bool,
}

pub struct Member {
    id: usize,
    pub conduct: Conduct,
    pub name: String,
    pub due_at: i64,
    pub keeps_secret: bool,
    /// It has had its first claim, which gives the secret.
    has_claimed: bool,
    /// Like 0.2.0's client, it sends no name with a claim, and no field with a result.
    is_older_client: bool,
    search_time: i64,
    searches_until_fault: i32,
    idle_wait: i64,
    in_hand: Option<InHand>,
}

/// The nice-only tally is made up, since the store only compares it.
pub fn truth(field: &StoredField) -> Answer {
    thread_local!(static UNIQUES: RefCell<HashMap<u128, u32>> = RefCell::default());
    let mut tally = Tally::empty(field.base);
    let cutoff =
        if field.mode == FieldMode::Detailed { field.base.near_miss_cutoff() } else { field.base.get() - 1 };
    for number in field.range.clone() {
        let num_uniques = UNIQUES.with_borrow_mut(|known| {
            *known.entry(number).or_insert_with(|| reference::num_uniques(field.base, number))
        });
        tally.bins[num_uniques as usize - 1] += 1;
        tally.listed.extend((num_uniques > cutoff).then_some(Find { number, num_uniques }));
    }
    if field.mode == FieldMode::Detailed {
        return Answer::new(tally, None);
    }
    let witnesses =
        Witnesses { definition: 1, count: field.size() as u64, checksum: field.range.start as u32 };
    Answer::new(Tally { bins: Vec::new(), ..tally }, Some(witnesses))
}

/// Each `manner` gives another answer.
fn spoil(mut answer: Answer, manner: usize) -> Answer {
    match &mut answer.witnesses {
        Some(witnesses) => witnesses.count += manner as u64 + 1,
        None => answer.bins[0] += manner as u64 + 1,
    }
    answer
}

impl Member {
    pub fn new(id: usize, conduct: Conduct, keeps_secret: bool, now: i64, random: &mut Rng) -> Self {
        Self {
            id,
            conduct,
            name: if random.u8(..4) == 0 { "anonymous".into() } else { format!("member {id}") },
            due_at: now + random.i64(0..60),
            keeps_secret,
            has_claimed: false,
            is_older_client: !keeps_secret || random.u8(..3) == 0,
            search_time: random.choice([3, 40, 200]).unwrap(),
            searches_until_fault: random.i32(0..8),
            idle_wait: 0,
            in_hand: None,
        }
    }

    pub fn caller(&self) -> Caller {
        let secret =
            (self.keeps_secret && self.has_claimed).then(|| Contributor(format!("{:032x}", self.id)));
        Caller { secret, address: format!("192.0.2.{}", self.id / 2), rate: 0.0 }
    }

    pub fn lose_claim(&mut self) {
        self.in_hand = None;
    }

    pub fn note_restore(&mut self, keeps_folder: bool) {
        if let Some(in_hand) = &mut self.in_hand {
            in_hand.may_be_lost = true;
            in_hand.is_in_journal &= keeps_folder;
        }
    }

    fn search(&mut self, field: &StoredField) -> Answer {
        self.searches_until_fault -= 1;
        let right = truth(field);
        match self.conduct {
            Conduct::FaultyOnce if self.searches_until_fault == -1 => spoil(right, self.id),
            Conduct::Honest | Conduct::FaultyOnce if self.keeps_secret => right,
            // As upstream's client does.
            Conduct::Honest | Conduct::FaultyOnce => Answer { witnesses: None, ..right },
            Conduct::Lazy => Answer { numbers: Vec::new(), witnesses: None, ..right },
            Conduct::Lying => spoil(right, self.id),
            Conduct::Colluding => spoil(right, 9),
        }
    }
}

impl World {
    pub(super) fn act(&mut self, index: usize) {
        match self.members[index].in_hand.take() {
            Some(in_hand) => self.submit(index, in_hand),
            None => self.claim(index),
        }
    }

    fn claim(&mut self, index: usize) {
        let (mode, now) = (self.mode, self.now);
        let member = &mut self.members[index];
        let name = (!member.is_older_client).then(|| member.name.clone());
        match self.server.store.claim(mode, &member.caller(), name, now).unwrap() {
            Ok((claim, field)) => {
                assert!(self.claims.insert(claim, field.clone()).is_none(), "claim {claim} was given twice");
                let answer = member.search(&field);
                let name = member.name.clone();
                member.in_hand =
                    Some(InHand { claim, field, name, answer, may_be_lost: false, is_in_journal: true });
                member.has_claimed = true;
                member.idle_wait = 0;
                member.due_at = now + member.search_time;
            }
            Err(why) => {
                member.idle_wait = (3 * member.idle_wait).clamp(30, 2000);
                member.due_at = now + member.idle_wait;
                self.check_refusal(index, why);
            }
        }
    }

    fn submit(&mut self, index: usize, in_hand: InHand) {
        let InHand { claim, field, name, answer, may_be_lost, is_in_journal } = &in_hand;
        let (member, store) = (&self.members[index], &mut self.server.store);
        let stated = Claimed {
            mode: field.mode.public(),
            base: field.base,
            range_start: field.range.start,
            range_end: field.range.end,
        };
        let was_lost = !exists(&store.db, "SELECT 1 FROM claims WHERE id = ?1", [claim]).unwrap();
        let Some(found) = store
            .claimed_field(*claim, StoredField::stated(&stated).filter(|_| !member.is_older_client))
            .unwrap()
        else {
            assert!(*may_be_lost && !is_in_journal, "claim {claim} is unknown");
            return self.note("refused after the loss of a folder");
        };
        assert_eq!(found, *field, "claim {claim} stands for another field");

        let sender = store.sender(&member.caller(), name.clone());
        let entry =
            Entry { claim: *claim, sender, version: index.to_string(), answer: answer.clone(), spot: None };
        let recorded = store.record(&entry, &found, self.now).unwrap();
        self.finds.extend(answer.numbers.iter().map(|find| find.number.clone()));
        self.progressed_at = self.now;
        match recorded {
            Recorded::Kept if was_lost => self.note("taken after a restore"),
            // The reply is lost, so the result is sent again.
            Recorded::Kept if self.random.u8(..12) == 0 => {
                self.members[index].in_hand = Some(InHand { is_in_journal: false, ..in_hand });
            }
            Recorded::Kept => {}
            Recorded::Banned => self.note("withheld"),
            Recorded::Slowed(seconds) => {
                self.members[index].due_at = self.now + seconds;
                self.members[index].in_hand = Some(in_hand);
            }
            Recorded::Overlaps if was_lost => self.note("cut otherwise after a restore"),
            other => panic!("claim {claim}: {other:?}"),
        }
    }
}
