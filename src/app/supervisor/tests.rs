use lendwatt_client::RunState::*;

use super::*;

const TICK: Duration = Duration::from_millis(250);

/// A supervisor, with pretended workers that do as they are told unless a test says otherwise.
struct Rig {
    supervisor: Supervisor,
    workers: Vec<(WorkerId, RunState)>,
    /// The state that each worker was launched in.
    launches: Vec<RunState>,
    kills: u32,
    workers_hang: bool,
    server_hangs: bool,
    has_work_in_hand: bool,
}

impl Rig {
    fn left_in(state: RunState, proof: Proof) -> Self {
        let mut supervisor = Supervisor::new(state);
        supervisor.set_proof(proof);
        let mut rig = Self {
            supervisor,
            workers: Vec::new(),
            launches: Vec::new(),
            kills: 0,
            workers_hang: false,
            server_hangs: false,
            has_work_in_hand: true,
        };
        rig.wait(1);
        rig
    }

    fn started(proof: Proof) -> Self {
        let mut rig = Self::left_in(Stopped, proof);
        rig.supervisor.start();
        rig.wait(1);
        rig
    }

    fn wait(&mut self, seconds: u32) {
        for _ in 0..4 * seconds {
            for action in self.supervisor.next_actions() {
                self.perform(action);
            }
            for (id, state) in self.workers.clone().into_iter().filter(|_| !self.workers_hang) {
                self.supervisor.note_status(id, state, self.server_hangs);
                self.supervisor.note_work_in_hand(id, self.has_work_in_hand);
            }
            let is_over =
                |&(_, state): &(_, RunState)| state.has_ended() && !self.server_hangs && !self.workers_hang;
            for (id, _) in Vec::from_iter(self.workers.iter().copied().filter(is_over)) {
                self.exit(id, Exit::Clean);
            }
            self.supervisor.advance(TICK);
        }
    }

    fn perform(&mut self, action: Action) {
        match action {
            Action::Launch(id, state) => {
                self.workers.push((id, state));
                self.launches.push(state);
            }
            Action::Tell(id, state) => {
                if let Some(worker) = self.workers.iter_mut().find(|worker| worker.0 == id) {
                    worker.1 = state;
                }
            }
            Action::TryNow(_) => {}
            Action::Kill(id) => {
                self.workers.retain(|worker| worker.0 != id);
                self.kills += 1;
            }
        }
    }

    fn newest(&self) -> WorkerId {
        self.workers.last().unwrap().0
    }

    fn exit(&mut self, id: WorkerId, exit: Exit) {
        self.workers.retain(|worker| worker.0 != id);
        self.supervisor.note_exit(id, exit);
    }

    fn order(&mut self, order: Order, then_seconds: u32) {
        self.supervisor.obey(order);
        self.wait(then_seconds);
    }

    fn fail(&mut self, may_pass: bool) {
        let failure = WorkerFailure { problem: Problem::general("The cause."), may_pass };
        self.supervisor.note_failure(self.newest(), failure);
        self.wait(1);
    }

    fn crash(&mut self) {
        self.exit(self.newest(), Exit::Crashed("signal 9".into()));
    }

    /// `None` while a worker speaks for the run.
    fn phase(&self) -> Option<Phase> {
        (!self.supervisor.worker_speaks_for_run()).then(|| self.supervisor.overview().state)
    }

    fn states(&self) -> [RunState; 2] {
        [self.supervisor.state(), self.supervisor.state_to_save()]
    }
}

#[test]
fn only_start_begins_work() {
    let mut rig = Rig::left_in(Stopped, Proof::ResultAccepted);
    for order in [Order::Pause, Order::Resume, Order::Finish, Order::TryNow] {
        rig.order(order, 1);
    }
    rig.supervisor.replace_worker();
    rig.wait(60);
    assert_eq!((rig.launches.len(), rig.states()), (0, [Stopped; 2]));
}

#[test]
fn a_long_pause_ends_the_worker_and_a_short_one_does_not() {
    let mut rig = Rig::started(Proof::None);
    rig.order(Order::Pause, 2);
    rig.order(Order::Resume, 1);
    rig.order(Order::Pause, 4);
    assert_eq!((rig.workers.len(), rig.launches.len(), rig.phase()), (0, 1, Some(Phase::Paused)));
    rig.order(Order::Resume, 1);
    assert_eq!((rig.launches.len(), rig.phase()), (2, None));
}

