use std::cell::RefCell;
use std::future::pending;
use std::ops::Range;

use tokio::sync::oneshot;

use super::super::channel::UpstreamJob;
use super::super::{Puzzle, ShareOutcome, passing};
use super::*;
use crate::{Bytes, Difficulty};

#[derive(Clone)]
enum Behaviour {
    Sound,
    Down(Range<u64>),
    RefusesLogins(Range<u64>),
    GivesNoJob,
    /// After a job of its own.
    RedirectsToNoJob,
    RepeatsItsJob,
    Answers(ShareOutcome),
    AnswersNothing,
}
use Behaviour::*;

const ALWAYS: Range<u64> = 0..u64::MAX;

struct Scripted<'a> {
    number: usize,
    behaviour: Behaviour,
    began: Instant,
    logins: &'a RefCell<Vec<(u64, usize)>>,
}

impl Server for Scripted<'_> {
    fn noun(&self) -> &'static str {
        "pool"
    }

    fn name(&self) -> String {
        self.number.to_string()
    }

    /// Each second it sets a job, and gets a share.
    async fn run(&self, channel: &mut JobChannel) -> Ended {
        for tick in 0.. {
            let second = self.began.elapsed().as_secs();
            match &self.behaviour {
                Down(times) if times.contains(&second) => break,
                RefusesLogins(times) if times.contains(&second) => {
                    return Err(RequestError::lasting(format!("{} refused", self.number)));
                }
                _ => {}
            }
            if tick == 0 {
                channel.note_login();
                // A look back has a channel of its own.
                if channel.is_relay {
                    self.logins.borrow_mut().push((second, self.number));
                }
            }
            let header = Bytes([if let RepeatsItsJob = self.behaviour { 0 } else { second as u8 }; 32]);
            let puzzle = Puzzle { header, target: Difficulty::at_least_one(1).target(), extranonce: vec![] };
            if let GivesNoJob = self.behaviour {
                pending::<()>().await;
            }
            channel.offer(UpstreamJob { id: "".into(), puzzle });
            channel.activity.send_modify(Activity::note_share);
            if let RedirectsToNoJob = self.behaviour {
                channel.redirect(&"pool.example:2".parse().unwrap(), "");
                channel.note_login();
                pending::<()>().await;
            }
            match &self.behaviour {
                AnswersNothing => {}
                Answers(outcome) => channel.settle(oneshot::channel().0, outcome.clone(), ""),
                _ => channel.settle(
                    oneshot::channel().0,
                    ShareOutcome::Accepted { forwarded: true, token: None },
                    "",
                ),
            }
            sleep(Duration::from_secs(1)).await;
        }
        Err(passing("it is down"))
    }
}

/// The second of each login in the first ten minutes, and to which server. Or else why it gave up.
async fn logins(behaviours: &[Behaviour]) -> Result<Vec<(u64, usize)>, String> {
    let (began, logins) = (Instant::now(), RefCell::default());
    let servers = behaviours.iter().cloned().enumerate();
    let servers =
        servers.map(|(number, behaviour)| Scripted { number, behaviour, began, logins: &logins }).collect();
    let (mut channel, _link) = JobChannel::new(String::new());
    channel.is_relay = true;
    let ending = tokio::time::timeout(Duration::from_secs(600), stay_connected(servers, channel)).await;
    ending.map_or(Ok(logins.take()), |error| Err(error.message))
}

#[tokio::test(start_paused = true)]
async fn a_backup_takes_over_at_once_and_gives_way_when_the_first_has_recovered() {
    assert_eq!(logins(&[Down(10..200), Sound]).await, Ok(vec![(0, 0), (10, 1), (250, 0)]));
}

#[tokio::test(start_paused = true)]
async fn a_refused_login_is_final_only_if_no_server_has_worked() {
    assert_eq!(logins(&[RefusesLogins(ALWAYS), Sound]).await, Ok(vec![(0, 1)]));
    assert_eq!(logins(&[RefusesLogins(ALWAYS), RefusesLogins(ALWAYS)]).await, Err("1 refused".into()));
    let after_a_ban = logins(&[RefusesLogins(10..200)]).await.unwrap();
    assert!(matches!(after_a_ban[..], [(0, 0), (200..=260, 0)]), "{after_a_ban:?}");
}

#[tokio::test(start_paused = true)]
async fn a_server_that_pays_nothing_gets_a_second_login_and_is_then_left() {
    for (behaviour, after) in [
        (GivesNoJob, 30),
        (Answers(ShareOutcome::Refused), 10),
        (Answers(ShareOutcome::Stale), 10),
        (AnswersNothing, 30),
        (RepeatsItsJob, 180),
    ] {
        assert_eq!(logins(&[behaviour, Sound]).await, Ok(vec![(0, 0), (after, 0), (2 * after, 1)]));
    }
}

#[tokio::test(start_paused = true)]
async fn a_redirect_that_gives_no_job_is_left_as_soon_as_a_login_that_gives_none() {
    assert_eq!(logins(&[RedirectsToNoJob, Sound]).await.unwrap()[..3], [(0, 0), (30, 0), (60, 1)]);
}

#[tokio::test(start_paused = true)]
async fn a_quiet_chain_is_mined_without_a_rest() {
    assert_eq!(logins(&[RepeatsItsJob]).await, Ok(vec![(0, 0), (180, 0), (360, 0), (540, 0)]));
}
