//! Where Quantus jobs come from. The flags, the variables and the file each give a [`Layer`] of servers with their own
//! logins, and those are merged. A password or token reaches only the server that it was given for, and what could be
//! meant for either of two is refused.

mod entry;
mod flags;
mod from_flags;
mod from_table;
mod layer;
mod merge;
mod page;
mod places;
mod server;
mod server_url;
#[cfg(test)]
mod tests;

use lendwatt_quantus::upstream::{Proxy, Upstream, pays_an_address, with_worker, worker_in};
use lendwatt_settings::{Layers, Refusal, Rules, Table, TableChanges, View};
use lendwatt_terminal::ignore;
use lendwatt_terminal::server::Url;

use entry::Entry;
pub use flags::SourceOptions;
use flags::*;
use layer::Layer;
use server::Server;
use server_url::{JOINERS, NOTHING_TO_PIN, Protocol, ServerUrl};

const USUAL_NODE: &str = "127.0.0.1:9833";

/// Ready to connect to.
pub enum Named {
    /// Or the captcha service.
    Relay(Url),
    Upstream(Upstream),
}

/// Checked, but with no file read yet.
enum Source {
    Practice,
    Relay(Url),
    /// At least one.
    Servers(Vec<Server>, Option<Proxy>),
}

/// What a command does when no source is named.
#[derive(Clone, Copy, PartialEq)]
pub enum Unnamed {
    Practise,
    /// As upstream's miner does.
    UseLocalNode,
    /// Unless there is a token, which is for the local node.
    Refuse,
}

/// Logs what the user should know of their source.
pub fn resolve(layers: &Layers, unnamed: Unnamed) -> Result<Named, Refusal> {
    let is_flag = |key: &str| layers.flags.iter().any(|flag| flag.key == key);
    for (key, why) in IGNORED {
        ignore(&format!("--{key}"), is_flag(key), why);
    }
    let merged = merge::merge(&layers.flags, &layers.variables, &layers.file)?;
    Ok(match settle(merged, unnamed)? {
        Source::Practice => {
            ignore("--user", is_flag(USER), "practice pays no one");
            Named::Upstream(Upstream::Practice)
        }
        Source::Relay(url) => {
            ignore("--user", is_flag(USER), "a relay pays its own operator");
            if layers.flags.iter().any(|flag| flag.key == POOL && !flag.text.contains("://")) {
                tracing::info!("With no login, --pool names a relay. For a stratum pool, add -u ADDRESS.");
            }
            Named::Relay(url)
        }
        Source::Servers(servers, proxy) => {
            let endpoints = servers.iter().map(|server| server.endpoint(proxy.as_ref()));
            let endpoints = endpoints.collect::<Result<_, _>>()?;
            warn_of_accounts(&servers);
            Named::Upstream(Upstream::Servers(endpoints))
        }
    })
}

/// What the user calls this machine: `--worker`, or else the first worker's name in a login. It is the same for every
/// server, so that a rig keeps its name on a backup.
pub fn rig_name(layers: &Layers) -> Result<Option<String>, Refusal> {
    let Layer { worker, servers, loose, .. } = merge::merge(&layers.flags, &layers.variables, &layers.file)?;
    let logins = servers.iter().map(|server| &server.login).chain([&loose]);
    let mut users = logins.flat_map(|login| &login.user).flat_map(|user| user.split(JOINERS));
    Ok(worker.or_else(|| users.find_map(worker_in).map(String::from)))
}

fn warn_of_accounts(servers: &[Server]) {
    let mut accounts = Vec::from_iter(servers.iter().filter_map(Server::payee));
    accounts.retain(|login| !pays_an_address(login));
    accounts.dedup();
    for account in accounts {
        tracing::warn!(
            "The login {account} is not a Quantus address, so you are paid only if it is your account at the pool."
        );
    }
}