#[test]
fn finishing_outlasts_a_pause_and_a_crash() {
    let mut rig = Rig::started(Proof::None);
    rig.order(Order::Finish, 1);
    rig.order(Order::Pause, 10);
    rig.order(Order::Resume, 1);
    rig.crash();
    rig.wait(6);
    rig.exit(rig.newest(), Exit::Clean);
    rig.order(Order::Resume, 60);
    assert_eq!((&rig.launches[..], rig.supervisor.state()), (&[Running, Finishing, Finishing][..], Stopped));
}

#[test]
fn a_worker_that_the_user_ends_stays_ended() {
    for has_said_so in [true, false] {
        let mut rig = Rig::started(Proof::ResultAccepted);
        if has_said_so {
            rig.supervisor.note_termination(rig.newest());
        } else {
            rig.exit(rig.newest(), Exit::Terminated);
        }
        rig.wait(600);
        assert_eq!((rig.launches.len(), rig.states()), (1, [Stopped; 2]));
    }
}

#[test]
fn logging_off_is_not_stopping_even_if_the_worker_hears_first() {
    let mut rig = Rig::started(Proof::None);
    rig.supervisor.note_termination(rig.newest());
    rig.wait(1);
    rig.supervisor.log_off();
    rig.wait(5);
    assert!(rig.supervisor.has_left());
    assert_eq!(rig.supervisor.state_to_save(), Running);
}

#[test]
fn quitting_is_stopping() {
    let mut rig = Rig::started(Proof::None);
    rig.order(Order::Leave, 1);
    rig.supervisor.start();
    assert!(rig.supervisor.has_left());
    assert_eq!(rig.supervisor.state_to_save(), Stopped);
}

#[test]
fn a_hung_worker_is_not_shown_as_searching_and_is_replaced() {
    let mut rig = Rig::started(Proof::None);
    rig.workers_hang = true;
    rig.wait(5);
    assert_eq!((rig.phase(), rig.kills), (Some(Phase::Waiting), 0));
    rig.wait(25);
    rig.workers_hang = false;
    rig.wait(6);
    assert_eq!((rig.phase(), rig.kills, rig.launches.len()), (None, 1, 2));
}

#[test]
fn a_hung_worker_does_not_keep_the_app_from_ending() {
    let mut rig = Rig::started(Proof::None);
    rig.workers_hang = true;
    rig.order(Order::Leave, 2);
    assert!(rig.supervisor.has_left());
    assert!(matches!(rig.supervisor.next_actions()[..], [Action::Kill(_)]));
}

#[test]
fn a_worker_that_has_begun_to_leave_or_is_logging_off_has_longer_to_save() {
    for is_logging_off in [true, false] {
        let mut rig = Rig::started(Proof::None);
        rig.workers_hang = true;
        if is_logging_off {
            rig.supervisor.log_off();
        } else {
            rig.order(Order::Leave, 1);
            rig.supervisor.note_leaving(rig.newest());
        }
        rig.wait(8);
        assert_eq!(rig.kills, 0);
        rig.wait(3);
        assert!(rig.supervisor.has_left() && rig.kills == 1);
    }
}

#[test]
fn a_hung_server_holds_up_no_order() {
    let mut rig = Rig::started(Proof::None);
    rig.server_hangs = true;
    rig.order(Order::Pause, 10);
    rig.order(Order::Resume, 1);
    assert_eq!(Vec::from_iter(rig.workers.iter().map(|worker| worker.1)), [Leaving, Running]);
    assert_eq!(rig.phase(), None);
}

#[test]
fn quitting_does_not_wait_for_a_hung_server_but_logging_off_does() {
    let mut rig = Rig::started(Proof::None);
    rig.server_hangs = true;
    rig.order(Order::Leave, 1);
    assert!(rig.supervisor.has_left() && rig.kills == 0);

    let mut rig = Rig::started(Proof::None);
    rig.server_hangs = true;
    rig.supervisor.log_off();
    rig.wait(4);
    assert!(!rig.supervisor.has_left());
}

