use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::rc::Rc;

use async_trait::async_trait;
use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use lendwatt_client::native::Folder;
use lendwatt_client::{Lock, StoreError};
use lendwatt_devices::{Backend, Choice};
use lendwatt_engine::{
    Batch, Batching, Device, DeviceOpener, DeviceSlot, Fault, Identity, Kernel, Outcome, Work,
};
use lendwatt_nice::{Base, Mode, Span, midout};
use tempfile::TempDir;
use tokio::time::{Instant, sleep_until};

use super::*;
use crate::Part;
use crate::file::Collection;
use crate::merge::Merged;
use crate::testing::subject;

/// It puts counts in the wrong bins, which no check sees. Once some are on the disk, it loses one, which shows.
#[derive(Clone)]
struct WorseningCard {
    file: PathBuf,
    launches: Rc<Cell<u32>>,
}

#[async_trait(?Send)]
impl Device<Span> for WorseningCard {
    fn identity(&self) -> Identity {
        Identity { place: Some("1".into()), ..Identity::new("vulkan", "Card") }
    }

    fn batching(&self) -> Batching {
        Batching { unit: 1000, max_size: 1000, batches_per_launch: 1, flights: 1 }
    }

    fn kernels(&self, _: Base) -> Result<Vec<&'static str>, Fault> {
        Ok(vec!["plain"])
    }

    async fn load(&self, _: Base, _: &'static str) -> Result<Rc<dyn Kernel<Span>>, Fault> {
        Ok(Rc::new(self.clone()))
    }
}

impl Kernel<Span> for WorseningCard {
    fn launch(&self, batches: &[Batch<Span>]) -> LocalBoxFuture<'static, Result<Vec<Outcome<Span>>, Fault>> {
        let mut outcomes =
            Vec::from_iter(batches.iter().map(|it| Outcome::<Span>::complete(it.work.search_plainly())));
        let launches = self.launches.replace(self.launches.get() + 1);
        let bins = &mut outcomes[0].findings.bins;
        // The first launch is the self-test.
        if launches > 0 {
            bins.swap(9, 10);
        }
        bins[9] += u64::from(launches == 5);
        let file = self.file.clone();
        let outcomes = async move {
            while launches == 5 && !fs::read_to_string(&file).unwrap().contains("Card at 1") {
                tokio::time::sleep(Duration::from_millis(20)).await;
            }
            Ok(outcomes)
        };
        outcomes.boxed_local()
    }
}

/// Gives whether the part was done, and what the folder then shows.
async fn search_base_17(folder: &TempDir, has_cpu: bool) -> (bool, Merged) {
    let parts = folder.path().join("parts");
    let file = PartFile::open(&parts, subject(17, Mode::Detailed), Part::WHOLE).unwrap();
    let path = file.path().to_owned();
    let card = WorseningCard { file: path.clone(), launches: Rc::default() };
    let mut groups = vec![vec![DeviceSlot::Gpu(vec![DeviceOpener::new("Card", move || {
        std::future::ready(Ok(card.clone()))
    })])]];
    if has_cpu {
        groups.extend(Choice { backend: Backend::Cpu, threads: Some(1), ..Choice::default() }.groups());
    }
    let engine = lendwatt_offline::new_engine();
    let commands = watch::Sender::new(Command::Run);
    let run = Run::new(&engine, commands.subscribe());
    let store = Folder::new(&folder.path().join("data"));
    let is_done = Session::new(&run, file, &store).search(groups, None, &|_| {}).await;

    assert!(!fs::read_to_string(path).unwrap().contains("Card"));
    let collection = Collection::read(&[parts]);
    assert_eq!(collection.failures.len(), 1);
    (is_done, Merged::all_of(collection.searches().next().unwrap(), &[]).unwrap().remove(0))
}

#[tokio::test]
async fn what_a_card_wrote_before_it_failed_is_searched_again() {
    let (is_done, merged) = search_base_17(&TempDir::new().unwrap(), true).await;
    assert!(is_done);
    let subject = merged.subject();
    let truth = Span::of(subject, &subject.positions()).unwrap().search_plainly();
    assert_eq!(merged.methods[0].1.counts, Vec::from_iter(truth.bins.into_iter().map(u128::from)));
    assert_eq!(Vec::from_iter(merged.finds), truth.listed);
}

#[tokio::test]
async fn it_is_withdrawn_even_if_no_device_is_left() {
    let (is_done, merged) = search_base_17(&TempDir::new().unwrap(), false).await;
    assert!(!is_done);
    assert_eq!(merged.searched(), 0);
}

/// On the paused clock it takes 3e16 numbers a second, with a GPU's batches, and finds nothing in them.
#[derive(Clone, Default)]
struct FastCard {
    busy_until: Rc<Cell<Option<Instant>>>,
    busy: Rc<Cell<Duration>>,
    idle: Rc<Cell<Duration>>,
}

#[async_trait(?Send)]
impl Device<midout::Field> for FastCard {
    fn identity(&self) -> Identity {
        Identity::new("cuda", "Card")
    }

    fn batching(&self) -> Batching {
        Batching { unit: 1, max_size: 65_535, batches_per_launch: 4, flights: 3 }
    }

    fn kernels(&self, _: midout::Scheme) -> Result<Vec<&'static str>, Fault> {
        Ok(vec!["plain"])
    }

    async fn load(&self, _: midout::Scheme, _: &'static str) -> Result<Rc<dyn Kernel<midout::Field>>, Fault> {
        Ok(Rc::new(self.clone()))
    }
}

