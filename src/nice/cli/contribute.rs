//! `nice`: search for a server.

use std::process::ExitCode;

use anyhow::Result;
use futures_util::future::{LocalBoxFuture, join};
use lendwatt_client::native::{Folder, server_url};
use lendwatt_client::{Client, Event, Run, Storage};
use lendwatt_devices::{NativeWork, thread_count};
use lendwatt_engine::FallbackGroup;
use lendwatt_input::{username, whole_number};
use lendwatt_nice::auto::AutoSession;
use lendwatt_nice::cut::{Cuts, NiceOnlyField};
use lendwatt_nice::{AcceptedField, Api, Base, Mode, Plan, Search, Session, Span, Status, address_of};
use tokio::sync::watch;

use crate::benchmarks;
use crate::best;
use crate::nice_client::{BenchmarkOptions, GpuOptions, PrefetchOptions};
use crate::presenter::NicePresenter;
use lendwatt_console::refusal;
use lendwatt_offline::measure::report;
use lendwatt_offline::trials::Place;
use lendwatt_settings::unquoted::Unquoted;
use lendwatt_settings::{Rules, Shared};
use lendwatt_terminal::server::{self, Embed, EmbeddedServer, Url};
use lendwatt_terminal::{PreparedRun, RunOptions, ignore};

/// For a single field. With `--repeat` there is no limit unless one is given.
const USUAL_TRIES: u32 = 10;

pub static RULES: NiceRules = NiceRules;

pub struct NiceRules;

impl Rules for NiceRules {
    fn variable_prefix(&self) -> Option<&'static str> {
        Some("NICE")
    }
}

/// Search for nice numbers
#[derive(clap::Args)]
pub struct Options {
    /// What to search for [default: detailed, and in the app auto]
    #[arg(value_enum, ignore_case = true)]
    mode: Option<Fields>,
    /// The server, `public` for the public search, or `local` for one embedded in this program [default: local]
    #[arg(long, value_name = "URL", value_parser = Unquoted(|text: &str| match text.trim() {
        word if word.eq_ignore_ascii_case("local") => Ok(Destination::Local),
        _ => server_url(address_of(text)).map(Destination::Server),
    }))]
    api_base: Option<Destination>,
    /// Who is credited
    #[arg(long, short, value_name = "NAME", value_parser = username, default_value = "anonymous")]
    username: String,
    /// Go on until stopped. Without this, one field is searched
    #[arg(long, short)]
    repeat: bool,
    /// Go on until the server has no more work
    #[arg(long)]
    until_done: bool,
    /// Only check this machine on a field whose answer the server knows
    #[arg(long)]
    validate: bool,
    /// Give up after this many tries of a request [default: 10, or never with --repeat]
    #[arg(long, value_name = "COUNT", value_parser = whole_number::<u32>)]
    api_max_retries: Option<u32>,
    // Takes the place of the shared option, to give it a variable. Clap passes its value on to that one.
    /// CPU threads, which then work beside the GPUs too; 0 for all cores [default: all cores but one]
    #[arg(long, short, value_parser = thread_count)]
    threads: Option<usize>,
    #[command(flatten)]
    running: RunOptions,
    #[command(flatten)]
    prefetch: PrefetchOptions,
    #[command(flatten)]
    gpu: GpuOptions,
    #[command(flatten)]
    benchmark: BenchmarkOptions,
    #[arg(long, hide = true)]
    telemetry: bool,
}

#[derive(Clone)]
enum Destination {
    Local,
    Server(Url),
}

/// Which of a server's fields are asked for.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Fields {
    /// Count the distinct digits of each number's square and cube
    Detailed,
    /// Skip whatever cannot be nice, in the quickest fields that the server has
    #[value(name = "niceonly", alias = "nice-only")]
    NiceOnly,
    /// The same, but wait for mid-out fields
    #[value(name = "midout", alias = "mid-out")]
    MidOut,
    /// Nice-only while the server has fields that suit this machine, and detailed otherwise
    #[value(alias = "automatic")]
    Auto,
}

impl Fields {
    /// `auto` has no choice to make if only one mode can do what is asked.
    fn narrowed(self, needs_detailed: bool, kernel: Option<&str>) -> Self {
        match (self, kernel.and_then(Mode::of_kernel)) {
            (Self::Auto, _) if needs_detailed => Self::Detailed,
            (Self::Auto, Some(Mode::Detailed)) => Self::Detailed,
            (Self::Auto, Some(Mode::NiceOnly)) => Self::NiceOnly,
            _ => self,
        }
    }

    /// `auto` begins with nice-only.
    fn mode(self) -> Mode {
        match self {
            Self::Detailed => Mode::Detailed,
            Self::NiceOnly | Self::MidOut | Self::Auto => Mode::NiceOnly,
        }
    }
}

/// Boxed, so that it is compiled with this crate, and not again with each change to the program.
pub fn run(options: Options, shared: Shared, embed: Embed) -> LocalBoxFuture<'static, Result<ExitCode>> {
    Box::pin(contribute(options, shared, embed))
}