#[test]
fn finishing_leaves_nothing_with_a_worker_whose_server_hangs() {
    let mut rig = Rig::started(Proof::None);
    rig.server_hangs = true;
    rig.order(Order::Finish, 1);
    rig.order(Order::Pause, 10);
    rig.order(Order::Resume, 1);
    assert_eq!((rig.launches.len(), rig.workers[0].1), (1, Finishing));

    rig.supervisor.replace_worker();
    rig.wait(4);
    assert_eq!((rig.launches.len(), rig.phase()), (1, Some(Phase::Finishing)));
    rig.exit(rig.newest(), Exit::Clean);
    rig.wait(1);
    assert_eq!(rig.launches, [Running, Finishing]);
}

#[test]
fn crashes_end_only_a_run_that_has_never_worked() {
    for (proof, state) in [(Proof::None, Stopped), (Proof::ServerAnswered, Running)] {
        let mut rig = Rig::started(proof);
        for _ in 0..3 {
            rig.crash();
            assert!(rig.supervisor.failure().is_none());
            rig.wait(6);
        }
        rig.crash();
        assert!(rig.supervisor.failure().unwrap().message.contains("signal 9"));
        rig.wait(16);
        assert_eq!((rig.states(), rig.workers.is_empty()), ([state, Running], state == Stopped));
    }
}

#[test]
fn a_failure_is_retried_as_the_table_says_and_is_never_saved() {
    for (proof, is_unattended, may_pass, is_retried) in [
        (Proof::None, false, false, false),
        (Proof::None, false, true, false),
        (Proof::None, true, false, true),
        (Proof::ServerAnswered, false, true, true),
        (Proof::ResultAccepted, true, false, false),
    ] {
        let mut rig = if is_unattended { Rig::left_in(Running, proof) } else { Rig::started(proof) };
        rig.fail(may_pass);
        assert_eq!(rig.supervisor.failure().unwrap().message, "The cause.");
        rig.wait(3600);
        assert_eq!(
            rig.launches.len(),
            if is_retried { 2 } else { 1 },
            "{proof:?} {is_unattended} {may_pass}"
        );
        assert_eq!(rig.supervisor.state_to_save(), Running);
    }
}

#[test]
fn what_has_worked_is_retried_for_ever() {
    let mut rig = Rig::started(Proof::ResultAccepted);
    for _ in 0..50 {
        rig.fail(true);
        for _ in 0..601 {
            if rig.workers.is_empty() {
                rig.wait(1);
            }
        }
    }
    assert_eq!(rig.launches.len(), 51);
}

#[test]
fn mended_settings_end_the_failure_and_the_work_goes_on() {
    let mut rig = Rig::started(Proof::None);
    rig.fail(false);
    assert_eq!(rig.phase(), Some(Phase::Stopped));
    rig.supervisor.replace_worker();
    rig.wait(1);
    assert_eq!((rig.supervisor.failure(), rig.phase(), rig.states()), (None, None, [Running; 2]));
}

#[test]
fn a_status_that_crosses_with_an_order_is_not_shown() {
    let mut rig = Rig::started(Proof::None);
    rig.supervisor.obey(Order::Pause);
    rig.supervisor.next_actions();
    rig.supervisor.note_status(rig.newest(), Running, false);
    assert_eq!(rig.phase(), Some(Phase::Paused));
}

#[test]
fn a_pause_by_rule_ends_the_worker_and_the_run_goes_on_by_itself() {
    let mut rig = Rig::started(Proof::None);
    rig.supervisor.set_ruling(Ruling::Pause("For a game.".into()));
    rig.wait(2);
    assert_eq!(rig.workers.len(), 1);
    rig.supervisor.set_ruling(Ruling::Pause("For a film.".into()));
    rig.wait(2);
    assert_eq!(rig.workers.len(), 0);
    let Overview { state, message, .. } = rig.supervisor.overview();
    assert_eq!((state, message.as_str()), (Phase::Waiting, "For a film."));
    assert_eq!((rig.supervisor.state_to_save(), rig.supervisor.failure()), (Running, None));

    rig.supervisor.obey(Order::Pause);
    assert!(!rig.supervisor.needs_rules());
    rig.supervisor.obey(Order::Resume);
    rig.wait(60);
    assert_eq!(rig.launches, [Running]);
    rig.supervisor.set_ruling(Ruling::Work);
    rig.wait(1);
    assert_eq!(rig.launches, [Running, Running]);
}

