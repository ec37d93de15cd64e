//! The source as the app's page sees and changes it. The page knows no secret, so it is here that each stays with its server.

use lendwatt_quantus::upstream::pays_an_address;
use lendwatt_settings::{Refusal, Table, TableChanges, Value, View};
use serde::Serialize;
use serde_json::{Value as Json, json};

use super::entry::{Entry, Given};
use super::flags::*;
use super::layer::unclear_password;
use super::server::Server;
use super::server_url::{Protocol, ServerUrl};
use super::{Source, from_table};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SourceView {
    kind: Kind,
    address: String,
    user: Option<String>,
    has_password: bool,
    /// Whether the user is an address, and not an account.
    is_address: Option<bool>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Pool,
    Node,
    Relay,
}

/// Lists all the pools under `url`, and adds the `sources` as they would run.
pub fn describe(table: &Table, source: Option<Source>, view: &mut View) {
    let pools = pools_of(table);
    if !pools.is_empty() {
        view.remove(STRATUM);
        view.remove(POOL);
        view.insert(URL.into(), pools.iter().map(|pool| pool.url.to_string()).collect());
    }
    let sources = match source {
        None | Some(Source::Practice) => Vec::new(),
        Some(Source::Servers(servers, _)) => servers.iter().map(view_of).collect(),
        Some(Source::Relay(url)) => {
            let address = url.into();
            vec![SourceView { kind: Kind::Relay, address, user: None, has_password: false, is_address: None }]
        }
    };
    view.insert("sources".into(), json!(sources));
}

fn view_of(server: &Server) -> SourceView {
    SourceView {
        kind: if server.payee().is_some() { Kind::Pool } else { Kind::Node },
        address: server.url.to_string(),
        user: server.payee().map(String::from),
        has_password: server.login.password.is_some() && !server.url.speaks_quic(),
        is_address: server.payee().map(pays_an_address),
    }
}

/// With their own logins. None, if it is not clear whose each is.
fn pools_of(table: &Table) -> Vec<Server> {
    let layer = from_table::read(table, table.contains(USER)).unwrap_or_default();
    let mut pools = Vec::from_iter(layer.pools().cloned());
    pools.retain_mut(|pool| pool.keep_own_user().is_ok());
    pools
}

/// A pool as it is to be, with what it was before the change, if it was there.
struct NewPool {
    url: ServerUrl,
    old: Option<Server>,
}

/// Writes the pools' logins anew beside them, and removes what was for servers that have gone.
pub fn complete_change(table: &Table, changes: &mut TableChanges) -> Result<(), Refusal> {
    let old_pools = pools_of(table);
    let is_practice = changes.get(PRACTICE).is_some_and(|json| *json == true);
    let urls = match POOLS.into_iter().find(|key| changes.get(*key).is_some_and(|json| !json.is_null())) {
        Some(key) => urls_in(key, &changes[key])?,
        None if changes.contains_key(URL) || is_practice => Vec::new(),
        None => old_pools.iter().map(|pool| pool.url.clone()).collect(),
    };
    let has_moved = !urls.iter().map(ToString::to_string).eq(old_pools.iter().map(|it| it.url.to_string()));
    let pools = paired(urls, old_pools.clone());

    let changes_node = changes.contains_key(NODE);
    let changes_logins = [URL, USER, PASSWORD].iter().any(|key| changes.contains_key(*key));
    if has_moved || is_practice || changes_node {
        settle_node(table, &pools, changes);
    }
    if is_practice {
        changes.insert(POOL.into(), Json::Null);
    } else if has_moved && !pools.is_empty() {
        changes.insert(PRACTICE.into(), Json::Null);
    }
    if has_moved || changes_logins && !pools.is_empty() {
        changes.entry(USER.into()).or_insert_with(|| kept_users(table, &pools, &old_pools));
        write_passwords(&pools, changes)?;
        changes.insert(URL.into(), one_or_list(pools.iter().map(|pool| pool.url.to_string()).collect()));
        changes.insert(STRATUM.into(), Json::Null);
        // It may name a relay, which can take the place of pools.
        if !pools.is_empty() || !changes.contains_key(POOL) {
            changes.insert(POOL.into(), Json::Null);
        }
    }
    Ok(())
}

fn paired(urls: Vec<ServerUrl>, mut old_pools: Vec<Server>) -> Vec<NewPool> {
    let pair = |url: ServerUrl| {
        // Each is used once, since one pool may be named twice, with two logins.
        let place = old_pools.iter().position(|old| url.stands_for(&old.url));
        NewPool { old: place.map(|place| old_pools.remove(place)), url }
    };
    urls.into_iter().map(pair).collect()
}

