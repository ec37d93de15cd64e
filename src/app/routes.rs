//! What the page can ask of the app, beside the orders that any run takes. Its other half is `www/app/`.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;

use axum::extract::{ConnectInfo, Path, Query, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router, middleware};
use lendwatt_client::Store;
use lendwatt_client::native::Folder;
use lendwatt_control::link;
use lendwatt_server::{CONTENT_SECURITY_POLICY, Site};
use lendwatt_settings::{Changes, Problem, Settings, SettingsError};
use lendwatt_terminal::alerts::NotifyCommand;
use serde::{Deserialize, Serialize};
use tokio::sync::{Mutex, oneshot};

use crate::driver::{Event, Handle};
use crate::process::Launcher;
use crate::settings_file::SettingsPlace;
use crate::tickets::Tickets;
use crate::{Workload, autostart, changes};

const TOOLS: [&str; 3] = ["devices", "bench", "selftest"];
/// Every workload keeps these.
const TOTALS_KIND: &str = "totals";
/// Otherwise whoever had the page's key could run any program.
const COMMAND_IS_NOT_FOR_PAGE: &str = "The command to run can be set only in settings.toml itself.";

pub struct Panel {
    pub data: PathBuf,
    pub workloads: Vec<Workload>,
    pub launcher: Launcher,
    /// Locked for a whole change, so that two tabs do not undo each other's.
    pub settings: Mutex<SettingsPlace>,
    pub driver: Handle,
    pub tickets: Arc<Tickets>,
    pub autostart: autostart::Entry,
}

type PanelState = State<Arc<Panel>>;
type Reply<T> = Result<T, Refused>;

struct Refused(Problem);

impl IntoResponse for Refused {
    fn into_response(self) -> Response {
        (StatusCode::UNPROCESSABLE_ENTITY, Json(self.0)).into_response()
    }
}

impl From<SettingsError> for Refused {
    fn from(error: SettingsError) -> Self {
        Self(error.problem())
    }
}

fn refused(why: impl Display) -> Refused {
    Refused(Problem::general(format!("{why:#}")))
}

impl Panel {
    /// Those that need the key, and those that do not.
    pub fn routes(self, site: Site, page: &str) -> (Router, Router) {
        let panel = Arc::new(self);
        let page = Html(page.replacen("<html", "<html data-app", 1));
        let private = Router::new()
            .route("/app/state", get(state))
            .route("/app/start/{workload}", post(start))
            .route("/app/settings", get(settings).patch(change_settings))
            .route("/app/autostart", get(starts_at_login).put(set_autostart))
            .route("/app/records/{kind}", get(records))
            .route("/app/tool", post(tool))
            .route("/app/ticket", post(ticket));
        let open = Router::new().route("/", get(page)).route("/app/key", post(key)).with_state(panel.clone());
        (private.with_state(panel), open.merge(site.routes()).layer(middleware::map_response(add_headers)))
    }

    async fn ask_driver<T>(&self, event: impl FnOnce(oneshot::Sender<T>) -> Event) -> Reply<T> {
        let (sender, answer) = oneshot::channel();
        let _ = self.driver.events.send(event(sender));
        answer.await.map_err(|_| refused("Lendwatt is ending."))
    }
}

