//! `lendwatt app`: the page as a control panel, and a tray icon.
//!
//! The work is done by a child process, which is a plain `lendwatt nice` or `lendwatt quantus` that reads its own
//! settings. So a driver's crash leaves the app standing, and a pause can give back all of a driver's memory.

pub mod autostart;
mod child;
mod routes;
mod shown;
mod supervisor;
mod tickets;
mod tray;
mod wish;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use clap::ArgMatches;
use lendwatt_console as console;
use lendwatt_console::refusal;
use lendwatt_console::signals::Signals;
use lendwatt_control::keys::{self, Keys};
use lendwatt_control::{Listing, Order, Orders, Remote, RunFile};
use lendwatt_server::Site;
use lendwatt_settings::{self as settings, Schema, Settings, Shared};
use tokio::runtime::Runtime;
use tokio::sync::{mpsc, watch};

use child::Launcher;
use routes::Panel;
use supervisor::Supervisor;
use tickets::Tickets;

#[derive(clap::Args)]
pub struct Options {
    /// The page's port, on loopback [default: a free one]
    #[arg(long, value_name = "PORT", value_parser = lendwatt_input::whole_number::<u16>)]
    listen: Option<u16>,
    /// Do not open the page
    #[arg(long)]
    no_open: bool,
    /// Show no icon in the tray
    #[arg(long)]
    no_tray: bool,
    /// Take the page from this folder, such as dist/
    #[arg(long, value_name = "DIR")]
    site: Option<PathBuf>,
    /// Open nothing, and keep the key out of the session's log.
    #[arg(long, hide = true)]
    at_login: bool,
}

pub fn run(options: Options, shared: Shared, schema: Schema, matches: &ArgMatches) -> Result<()> {
    let (data, runtime) =
        (shared.data_folder()?, tokio::runtime::Builder::new_current_thread().enable_all().build()?);
    let Some(file) = reserve_or_open(&options, &shared, &runtime)? else { return Ok(()) };
    let settings_file = shared.settings_file().expect("there is a data folder");
    Settings::read(&settings_file, &schema).map_err(refusal)?;
    let site = Site::new(options.site.clone()).map_err(refusal)?;
    let page = site.index().ok_or_else(|| {
        refusal("this program was built without the page. Use a release, or give --site DIR")
    })?;

    let remote = runtime
        .block_on(Remote::bind(options.listen.unwrap_or(0)))
        .context("could not listen on that port")?;
    let (listing, signals) = (remote.listing.clone(), runtime.block_on(async { Signals::listen() })?);
    let ((orders, given), (requests, asked)) = (mpsc::unbounded_channel(), mpsc::unbounded_channel());
    let launcher = Launcher::new(
        settings::given(schema.program(), matches, &["json", "log-file"]),
        settings_file,
        schema,
    )?;
    let supervisor = Supervisor::new(&data, launcher.clone());
    let (shown, tickets) = (supervisor.shown(), Arc::new(Tickets::new(listing.clone())));
    let panel = Panel {
        data,
        launcher,
        shown: shown.clone(),
        requests,
        tickets: tickets.clone(),
        autostart: autostart::entry(&shared)?,
    };
    runtime.block_on(async {
        let (private, open) = panel.routes(site, &page);
        let shown = shown.clone();
        remote.serve(
            Arc::new(move || Some(shown.borrow().status.to_string())),
            orders.clone(),
            private,
            open,
        );
    });
    file.publish(&listing).context("could not keep the app's key")?;

    announce(&options, &listing, || tickets.new_url())?;
    let keys = Keys::listen(orders.clone());
    keys.iter().for_each(|_| tracing::info!("{}", keys::HINT));
    tracing::info!(
        "It goes on when the page is closed. To stop it, use Quit on the page, or run `lendwatt stop`."
    );
    let work = move || runtime.block_on(supervisor.run(given, asked, signals));
    if options.no_tray {
        work()
    } else {
        with_tray(work, shown, orders, tickets)
    }
    Ok(())
}

/// `None` if an app is running already, whose page has then been opened.
fn reserve_or_open(options: &Options, shared: &Shared, runtime: &Runtime) -> Result<Option<RunFile>> {
    let data = shared.data_folder()?;
    // The other may be just starting or ending.
    for _ in 0..100 {
        let reserved = RunFile::reserve(&data, RunFile::APP)
            .with_context(|| format!("could not use {}", data.display()))?;
        if reserved.is_some() {
            return Ok(reserved);
        }
        if let Some(listing) = Listing::of(&data, RunFile::APP) {
            tracing::info!("The app is running already.");
            return announce(options, &listing, || runtime.block_on(listing.post("/app/ticket")))
                .map(|()| None);
        }
        std::thread::sleep(Duration::from_millis(100));
    }
    bail!("another app holds {}, and does not answer", data.display())
}

fn announce(options: &Options, listing: &Listing, new_url: impl FnOnce() -> Result<String>) -> Result<()> {
    if options.at_login {
        return Ok(());
    }
    let url = format!("{}/#{}", listing.root(), listing.key);
    console::print(if console::is_json() {
        serde_json::json!({ "url": url }).to_string()
    } else {
        format!("Lendwatt is at {url}")
    });
    if !options.no_open {
        open_page(&new_url()?);
    }
    Ok(())
}

fn open_page(url: &str) {
    // A browser for the terminal would take it over.
    let has_desktop = !cfg!(target_os = "linux")
        || ["DISPLAY", "WAYLAND_DISPLAY", "BROWSER"].iter().any(|it| std::env::var_os(it).is_some());
    if !has_desktop || webbrowser::open(url).is_err() {
        tracing::warn!("No browser could be opened. Open the address yourself.");
    }
}

fn with_tray(
    work: impl FnOnce() + Send + 'static,
    shown: watch::Receiver<shown::Shown>,
    orders: Orders,
    tickets: Arc<Tickets>,
) {
    let working = std::thread::spawn(work);
    let on_choice = move |choice| match choice {
        tray::Choice::Pause => _ = orders.send(Order::Pause),
        tray::Choice::Resume => _ = orders.send(Order::Resume),
        tray::Choice::Quit => _ = orders.send(Order::Leave),
        tray::Choice::Open => tickets.new_url().into_iter().for_each(|url| open_page(&url)),
    };
    if let Err(why) = tray::show(shown, on_choice) {
        tracing::warn!("There is no tray icon: {why:#}.");
    }
    let _ = working.join();
}
