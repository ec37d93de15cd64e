//! What must hold under every schedule.

use super::super::super::rules::verdict::{Need, Standing, Vote};
use super::*;

impl World {
    fn query<T: FromSql>(&self, query: &str, values: impl Params) -> Vec<T> {
        rows(&self.server.store.db, query, values, |row| Ok(row.get(0)?)).unwrap()
    }

    /// Two of them agree on the same lie, or one with no secret passes for two by a new name.
    fn can_outvote(&self) -> bool {
        let weight = |member: &Member| match member.conduct {
            Conduct::Colluding | Conduct::Lying if !member.keeps_secret => 2,
            Conduct::Colluding => 1,
            _ => 0,
        };
        self.members.iter().map(weight).sum::<u32>() >= 2
    }

    /// No one is kept waiting while there is work.
    pub(super) fn check_refusal(&mut self, index: usize, why: NoField) {
        match why {
            NoField::Banned => self.note("banned"),
            NoField::OnlyConsecutive => unreachable!("no one asks for mid-out"),
            NoField::Slowed(_) => {
                assert!(self.members[index].conduct != Conduct::Honest || self.can_outvote());
                self.note("slowed");
            }
            NoField::Held(_) | NoField::Finished(_) => {
                let store = &self.server.store;
                for base in store.policy.bases(self.mode) {
                    assert!(
                        store.is_begun(self.mode, base).unwrap()
                            && store.is_all_cut(self.mode, base).unwrap()
                    );
                    // A field that lacks a result is being checked, or was handed out a short while ago.
                    let forgotten = "SELECT id FROM fields WHERE base = ?1 AND NOT is_searched
                        AND id NOT IN (SELECT field_id FROM checks)
                        AND id NOT IN (SELECT field_id FROM claims WHERE claimed_at + (10 << handouts) > ?2)";
                    assert_eq!(self.query::<i64>(forgotten, [base.get().into(), self.now]), [0; 0]);
                }
                let reopened = self.query::<i64>("SELECT id FROM fields WHERE held_until = 0", []);
                assert_eq!(reopened, [0; 0]);
            }
        }
    }

    /// Of the base in hand, and those that have no new field left.
    pub(super) fn unfinished_bases(&self) -> Vec<Base> {
        let store = &self.server.store;
        let mut bases =
            self.query::<u32>("SELECT base FROM bases WHERE base NOT IN (SELECT base FROM uncut)", []);
        bases.push(store.policy.first_base.get());
        bases.into_iter().map(base).filter(|&base| !store.is_finished(self.mode, base).unwrap()).collect()
    }

    pub(super) fn check_the_end(&mut self) {
        self.check_ending();
        self.check_results();
        self.check_sums();
        let kept = self.query::<String>("SELECT number FROM finds", []);
        assert!(self.finds.iter().all(|find| kept.contains(find)), "a find is lost");
        assert_eq!(self.query::<i64>("SELECT claim_id FROM withheld_results", []), [0; 0]);
        self.check_appeals();
    }

    /// Once the spare thread has caught up, no right result is called wrong, however many have outvoted it.
    fn check_appeals(&mut self) {
        if !self.server.store.policy.has_spare_thread {
            return;
        }
        if !self.query::<i64>("SELECT field_id FROM checks WHERE need = 'appeal'", []).is_empty() {
            self.note("appealed");
        }
        // The second time, no member holds a check.
        for _ in 0..2 {
            self.run_spare_thread(i64::MAX);
            self.now += STUCK_AFTER;
        }
        let store = &self.server.store;
        for id in self.query("SELECT id FROM fields WHERE is_searched", []) {
            let right = truth(&store.field(id).unwrap());
            for vote in store.votes(id).unwrap().iter().filter(|vote| vote.standing == Standing::Wrong) {
                assert!(!vote.answer.agrees_with(&right), "a right result stays outvoted");
            }
        }
    }

    /// Every base ends, but for a disagreement that the honest member is party to and no one is left to settle.
    fn check_ending(&mut self) {
        let unfinished = self.unfinished_bases();
        if unfinished.is_empty() {
            return self.note("finished");
        }
        let now = self.now;
        let store = &mut self.server.store;
        for later in [0, 60] {
            store.note_waits(now + later).unwrap();
        }
        assert!(!store.policy.has_spare_thread, "{unfinished:?} never ended");
        let honest = store.sender(&self.members[0].caller(), String::new()).party();
        for base in unfinished {
            let is_told = |news: &News| matches!(news, News::Waiting(text) if text.starts_with(&format!("Base {base} ")) && text.contains("disagreement"));
            assert!(self.server.store.news.iter().any(is_told), "base {base} waits in silence");
            let waiting = "SELECT id FROM fields WHERE base = ?1 AND (NOT is_searched OR id IN (SELECT field_id FROM checks WHERE need NOT IN ('independent', 'appeal')))";
            for field in self.query(waiting, [base.get()]) {
                let queue = self.server.store.check_of(field).unwrap().expect("a field is left out").queue;
                assert!(queue.need == Need::Dispute && queue.tallied.contains(&honest), "{queue:?}");
            }
        }
        self.note("stuck in a dispute");
    }

