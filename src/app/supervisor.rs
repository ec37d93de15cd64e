//! Keeps a child process doing what the user wants.

use std::future::pending;
use std::path::Path;
use std::process::ExitStatus;
use std::time::Duration;

use lendwatt_console::signals::{Signal, Signals};
use lendwatt_control::Order;
use tokio::sync::{mpsc, oneshot, watch};
use tokio::time::{Instant, sleep_until, timeout};

use crate::child::{Child, Launcher};
use crate::shown::Shown;
use crate::wish::{Wanted, Wish, WishFile};

/// After this much of a pause the process ends, which frees the GPU and the driver's memory.
const END_PAUSED_AFTER: Duration = Duration::from_secs(3);
const RESTART_DELAY: Duration = Duration::from_secs(5);
/// With no result between them.
const MAX_CRASHES: u32 = 3;
/// A process gives up on saving after 20 s.
const TIME_TO_LEAVE: Duration = Duration::from_secs(25);

/// What only the page can ask.
pub enum Request {
    Start(String, oneshot::Sender<()>),
    /// The settings have changed.
    Restart,
}

pub struct Supervisor {
    launcher: Launcher,
    file: WishFile,
    wanted: Wanted,
    shown: watch::Sender<Shown>,
    child: Option<Child>,
    /// When to end a paused process, or to start another after a crash.
    due: Option<Instant>,
    crashes: u32,
}

impl Supervisor {
    pub fn new(data: &Path, launcher: Launcher) -> Self {
        let file = WishFile::new(data);
        let supervisor = Self {
            launcher,
            wanted: file.read(),
            file,
            shown: Default::default(),
            child: None,
            due: None,
            crashes: 0,
        };
        supervisor.show(|_| ());
        supervisor
    }

    pub fn shown(&self) -> watch::Receiver<Shown> {
        self.shown.subscribe()
    }

    pub async fn run(
        mut self,
        mut orders: mpsc::UnboundedReceiver<Order>,
        mut requests: mpsc::UnboundedReceiver<Request>,
        mut signals: Signals,
    ) {
        loop {
            self.start_if_wanted();
            let (child, due) = (&mut self.child, self.due);
            let next_event =
                async { if let Some(child) = child { child.next_event().await } else { pending().await } };
            tokio::select! {
                biased;
                signal = signals.next() => match signal {
                    Signal::Interrupt => break self.wish(Wish::Stop),
                    // The user is logging off, and has left it running.
                    Signal::Terminate => break,
                },
                Some(order) = orders.recv() => match order {
                    Order::Leave => break self.wish(Wish::Stop),
                    order => self.obey(order).await,
                },
                Some(request) = requests.recv() => self.grant(request).await,
                () = sleep_until(due.unwrap_or_else(Instant::now)), if due.is_some() => {
                    self.due = None;
                    if self.wanted.wish == Wish::Pause {
                        self.tell(Order::Stop).await;
                    }
                }
                event = next_event => match event {
                    Ok(event) => {
                        self.crashes *= u32::from(event["event"] != "result");
                        self.show(|shown| shown.take_event(event));
                    }
                    Err(exit) => self.after_exit(exit),
                },
            }
        }
        self.end_process().await;
    }

    fn show(&self, change: impl FnOnce(&mut Shown)) {
        self.shown.send_modify(|shown| {
            change(shown);
            shown.wanted = self.wanted.clone();
            shown.refresh();
        });
    }

    fn wish(&mut self, wish: Wish) {
        self.wanted.wish = wish;
        self.due = (wish == Wish::Pause).then(|| Instant::now() + END_PAUSED_AFTER);
        self.file.write(&self.wanted);
        self.show(|_| ());
    }

    fn fail(&mut self, why: String) {
        tracing::error!("{why}");
        self.show(|shown| _ = shown.error.get_or_insert(why));
        self.wish(Wish::Stop);
    }

    async fn tell(&mut self, order: Order) {
        if let Some(child) = &mut self.child {
            child.tell(order).await;
        }
    }

    fn start_if_wanted(&mut self) {
        if let (Wish::Run, Some(workload), None, None) =
            (self.wanted.wish, &self.wanted.workload, &self.child, self.due)
        {
            match self.launcher.start(workload) {
                Ok(child) => self.child = Some(child),
                Err(why) => self.fail(format!("{why:#}")),
            }
        }
    }

    /// Only Start begins work. Resume goes on with what was paused.
    async fn obey(&mut self, order: Order) {
        let is_working = self.child.as_ref().is_some_and(|child| !child.is_ending);
        match (order, self.wanted.wish) {
            (Order::Pause, Wish::Run | Wish::Finish) => self.wish(Wish::Pause),
            (Order::Resume, Wish::Pause) => {
                self.wish(Wish::Run);
                if !is_working {
                    self.end_process().await;
                }
            }
            (Order::Finish, Wish::Run | Wish::Pause) if is_working => {
                self.wish(Wish::Finish);
                self.tell(Order::Resume).await;
            }
            (Order::Finish | Order::Stop, _) => self.wish(Wish::Stop),
            (Order::TryNow, _) => {}
            _ => return,
        }
        self.tell(order).await;
    }

    async fn grant(&mut self, request: Request) {
        match request {
            Request::Start(workload, done) => {
                self.end_process().await;
                (self.wanted.workload, self.crashes) = (Some(workload), 0);
                self.show(Shown::begin_run);
                self.wish(Wish::Run);
                let _ = done.send(());
            }
            Request::Restart if matches!(self.wanted.wish, Wish::Run | Wish::Pause) => {
                self.end_process().await
            }
            Request::Restart => {}
        }
    }

    async fn end_process(&mut self) {
        let Some(mut child) = self.child.take() else { return };
        child.tell(Order::Leave).await;
        let hear_out = async {
            while let Ok(event) = child.next_event().await {
                self.show(|shown| shown.take_event(event));
            }
        };
        if timeout(TIME_TO_LEAVE, hear_out).await.is_err() {
            child.kill().await;
        }
        self.show(Shown::end_process);
    }

    fn after_exit(&mut self, exit: Option<ExitStatus>) {
        let was_told = self.child.take().is_some_and(|child| child.is_ending);
        self.show(Shown::end_process);
        let has_said_why = self.shown.borrow().error.is_some();
        match self.wanted.wish {
            _ if was_told => {}
            Wish::Stop | Wish::Pause => {}
            Wish::Finish => self.wish(Wish::Stop),
            Wish::Run if has_said_why => self.wish(Wish::Stop),
            Wish::Run if self.crashes == MAX_CRASHES => {
                let how = exit.map(|exit| format!(" ({exit})")).unwrap_or_default();
                self.fail(format!(
                    "The work keeps ending unexpectedly{how}. Run the self-test, or choose another device."
                ));
            }
            // It has crashed, or has heard before the app that the user is logging off.
            Wish::Run => (self.crashes, self.due) = (self.crashes + 1, Some(Instant::now() + RESTART_DELAY)),
        }
    }
}