async fn contribute(options: Options, mut shared: Shared, embed: Embed) -> Result<ExitCode> {
    let Options { mode: fields, api_base, username, repeat, validate, running, prefetch, benchmark, .. } =
        options;
    // The file's table serves a terminal too, and the app goes on until it is stopped.
    let validate = validate && !running.is_worker();
    let benchmark = if running.is_worker() { BenchmarkOptions::default() } else { benchmark };
    shared.json |= benchmark.time().is_some() && benchmark.benchmark_json;
    running.open_console(&shared)?;
    ignore("--telemetry", options.telemetry, "nothing is sent but results");
    let choice = options.gpu.apply_to(shared.choice());
    let usual_fields = if running.is_worker() { Fields::Auto } else { Fields::Detailed };
    let needs_detailed = validate || benchmark.time().is_some();
    let fields = fields.unwrap_or(usual_fields).narrowed(needs_detailed, choice.kernel.as_deref());
    let mode = fields.mode();
    let midout_only = fields == Fields::MidOut;
    let cuts = if midout_only { Cuts::MidOut } else { Cuts::for_kernel(choice.kernel.as_deref()) };
    if let Some(time) = benchmark.time() {
        match benchmark.mode().unwrap_or(mode) {
            Mode::Detailed => report(&benchmarks::detailed(&Place::default())?, time, choice).await?,
            Mode::NiceOnly if midout_only => {
                report(&benchmarks::midout(&Place::default())?, time, choice).await?
            }
            Mode::NiceOnly => report(&benchmarks::nice_only(&Place::default())?, time, choice).await?,
        }
        return Ok(ExitCode::SUCCESS);
    }
    if validate && mode == Mode::NiceOnly {
        return Err(refusal(
            "--validate is for the detailed search, since servers keep no nice-only answers. Try `lendwatt selftest`",
        ));
    }
    ignore("--repeat", repeat && validate, "--validate checks once");
    let prepared = match mode {
        Mode::Detailed => running.prepare::<Span>(&shared, choice, &Vec::from_iter(Base::all())).await?,
        Mode::NiceOnly => {
            running.prepare::<NiceOnlyField>(&shared, choice, &NiceOnlyField::usual_schemes()).await?
        }
    };
    let Some(prepared) = prepared else { return Ok(ExitCode::SUCCESS) };

    let Connection { client, embedded, is_transient } = connect(api_base, &shared, embed).await?;
    let store = Folder::new(&shared.data_folder()?);
    tracing::info!("The work is credited to {username}.");
    let api =
        Api { client, username, client_version: concat!("lendwatt-", env!("CARGO_PKG_VERSION")).into() };
    let is_single = !repeat && !options.until_done;
    let plan = Plan {
        fields: is_single.then_some(1),
        until_done: options.until_done,
        validate_only: validate,
        prefetch: prefetch.into(),
        max_sending: None,
        is_transient,
        cuts,
    };
    let tries = options.api_max_retries.or(is_single.then_some(USUAL_TRIES));
    let task = Task { api, plan, tries, store };
    let ending = match fields {
        Fields::Detailed => task.search::<Span>(prepared).await,
        Fields::NiceOnly | Fields::MidOut => task.search::<NiceOnlyField>(prepared).await,
        Fields::Auto => task.search_by_turns(prepared).await,
    };
    if let Some(server) = embedded {
        server.close.await;
    }
    ending
}

/// What any mode of the search is to do.
struct Task {
    api: Api,
    plan: Plan,
    tries: Option<u32>,
    store: Folder,
}

type Emit<'a> = &'a dyn Fn(Event<Status, AcceptedField>);

impl Task {
    async fn search<W: Search + NativeWork>(&self, prepared: PreparedRun<'_>) -> Result<ExitCode> {
        let Self { api, plan, store, .. } = self;
        let ending = self.carry_out::<W>(prepared, async |run, emit, groups| {
            Session::new(run, api.clone(), store, emit).with_plan(*plan).search(groups).await;
        });
        ending.await
    }

    async fn search_by_turns(&self, prepared: PreparedRun<'_>) -> Result<ExitCode> {
        let Self { api, plan, store, .. } = self;
        let detailed_groups = prepared.groups();
        let ending = self.carry_out::<NiceOnlyField>(prepared, async |run, emit, groups| {
            AutoSession { run, api: api.clone(), store, plan: *plan, emit }
                .search(groups, detailed_groups)
                .await;
        });
        ending.await
    }

    async fn carry_out<W: NativeWork>(
        &self,
        prepared: PreparedRun<'_>,
        session: impl AsyncFnOnce(&Run<W>, Emit, Vec<FallbackGroup<W>>),
    ) -> Result<ExitCode> {
        let ending = prepared.contribute::<W, NicePresenter>(None, self.tries, async |run, emit, groups| {
            let (best_sender, best) = watch::channel(None);
            let search = async {
                // Its end is what ends the keeping.
                let best_sender = best_sender;
                let emit = |event| {
                    if let Event::Status(status) = &event {
                        best::offer(&best_sender, status);
                    }
                    emit(event);
                };
                // Boxed, since the compiler refuses futures that are nested any deeper.
                Box::pin(session(run, &emit, groups)).await;
            };
            join(search, best::keep(Storage::new(run.engine, &self.store), best)).await;
        });
        ending.await
    }
}

struct Connection {
    client: Client,
    embedded: Option<EmbeddedServer>,
    is_transient: bool,
}

async fn connect(api_base: Option<Destination>, shared: &Shared, embed: Embed) -> Result<Connection> {
    if let Some(Destination::Server(url)) = api_base {
        let client = server::named(&url)?;
        tracing::info!("Results go to {}", client.root);
        return Ok(Connection { client, embedded: None, is_transient: false });
    }
    let data = shared.data_folder()?;
    tracing::warn!(
        "No server is named, so the embedded one keeps the results in {}. To join the public search, add --api-base public.",
        data.display()
    );
    let (server, is_transient) = match embed(Some(data)).await {
        Ok(started) => (started, false),
        Err(why) => {
            tracing::warn!("The results will last only as long as this run: {why:#}.");
            (embed(None).await?, true)
        }
    };
    Ok(Connection { client: server.client.clone(), embedded: Some(server), is_transient })
}