async fn add_headers(mut response: Response) -> Response {
    let headers = [
        (header::CACHE_CONTROL, "no-cache"),
        (header::CONTENT_SECURITY_POLICY, CONTENT_SECURITY_POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    response.headers_mut().extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

async fn ticket(State(panel): PanelState) -> Reply<String> {
    panel.tickets.new_url().map_err(refused)
}

async fn key(
    State(panel): PanelState,
    ConnectInfo(caller): ConnectInfo<SocketAddr>,
    Json(ticket): Json<String>,
) -> Result<Json<String>, (StatusCode, &'static str)> {
    let spent =
        (StatusCode::UNAUTHORIZED, "This link has been used. Start Lendwatt again to open a new one.");
    panel.tickets.redeem(&ticket, caller).map(Json).ok_or(spent)
}

#[derive(Deserialize)]
struct Seen {
    results: Option<usize>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct AppState {
    status: link::Json,
    /// Those that the page has not seen.
    results: Vec<link::Json>,
    results_so_far: usize,
}

async fn state(State(panel): PanelState, Query(seen): Query<Seen>) -> Json<AppState> {
    let results = panel.driver.results.borrow();
    Json(AppState {
        status: panel.driver.status.borrow().event(),
        results: results.after(seen.results.unwrap_or(usize::MAX)),
        results_so_far: results.so_far,
    })
}

async fn start(State(panel): PanelState, Path(name): Path<String>) -> Reply<()> {
    let workload = panel.workloads.iter().find(|workload| workload.name == name);
    let workload = *workload.ok_or_else(|| refused(format!("There is no workload {name:?}.")))?;
    panel.ask_driver(|answer| Event::Start(workload, answer)).await?.map_err(Refused)
}

/// The file's, or while that has an error, the last that had none.
async fn settings(State(panel): PanelState) -> Reply<Response> {
    let place = panel.settings.lock().await;
    let settings = match place.read() {
        Ok(settings) => settings,
        Err(_) => match panel.driver.settings.borrow().clone() {
            Some(last_good) => last_good,
            None => Settings::parse(&place.path, String::new(), &place.schema)?,
        },
    };
    let mut view = settings.view();
    // Its arguments may hold a token.
    for table in view.values_mut() {
        table.remove(NotifyCommand::KEY);
    }
    Ok(Json(view).into_response())
}

async fn change_settings(State(panel): PanelState, Json(changes): Json<Changes>) -> Reply<()> {
    let place = panel.settings.lock().await;
    let before = place.read()?;
    let after = before.changed(&changes)?;
    for workload in &panel.workloads {
        if before.table(workload.name).differences(after.table(workload.name)).contains(NotifyCommand::KEY) {
            return Err(refused(COMMAND_IS_NOT_FOR_PAGE));
        }
    }
    for workload in &panel.workloads {
        changes::check_edit(&panel.launcher, workload, &before, &after).await.map_err(Refused)?;
    }
    // The checks take a moment, in which the file may have been edited.
    place.read()?.changed(&changes)?.save()?;
    panel.ask_driver(Event::SettingsSaved).await
}

async fn starts_at_login(State(panel): PanelState) -> Reply<Json<bool>> {
    panel.autostart.is_on().map(Json).map_err(refused)
}

async fn set_autostart(State(panel): PanelState, Json(is_wanted): Json<bool>) -> Reply<()> {
    panel.autostart.set(is_wanted).map_err(refused)
}

/// By their keys, as the text that a browser's own store would hold. Other kinds may hold secrets.
async fn records(
    State(panel): PanelState,
    Path(kind): Path<String>,
) -> Reply<Json<BTreeMap<String, String>>> {
    let is_declared = panel.workloads.iter().any(|workload| workload.record_kinds.contains(&kind.as_str()));
    if kind != TOTALS_KIND && !is_declared {
        return Err(refused(format!("The page has no records of the kind {kind:?}.")));
    }
    let store = Folder::new(&panel.data);
    let read = async move || {
        let mut records = BTreeMap::new();
        for key in store.keys(&format!("{kind}-")).await.map_err(refused)? {
            if let Some(text) = store.read(&key).await.map_err(refused)? {
                records.insert(key, text);
            }
        }
        Ok(Json(records))
    };
    // A store's futures stay on one thread.
    let runtime = tokio::runtime::Handle::current();
    tokio::task::spawn_blocking(move || runtime.block_on(read())).await.map_err(refused)?
}

/// Gives what the command prints. It is killed if the page stops waiting.
async fn tool(State(panel): PanelState, Json(words): Json<Vec<String>>) -> Reply<String> {
    if words.first().is_none_or(|name| !TOOLS.contains(&name.as_str())) {
        return Err(refused(format!("The tools are {}.", TOOLS.join(", "))));
    }
    let output = panel.launcher.command(&words).kill_on_drop(true).output().await.map_err(refused)?;
    if output.stdout.is_empty() {
        return Err(refused(String::from_utf8_lossy(&output.stderr).trim()));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