/// The page has no field for a node. So it stays while one of the pools does, and else goes with its token and pin.
fn settle_node(table: &Table, pools: &[NewPool], changes: &mut TableChanges) {
    let kept = || pools.iter().filter_map(|pool| pool.old.as_ref());
    let has_node = table.contains(NODE);
    let is_token_the_nodes = TOKENS.iter().all(|key| !matches!(table.get(key), Some(Value::List(_))));
    if has_node && is_token_the_nodes && kept().next().is_some() && !changes.contains_key(NODE) {
        return;
    }
    let has_tls = table.get(TLS).is_some_and(|value| value.filled().eq(["true"]));
    let is_pin_in_use = kept().any(|pool| has_tls || pool.url.protocol != Protocol::Tcp);
    if has_node || changes.contains_key(NODE) || !is_pin_in_use {
        for key in PINS {
            changes.entry(key.into()).or_insert(Json::Null);
        }
    }
    changes.entry(NODE.into()).or_insert(Json::Null);

    let mut tokens = vec![String::new(); pools.len()];
    let mut files = tokens.clone();
    for (place, pool) in pools.iter().enumerate() {
        match pool.old.as_ref().and_then(|old| old.login.token.as_ref()) {
            Some(Given::Itself(token)) => tokens[place] = token.expose().into(),
            Some(Given::InFile(path)) => files[place] = path.display().to_string(),
            None => {}
        }
    }
    changes.entry(TOKEN.into()).or_insert(list(tokens));
    changes.entry(TOKEN_FILE.into()).or_insert(list(files));
}

fn urls_in(key: &str, json: &Json) -> Result<Vec<ServerUrl>, Refusal> {
    let mut urls = Vec::new();
    for text in value_of(json).filled() {
        if let Some(Entry::Pools(more, _)) = Entry::parse(key, text, true)? {
            urls.extend(more);
        }
    }
    Ok(urls)
}

/// One user stays that of all the pools. Of several, each stays with its own.
fn kept_users(table: &Table, pools: &[NewPool], old_pools: &[Server]) -> Json {
    let first = old_pools.iter().find_map(|pool| pool.login.user.clone());
    if old_pools.iter().all(|pool| pool.login.user == first) {
        return json!(first.as_deref().or(table.get(USER).and_then(|users| users.filled().next())));
    }
    let user_of = |pool: &NewPool| {
        let own = old_pools.iter().find(|old| old.url.address == pool.url.address);
        own.and_then(|old| old.login.user.clone()).or(first.clone()).unwrap_or_default()
    };
    one_or_list(pools.iter().map(user_of).collect())
}

/// A typed password is the first pool's. In a list, a text sets one, an empty text removes it, and null keeps it.
fn write_passwords(pools: &[NewPool], changes: &mut TableChanges) -> Result<(), Refusal> {
    let typed = match changes.get(PASSWORD) {
        None => Vec::new(),
        Some(Json::Null) => vec![json!(""); pools.len()],
        Some(Json::Array(list)) => list.clone(),
        Some(one) => vec![one.clone()],
    };
    if typed.iter().skip(pools.len()).any(|json| !text_of(json).is_empty()) {
        return Err(unclear_password());
    }
    let mut passwords = vec![String::new(); pools.len()];
    let mut files = passwords.clone();
    for (place, NewPool { old, .. }) in pools.iter().enumerate() {
        if let Some(json) = typed.get(place).filter(|json| !json.is_null()) {
            passwords[place] = text_of(json);
        } else if let Some(Given::InFile(path)) = old.as_ref().and_then(|old| old.login.password.as_ref()) {
            files[place] = path.display().to_string();
        } else if let Some(password) = old.as_ref().map(Server::password).transpose()?.flatten() {
            passwords[place] = password.expose().into();
        }
    }
    changes.insert(PASSWORD.into(), one_or_list(passwords));
    changes.entry(PASSWORD_FILE.into()).or_insert(one_or_list(files));
    Ok(())
}

/// A change to the source may leave none named, as when the page's fields are emptied. Else it must be able to run.
pub fn check_change(
    table: &Table,
    changes: &TableChanges,
    check: impl Fn(&Table) -> Result<(), Refusal>,
) -> Result<(), Refusal> {
    let mut changed = table.without(&Vec::from_iter(changes.keys().map(String::as_str)));
    for (key, json) in changes {
        changed.insert(key, value_of(json));
    }
    let server_keys = [URL, STRATUM, POOL, NODE];
    let is_of_source = server_keys.iter().chain(&[USER, PASSWORD]).any(|key| changes.contains_key(*key));
    if is_of_source && server_keys.iter().any(|key| changed.contains(key)) { check(&changed) } else { Ok(()) }
}

fn one_or_list(texts: Vec<String>) -> Json {
    match &texts[..] {
        [one] if !one.is_empty() => json!(one),
        _ => list(texts),
    }
}

fn list(texts: Vec<String>) -> Json {
    if texts.iter().all(String::is_empty) { Json::Null } else { json!(texts) }
}

fn value_of(json: &Json) -> Value {
    match json {
        Json::Array(list) => Value::List(list.iter().map(text_of).collect()),
        one => Value::One(text_of(one)),
    }
}

fn text_of(json: &Json) -> String {
    match json {
        Json::Null => String::new(),
        Json::String(text) => text.trim().into(),
        other => other.to_string(),
    }
}