    fn check_results(&mut self) {
        let claims = rows(&self.server.store.db, "SELECT claim_id, field_id FROM submissions", [], |row| {
            Ok(row.try_into()?)
        });
        for (claim, field) in claims.unwrap() {
            assert_eq!(self.claims[&claim], self.server.store.field(field).unwrap());
        }
        for id in self.query("SELECT id FROM fields", []) {
            let store = &self.server.store;
            let state = store.field_state(id).unwrap();
            let votes = store.votes(id).unwrap();
            let right = truth(&state.field);
            let is_beyond_doubt = state.server_answer.is_some() || !self.can_outvote();
            let is_right = |vote: &Vote| vote.answer.agrees_with(&right);
            for vote in votes.iter().filter(|_| is_beyond_doubt) {
                assert!(
                    vote.standing != Standing::Wrong || !is_right(vote),
                    "a right result is called wrong"
                );
                // Two who hide the same find can confirm each other, until anyone shows it.
                let counts_right = vote.answer.bins == right.bins && vote.answer.witnesses == right.witnesses;
                assert!(vote.standing != Standing::Confirmed || counts_right, "a wrong result is confirmed");
            }
            if store.is_finished(self.mode, state.field.base).unwrap() && state.server_answer.is_none() {
                let shown =
                    votes.iter().filter(|vote| vote.standing.stands() && vote.answer.has_tally()).count();
                let needed = match store.policy.confirm {
                    Confirm::None => 0,
                    Confirm::Sample => 1,
                    Confirm::All => 2,
                };
                assert!(state.is_searched && shown >= needed, "{} is finished, but not shown", state.field);
            }
            for vote in votes {
                match vote.standing {
                    Standing::Wrong => self.note("wrong"),
                    Standing::Void => self.note("void"),
                    _ => {}
                }
            }
        }
    }

    /// The export, the progress and the leaderboard agree, and no number is in two fields.
    fn check_sums(&self) {
        let store = &self.server.store;
        let mut records = Vec::new();
        let keep = |record: FieldRecord| {
            records.push(record.result);
            Ok(())
        };
        store.for_each_field(keep).unwrap();
        for progress in store.progress(self.now).unwrap() {
            let in_base = Vec::from_iter(records.iter().filter(|it| it.result.field.base == progress.base));
            let number = |text: &String| text.parse::<u128>().unwrap();
            let mut ranges = Vec::from_iter(
                in_base.iter().map(|it| (number(&it.result.field.start), number(&it.result.field.size))),
            );
            ranges.sort_unstable();
            assert!(ranges.is_sorted_by(|left, right| left.0 + left.1 <= right.0));
            assert_eq!(ranges.iter().map(|range| range.1).sum::<u128>(), number(&progress.searched));
            let confirmed = in_base.iter().filter(|it| it.standing == "confirmed");
            assert_eq!(
                confirmed.map(|it| number(&it.result.field.size)).sum::<u128>(),
                number(&progress.confirmed)
            );
            for (bin, sum) in progress.bins.iter().flatten().enumerate() {
                assert_eq!(
                    in_base.iter().map(|it| u128::from(it.result.bins[bin])).sum::<u128>(),
                    number(sum)
                );
            }
            let has_cheat = self.members.iter().any(|it| matches!(it.conduct, Conduct::Lazy));
            let may_lack_69 = has_cheat && (self.has_trusted_everyone || self.mode == FieldMode::Detailed);
            if progress.finished && progress.base.get() == 10 && !may_lack_69 {
                assert_eq!(progress.best[0].number, "69");
            }
        }
        let credited = self.query::<Option<i64>>("SELECT sum(fields) FROM totals", []);
        let standing =
            self.query::<i64>("SELECT count(*) FROM submissions WHERE standing NOT IN ('void', 'wrong')", []);
        assert_eq!(credited[0].unwrap_or(0), standing[0]);
    }
}