#[test]
fn finish_waits_out_a_pause_by_rule_only_with_work_in_hand() {
    // With the worker still there, and after it has ended.
    for seconds_of_pause in [1, 10] {
        for (has_work_in_hand, state) in [(false, Stopped), (true, Finishing)] {
            let mut rig = Rig::started(Proof::None);
            rig.has_work_in_hand = has_work_in_hand;
            rig.supervisor.set_ruling(Ruling::Pause("For a game.".into()));
            rig.wait(seconds_of_pause);
            rig.supervisor.obey(Order::Finish);
            rig.wait(1);
            assert_eq!(rig.supervisor.state(), state);

            rig.wait(60);
            rig.supervisor.set_ruling(Ruling::Work);
            rig.wait(1);
            assert_eq!(rig.workers.first().map(|worker| worker.1), has_work_in_hand.then_some(Finishing));
            assert_eq!(rig.supervisor.take_news_of_stop(), None);
        }
    }
}

#[test]
fn finish_in_a_pause_by_rule_first_learns_what_the_settings_in_use_have_in_hand() {
    let mut rig = Rig::started(Proof::None);
    rig.has_work_in_hand = false;
    rig.supervisor.set_ruling(Ruling::Pause("For a game.".into()));
    rig.wait(10);
    rig.supervisor.replace_worker();
    rig.workers_hang = true;
    rig.order(Order::Finish, 3);
    assert_eq!(rig.supervisor.state(), Finishing);
    rig.workers_hang = false;
    rig.wait(1);
    assert_eq!(rig.supervisor.state(), Stopped);
}

#[test]
fn incomplete_settings_are_not_tried_again_until_they_change() {
    let mut supervisor = Supervisor::new(Running);
    let [Action::Launch(id, _)] = supervisor.next_actions()[..] else { panic!("a worker is wanted") };
    supervisor.note_incomplete_settings(id, Problem::general("Name a pool."));
    supervisor.advance(Duration::from_hours(24));
    assert_eq!(supervisor.next_actions(), []);
    assert_eq!([supervisor.state(), supervisor.state_to_save()], [Stopped, Running]);
    assert_eq!(supervisor.take_news_of_stop().as_deref(), Some("Name a pool."));

    supervisor.replace_worker();
    assert_eq!(supervisor.next_actions(), [Action::Launch(id.next(), Running)]);
}

#[test]
fn a_start_waits_for_the_rules_and_tries_its_settings_even_if_they_pause_it() {
    let mut rig = Rig::left_in(Stopped, Proof::None);
    rig.supervisor.start();
    rig.supervisor.set_ruling(Ruling::Awaited);
    rig.wait(5);
    assert_eq!(rig.launches, []);

    rig.supervisor.set_ruling(Ruling::Pause("Until tonight.".into()));
    rig.workers_hang = true;
    rig.wait(10);
    assert_eq!(Vec::from_iter(rig.workers.iter().map(|worker| worker.1)), [Running]);
    rig.workers_hang = false;
    rig.wait(60);
    assert_eq!((rig.launches.len(), rig.workers.len()), (1, 0));
}

#[test]
fn a_failure_is_news_once_until_the_work_has_been_steady_or_gives_up() {
    let mut rig = Rig::started(Proof::ResultAccepted);
    let mut fail_and_wait = |may_pass, seconds| {
        rig.fail(may_pass);
        rig.wait(seconds);
        rig.supervisor.take_news_of_stop()
    };
    let retried = Some("The cause. Lendwatt will keep trying.".to_owned());
    assert_eq!(fail_and_wait(true, 100), retried);
    assert_eq!(fail_and_wait(true, 100), None);
    assert_eq!(fail_and_wait(true, 800), None);
    assert_eq!(fail_and_wait(true, 100), retried);
    assert_eq!(fail_and_wait(false, 100).as_deref(), Some("The cause."));
}

#[test]
fn an_end_is_news_unless_the_user_asked_for_it() {
    let mut rig = Rig::started(Proof::ResultAccepted);
    rig.crash();
    rig.wait(10);
    rig.order(Order::Pause, 10);
    rig.order(Order::Finish, 1);
    rig.exit(rig.newest(), Exit::Clean);
    assert_eq!(rig.supervisor.take_news_of_stop(), None);

    rig.supervisor.start();
    rig.wait(1);
    rig.exit(rig.newest(), Exit::Clean);
    assert_eq!(rig.supervisor.take_news_of_stop().as_deref(), Some("There is no more work to do."));
}
