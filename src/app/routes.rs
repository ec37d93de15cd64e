//! What the page can ask of the app, beside the orders that any run takes. Its other half is `www/app/`.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;

use auto_launch::AutoLaunch;
use axum::extract::{ConnectInfo, Path, Query, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{Html, Response};
use axum::routing::{get, post};
use axum::{Json, Router, middleware};
use lendwatt_client::Store;
use lendwatt_client::native::Folder;
use lendwatt_server::{CONTENT_SECURITY_POLICY, Site};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::{mpsc, watch};

use crate::autostart;
use crate::child::Launcher;
use crate::shown::Shown;
use crate::supervisor::Request;
use crate::tickets::Tickets;

const TOOLS: [&str; 3] = ["devices", "bench", "selftest"];

pub struct Panel {
    pub data: PathBuf,
    pub launcher: Launcher,
    pub shown: watch::Receiver<Shown>,
    pub requests: mpsc::UnboundedSender<Request>,
    pub tickets: Arc<Tickets>,
    pub autostart: AutoLaunch,
}

type Shared = State<Arc<Panel>>;
type Reply<T> = Result<T, (StatusCode, String)>;

fn refusal(why: impl Display) -> (StatusCode, String) {
    (StatusCode::UNPROCESSABLE_ENTITY, format!("{why:#}"))
}

impl Panel {
    /// Those that need the key, and those that do not.
    pub fn routes(self, site: Site, page: &str) -> (Router, Router) {
        let (panel, page) = (Arc::new(self), Html(page.replacen("<html", "<html data-app", 1)));
        let private = Router::new()
            .route("/app/state", get(state))
            .route("/app/start/{workload}", post(start))
            .route("/app/settings", get(settings).patch(change_settings))
            .route(
                "/app/autostart",
                get(async |State(panel): Shared| panel.autostart.is_enabled().map(Json).map_err(refusal))
                    .put(set_autostart),
            )
            .route("/app/records/{kind}", get(records))
            .route("/app/tool", post(tool))
            .route(
                "/app/ticket",
                post(async |State(panel): Shared| panel.tickets.new_url().map_err(refusal)),
            );
        let open = Router::new().route("/", get(page)).route("/app/key", post(key)).with_state(panel.clone());
        (private.with_state(panel), open.merge(site.routes()).layer(middleware::map_response(add_headers)))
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

async fn key(
    State(panel): Shared,
    ConnectInfo(caller): ConnectInfo<SocketAddr>,
    Json(ticket): Json<String>,
) -> Reply<Json<String>> {
    let spent = || {
        (StatusCode::UNAUTHORIZED, "This link has been used. Start Lendwatt again to open a new one.".into())
    };
    panel.tickets.redeem(&ticket, caller).map(Json).ok_or_else(spent)
}

#[derive(Deserialize)]
struct Seen {
    results: Option<usize>,
}

async fn state(State(panel): Shared, Query(seen): Query<Seen>) -> Json<Value> {
    let shown = panel.shown.borrow();
    let results = shown.results_after(seen.results.unwrap_or(usize::MAX));
    Json(json!({ "status": shown.status, "results": results, "resultsSoFar": shown.results_so_far }))
}

/// It answers once the new run is the one that is shown.
async fn start(State(panel): Shared, Path(workload): Path<String>) -> Reply<()> {
    let (done, begun) = tokio::sync::oneshot::channel();
    panel.requests.send(Request::Start(workload, done)).map_err(refusal)?;
    begun.await.map_err(refusal)
}

async fn settings(State(panel): Shared) -> Reply<Json<Value>> {
    Ok(Json(json!(panel.launcher.settings().map_err(refusal)?.view())))
}

async fn change_settings(
    State(panel): Shared,
    Json(changes): Json<BTreeMap<String, BTreeMap<String, Value>>>,
) -> Reply<()> {
    panel.launcher.settings().and_then(|settings| settings.changed(&changes)?.save()).map_err(refusal)?;
    panel.requests.send(Request::Restart).map_err(refusal)
}

async fn set_autostart(State(panel): Shared, Json(is_wanted): Json<bool>) -> Reply<()> {
    autostart::set(&panel.autostart, is_wanted).map_err(refusal)
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum RecordKind {
    Totals,
    Find,
}

/// By their keys, as the text that a browser's own store would hold.
async fn records(
    State(panel): Shared,
    Path(kind): Path<RecordKind>,
) -> Reply<Json<BTreeMap<String, String>>> {
    let (store, runtime) = (Folder::new(&panel.data), tokio::runtime::Handle::current());
    let read = async move || {
        let mut records = BTreeMap::new();
        let prefix = match kind {
            RecordKind::Totals => "totals-",
            RecordKind::Find => "find-",
        };
        for key in store.keys(prefix).await.map_err(refusal)? {
            records.extend(store.read(&key).await.map_err(refusal)?.map(|text| (key, text)));
        }
        Ok(Json(records))
    };
    // A store's futures stay on one thread.
    tokio::task::spawn_blocking(move || runtime.block_on(read())).await.map_err(refusal)?
}

/// Gives what the command prints. It is killed if the page stops waiting.
async fn tool(State(panel): Shared, Json(words): Json<Vec<String>>) -> Reply<String> {
    if words.first().is_none_or(|name| !TOOLS.contains(&name.as_str())) {
        return Err(refusal(format!("The tools are {}.", TOOLS.join(", "))));
    }
    let output = panel.launcher.command(&words).kill_on_drop(true).output().await.map_err(refusal)?;
    let [printed, log] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    if printed.is_empty() { Err(refusal(log.trim())) } else { Ok(printed) }
}