/// From the merged layers to one source.
fn settle(mut layer: Layer, unnamed: Unnamed) -> Result<Source, Refusal> {
    let has_node_secrets = layer.loose.token.is_some() || layer.pin.is_some();
    // Some miners' -w is the wallet.
    if layer.first_user().is_none() && layer.worker.as_deref().is_some_and(pays_an_address) {
        return Err(Refusal::new(WORKER, "this is a name for the machine, and cannot be the address to pay")
            .in_terminal("-w and --worker name this machine. Give your address with -u"));
    }
    if layer.is_practice {
        if layer.relay.is_some() || !layer.servers.is_empty() {
            return Err(Refusal::new(PRACTICE, "practice cannot be used with a pool, a node or a relay"));
        }
        return Ok(Source::Practice);
    }
    if let Some(relay) = layer.relay {
        if !layer.servers.is_empty() || has_node_secrets {
            return Err(Refusal::new(POOL, "a relay cannot be used with a pool, a node, a token or a pin"));
        }
        if layer.proxy.is_some() {
            return Err(Refusal::new(PROXY, "a proxy carries only stratum, and a relay speaks HTTP"));
        }
        if layer.tls == Some(true) && relay.scheme() != "https" {
            return Err(Refusal::new(TLS, "this relay speaks plain HTTP. Give its https:// address"));
        }
        return Ok(Source::Relay(relay));
    }

    let has_token = layer.loose.token.is_some();
    if layer.servers.is_empty()
        && (unnamed == Unnamed::UseLocalNode || unnamed == Unnamed::Refuse && has_token)
    {
        let mut node = Server::new(ServerUrl::of_node(USUAL_NODE).expect("it is well formed"));
        node.login.token = layer.loose.token.take();
        layer.servers.push(node);
    }
    if layer.loose.token.is_some() {
        return Err(Refusal::new(TOKEN, "a token needs a node").in_terminal("a token needs --node-addr"));
    }
    if layer.servers.is_empty() {
        return without_servers(&layer, unnamed);
    }
    let servers = completed(&layer)?;
    for server in &servers {
        server.check(layer.proxy.as_ref())?;
    }
    Ok(Source::Servers(servers, layer.proxy))
}

fn without_servers(layer: &Layer, unnamed: Unnamed) -> Result<Source, Refusal> {
    let no_source = Refusal::new(URL, "name a pool, or choose practice, which pays no one");
    if layer.pin.is_some() {
        Err(no_source.in_terminal("a pinned certificate needs --node-addr or --stratum"))
    } else if layer.loose.user.is_some() || layer.loose.password.is_some() {
        Err(no_source.in_terminal("a login needs a pool, such as -o HOST:PORT"))
    } else if unnamed == Unnamed::Practise {
        Ok(Source::Practice)
    } else {
        Err(no_source.in_terminal(
            "no pool or node is named. Give -o HOST:PORT -u ADDRESS.WORKER, or --practice for jobs that pay no one",
        ))
    }
}

/// The servers, with what holds for them all. One with no user borrows the first, and never its password.
fn completed(layer: &Layer) -> Result<Vec<Server>, Refusal> {
    let mut servers = layer.servers.clone();
    let has_payee = servers.iter().any(|server| server.payee().is_some());
    for server in &mut servers {
        if !has_payee {
            server.login.user = layer.first_user().cloned();
        }
        server.keep_own_user()?;
        server.check_payee()?;
    }
    let first_user = servers.iter().find_map(Server::payee).map(String::from);
    for server in &mut servers {
        let user = server.login.user.take().or(first_user.clone());
        server.login.user = match &layer.worker {
            Some(worker) => user.map(|user| with_worker(&user, worker)),
            None => user,
        };
        if layer.tls == Some(true) && server.url.protocol == Protocol::Tcp {
            server.url.protocol = Protocol::Tls;
        }
        if server.pin.is_none() && (server.url.is_node() || !layer.has_node()) {
            server.pin = layer.pin.clone();
        }
    }
    if layer.pin.is_some() && servers.iter().all(|server| server.url.protocol == Protocol::Tcp) {
        return Err(Refusal::new(PIN, NOTHING_TO_PIN));
    }
    Ok(servers)
}

/// For a command that takes [`SourceOptions`].
pub struct SourceRules {
    pub variable_prefix: Option<&'static str>,
    pub unnamed: Unnamed,
}

impl SourceRules {
    fn source_of(&self, table: &Table) -> Result<Source, Refusal> {
        settle(merge::merge(&[], &Table::default(), table)?, self.unnamed)
    }
}

impl Rules for SourceRules {
    fn variable_prefix(&self) -> Option<&'static str> {
        self.variable_prefix
    }

    fn secrets(&self) -> &'static [&'static str] {
        &[PASSWORD, TOKEN, PROXY]
    }

    fn check(&self, table: &Table) -> Result<(), Refusal> {
        for (key, value) in table.iter() {
            for text in value.filled() {
                Entry::parse(key, text, true)?;
            }
        }
        Ok(())
    }

    fn check_complete(&self, table: &Table) -> Result<(), Refusal> {
        self.source_of(table).map(drop)
    }

    fn change(&self, table: &Table, changes: &mut TableChanges) -> Result<(), Refusal> {
        page::complete_change(table, changes)?;
        page::check_change(table, changes, |changed| self.check_complete(changed))
    }

    fn describe(&self, table: &Table, view: &mut View) {
        page::describe(table, self.source_of(table).ok(), view);
    }
}