impl Kernel<midout::Field> for FastCard {
    fn launch(
        &self,
        batches: &[Batch<midout::Field>],
    ) -> LocalBoxFuture<'static, Result<Vec<Outcome<midout::Field>>, Fault>> {
        let now = Instant::now();
        let free_at = self.busy_until.get();
        let search = |Batch { work, .. }: &Batch<midout::Field>| match free_at {
            // The first launch is the self-test.
            None => work.search_plainly(),
            Some(_) => midout::Findings { pieces: work.size(), ..Default::default() },
        };
        let outcomes = Vec::from_iter(batches.iter().map(search).map(Outcome::<midout::Field>::complete));
        let numbers: u128 = batches.iter().map(|batch| batch.work.covered()).sum();
        let time = Duration::from_secs_f64(numbers as f64 / 3e16);
        let free_at = free_at.unwrap_or(now);
        let end = free_at.max(now) + time;
        self.idle.update(|idle| idle + now.saturating_duration_since(free_at));
        self.busy.update(|busy| busy + time);
        self.busy_until.set(Some(end));
        sleep_until(end).map(|()| Ok(outcomes)).boxed_local()
    }
}

#[tokio::test(start_paused = true)]
async fn a_fast_card_is_never_left_without_work() {
    let folder = TempDir::new().unwrap();
    let part = Part::new(7, 50_000).unwrap();
    let file = PartFile::open(folder.path(), subject(64, Mode::NiceOnly), part).unwrap();
    assert!(file.assignment().pieces() > 2 * crate::commands::search::PIECES_IN_HAND as u128);
    let card = FastCard::default();
    let opened = card.clone();
    let opener = DeviceOpener::new("Card", move || std::future::ready(Ok(opened.clone())));
    let engine = lendwatt_offline::new_engine();
    let commands = watch::Sender::new(Command::Run);
    let run = Run::new(&engine, commands.subscribe());
    let store = Folder::new(&folder.path().join("data"));
    let groups = vec![vec![DeviceSlot::Gpu(vec![opener])]];
    assert!(Session::new(&run, file, &store).search(groups, None, &|_| {}).await);

    let (busy, idle) = (card.busy.get(), card.idle.get());
    assert!(busy > Duration::from_secs(20) && idle < busy / 100, "busy for {busy:?}, and idle for {idle:?}");
}

/// It takes a quarter of a second over each launch, on the paused clock.
#[derive(Clone)]
struct SteadyCard;

#[async_trait(?Send)]
impl Device<Span> for SteadyCard {
    fn identity(&self) -> Identity {
        Identity::new("vulkan", "Card")
    }

    fn batching(&self) -> Batching {
        Batching { unit: 1000, max_size: 1000, batches_per_launch: 1, flights: 1 }
    }

    fn kernels(&self, _: Base) -> Result<Vec<&'static str>, Fault> {
        Ok(vec!["plain"])
    }

    async fn load(&self, _: Base, _: &'static str) -> Result<Rc<dyn Kernel<Span>>, Fault> {
        Ok(Rc::new(Self))
    }
}

impl Kernel<Span> for SteadyCard {
    fn launch(&self, batches: &[Batch<Span>]) -> LocalBoxFuture<'static, Result<Vec<Outcome<Span>>, Fault>> {
        let outcomes =
            Vec::from_iter(batches.iter().map(|it| Outcome::<Span>::complete(it.work.search_plainly())));
        tokio::time::sleep(Duration::from_millis(250)).map(|()| Ok(outcomes)).boxed_local()
    }
}

/// Each read takes longer than the time between two saves, as a backlog of finds does.
struct SlowFolder(Folder);

#[async_trait(?Send)]
impl Store for SlowFolder {
    async fn keys(&self, prefix: &str) -> Result<Vec<String>, StoreError> {
        self.0.keys(prefix).await
    }

    async fn read(&self, key: &str) -> Result<Option<String>, StoreError> {
        tokio::time::sleep(3 * SAVE_INTERVAL).await;
        self.0.read(key).await
    }

    async fn write(&self, key: &str, value: &str) -> Result<(), StoreError> {
        self.0.write(key, value).await
    }

    async fn remove(&self, key: &str) -> Result<(), StoreError> {
        self.0.remove(key).await
    }

    async fn try_lock(&self, name: &str) -> Result<Option<Lock>, StoreError> {
        self.0.try_lock(name).await
    }
}

#[tokio::test(start_paused = true)]
async fn keeping_finds_holds_up_no_save_and_all_are_kept_in_the_end() {
    let folder = TempDir::new().unwrap();
    let file = PartFile::open(folder.path(), subject(17, Mode::Detailed), Part::WHOLE).unwrap();
    let opener = DeviceOpener::new("Card", || std::future::ready(Ok(SteadyCard)));
    let engine = lendwatt_offline::new_engine();
    let commands = watch::Sender::new(Command::Run);
    let run = Run::new(&engine, commands.subscribe());
    let store = SlowFolder(Folder::new(&folder.path().join("data")));
    let saves = RefCell::new(BTreeMap::new());
    let note_save = |event: Event<Status, ()>| {
        if let Event::Status(Status { pieces_done: Some(pieces @ 1..), .. }) = event {
            saves.borrow_mut().entry(pieces).or_insert_with(Instant::now);
        }
    };
    let groups = vec![vec![DeviceSlot::Gpu(vec![opener])]];
    assert!(Session::new(&run, file, &store).search(groups, None, &note_save).await);

    let times = Vec::from_iter(saves.take().into_values());
    assert!(
        times.len() > 5 && times.windows(2).all(|pair| pair[1] - pair[0] < 2 * SAVE_INTERVAL),
        "{times:?}"
    );
    assert_eq!(store.keys("find-").await.unwrap(), ["find-17-6788", "find-17-9278"]);
}
