//! `lendwatt app`: the page as a control panel, and a tray icon.
//!
//! The work is done by a worker process, which is a workload's own command. So a driver's crash leaves the app
//! standing, and a pause can give back all of a driver's memory. `supervisor` has the rules for workers, and `driver`
//! applies them. Nothing here knows any workload: the program lists its own, each as a [`Workload`].

pub mod autostart;
mod changes;
mod driver;
mod ledger;
mod notifications;
mod process;
mod routes;
mod run;
mod saved_run;
mod settings_file;
mod status;
mod supervisor;
mod takeover;
mod tickets;
mod tray;
mod workload;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use clap::ArgMatches;
use lendwatt_console::signals::Signals;
use lendwatt_console::{self as console, refusal};
use lendwatt_control::keys::Keys;
use lendwatt_control::{Listing, Remote, Requests, RunFile};
use lendwatt_server::Site;
use lendwatt_settings::{Schema, Shared};
use tokio::runtime::Runtime;
use tokio::sync::{mpsc, watch};

use driver::Driver;
pub use notifications::tell_of_failed_start;
use process::Launcher;
use routes::Panel;
use settings_file::SettingsPlace;
pub use status::AppStatus;
use status::Status;
use takeover::Claim;
use tickets::Tickets;
pub use workload::Workload;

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

pub fn run(
    options: Options,
    shared: Shared,
    workloads: Vec<Workload>,
    schema: Schema,
    matches: &ArgMatches,
) -> Result<()> {
    let data = shared.data_folder()?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    if let Some(running) = takeover::app_to_keep(&data) {
        return show_running(&options, &running, &runtime);
    }

    // Whatever would stop this app is found before an older one is ended for it.
    let given = lendwatt_settings::given(schema.program(), matches, &["json", "log-file"]);
    let launcher = Launcher::new(given, &schema)?;
    let place = SettingsPlace::new(shared.settings_file().expect("there is a data folder"), schema);
    match place.read() {
        Ok(_) => {}
        // The older app is working with the last good settings, which this one cannot have.
        Err(why) if Listing::of(&data, RunFile::APP).is_some() => return Err(refusal(why)),
        // The tray and the page show it, and the work goes on once it is mended.
        Err(why) => tracing::error!("{why}"),
    }
    let site = Site::new(options.site.clone()).map_err(refusal)?;
    let page = site.index().ok_or_else(|| {
        refusal("this program was built without the page. Use a release, or give --site DIR")
    })?;
    let run_file = match runtime.block_on(takeover::claim(&data))? {
        Claim::Reserved(file) => file,
        Claim::Running(running) => return show_running(&options, &running, &runtime),
    };
    autostart::follow_program(&shared);

    let remote = Remote::bind(options.listen.unwrap_or(0)).context("could not listen on that port")?;
    let listing = remote.listing.clone();
    let tickets = Arc::new(Tickets::new(listing.clone()));
    let driver =
        Driver::new(data.clone(), &workloads, launcher.clone(), place.clone(), shared.choice().threads);
    let status = driver.handle().status;
    let panel = Panel {
        data,
        workloads,
        launcher,
        settings: place.into(),
        driver: driver.handle(),
        tickets: tickets.clone(),
        autostart: autostart::Entry::new(&shared)?,
    };
    let (request_sender, requests) = mpsc::unbounded_channel();
    let signals = {
        let _in_runtime = runtime.enter();
        let (private, open) = panel.routes(site, &page);
        let status = status.clone();
        remote.serve(
            Arc::new(move || Some(status.borrow().event().to_string())),
            request_sender.clone(),
            private,
            open,
        )?;
        Signals::listen()?
    };
    run_file.publish(&listing).context("could not keep the app's key")?;

    announce(&options, &listing, || tickets.new_url())?;
    let _keys = Keys::listen(request_sender.clone());
    tracing::info!(
        "It goes on when the page is closed. To stop it, use Quit on the page, or run `lendwatt stop`."
    );
    let work = move || runtime.block_on(driver.run(requests, signals));
    if options.no_tray {
        work();
    } else {
        with_tray(work, status, request_sender, tickets);
    }
    Ok(())
}

fn show_running(options: &Options, running: &Listing, runtime: &Runtime) -> Result<()> {
    tracing::info!("The app is running already.");
    announce(options, running, || runtime.block_on(running.post("/app/ticket")))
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
        || ["DISPLAY", "WAYLAND_DISPLAY", "BROWSER"].iter().any(|name| std::env::var_os(name).is_some());
    if !has_desktop || webbrowser::open(url).is_err() {
        tracing::warn!("No browser could be opened. Open the address yourself.");
        let cure = "Run `lendwatt app` in a terminal, and open the address that it prints.";
        notifications::tell_without_terminal("Lendwatt could not open a browser", cure);
    }
}

/// The tray needs the main thread, so the work gets another.
fn with_tray(
    work: impl FnOnce() + Send + 'static,
    status: watch::Receiver<Status>,
    requests: Requests,
    tickets: Arc<Tickets>,
) {
    let working = std::thread::spawn(work);
    let on_choice = move |choice| match choice {
        tray::Choice::Ask(request) => _ = requests.send(request),
        tray::Choice::Open => match tickets.new_url() {
            Ok(url) => open_page(&url),
            Err(why) => tracing::warn!("The page cannot be opened: {why:#}."),
        },
    };
    if let Err(why) = tray::show(status, on_choice) {
        tracing::warn!("There is no tray icon: {why:#}.");
    }
    let _ = working.join();
}
