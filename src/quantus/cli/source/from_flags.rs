//! The command line's layer. There, a login's place among the servers says which of them it is for.

use lendwatt_quantus::upstream::Secret;
use lendwatt_settings::Refusal;

use super::entry::{Entry, Given};
use super::flags::TLS;
use super::layer::{Layer, unclear_token};
use super::places::{self, Place, are_alike};
use super::server::Server;
use super::server_url::Protocol;

/// The servers of one option, and what stands between it and the next. The first has no servers.
#[derive(Default)]
struct Stretch {
    servers: Vec<Server>,
    logins: Place,
    tokens: Vec<Given<Secret>>,
}

/// `has_login` says whether any layer has a user. `has_token` says whether any has a token, so that a node takes no login.
pub fn read(entries: Vec<Entry>, has_login: bool, has_token: bool) -> Result<Layer, Refusal> {
    let mut layer = Layer::default();
    for entry in &entries {
        layer.note(entry);
    }
    let had_tls = entries.iter().any(|entry| matches!(entry, Entry::Tls(true)));
    let mut stretches = stretches(with_last_node(entries)?);

    if has_swapped_roles(&stretches) {
        return Err(unclear_token());
    }
    give_logins(&mut stretches, has_token, &mut layer)?;
    let unplaced = give_placed_tokens(&mut stretches, layer.has_one_login)?;
    layer.servers = stretches.into_iter().flat_map(|stretch| stretch.servers).collect();
    if let Some(token) = unplaced {
        layer.give_token(token, has_login)?;
    }
    if had_tls && layer.tls == Some(false) && layer.servers.len() > 1 {
        let why = "it is both on and off, and holds for every pool. Write stratum+tls:// before those that take TLS";
        return Err(Refusal::new(TLS, why));
    }
    Ok(layer)
}

/// There is one node, so the last that is named takes the place of any other. It is not sent that one's token.
fn with_last_node(entries: Vec<Entry>) -> Result<Vec<Entry>, Refusal> {
    let is_token = |entry: &Entry| matches!(entry, Entry::Token(_));
    let last_node = entries.iter().enumerate().rev().find_map(|(place, entry)| match entry {
        Entry::Node(url) => Some((place, url.clone())),
        _ => None,
    });
    let Some((place, node)) = last_node else { return Ok(entries) };
    let (before, after) = entries.split_at(place);
    let has_replaced = before.iter().any(|it| matches!(it, Entry::Node(other) if !node.stands_for(other)));
    if has_replaced && before.iter().any(is_token) && !after.iter().any(is_token) {
        return Err(unclear_token());
    }
    let is_kept = |entry: &&Entry| !matches!(entry, Entry::Node(_));
    Ok(before.iter().filter(is_kept).chain(after).cloned().collect())
}

fn stretches(entries: Vec<Entry>) -> Vec<Stretch> {
    let mut stretches = vec![Stretch::default()];
    for entry in entries {
        let last = stretches.last_mut().expect("there is a first");
        match entry {
            Entry::Pools(urls, joiner) => stretches.push(Stretch::of(Server::each_of(urls, joiner))),
            Entry::Node(url) => stretches.push(Stretch::of(vec![Server::new(url)])),
            Entry::User(user) => last.logins.users.push(user),
            Entry::Password(password) => last.logins.add_password(password),
            Entry::Token(token) => last.tokens.push(token),
            _ => {}
        }
    }
    stretches
}

/// As in `-o quic://A --auth-token T --node-addr B -u USER`, where by their places A is the node and B a pool.
fn has_swapped_roles(stretches: &[Stretch]) -> bool {
    let has_token_for_pool = stretches.iter().any(|Stretch { servers, logins, tokens }| {
        let speaks_quic = servers.iter().any(|server| server.url.protocol == Protocol::Quic);
        speaks_quic && !tokens.is_empty() && logins.users.is_empty()
    });
    let has_user_for_node = stretches.iter().any(|Stretch { servers, logins, tokens }| {
        servers.iter().any(|server| server.url.is_node()) && !logins.users.is_empty() && tokens.is_empty()
    });
    has_token_for_pool && has_user_for_node
}

/// What no pool here can take is left loose in the layer.
fn give_logins(stretches: &mut [Stretch], has_token: bool, layer: &mut Layer) -> Result<(), Refusal> {
    let mut takers = Vec::new();
    let mut places = vec![Place::default()];
    for Stretch { servers, logins, .. } in stretches {
        // A login after a node that takes none stands, in effect, before that node.
        if servers.iter().any(|server| !(server.url.is_node() && has_token)) {
            takers.push(servers);
            places.push(Place::default());
        }
        places.last_mut().expect("there is a first").append(logins);
    }
    if takers.is_empty() {
        layer.loose.user = places[0].users.pop();
        layer.loose.password = places[0].passwords.pop();
        return Ok(());
    }

    let sizes = Vec::from_iter(takers.iter().map(|servers| servers.len()));
    let logins = places::assign(places, &sizes)?;
    layer.has_one_login = logins.is_one_for_all;
    for (servers, login) in takers.into_iter().zip(logins.each) {
        for server in servers {
            server.login = login.clone();
        }
    }
    Ok(())
}

/// Among several QUIC servers, a token is for the one before it. Returns a token whose place says nothing.
fn give_placed_tokens(
    stretches: &mut [Stretch],
    has_one_login: bool,
) -> Result<Option<Given<Secret>>, Refusal> {
    let tokens = Vec::from_iter(stretches.iter().flat_map(|stretch| stretch.tokens.clone()));
    let servers = || stretches.iter().flat_map(|stretch| &stretch.servers);
    let has_node = servers().any(|server| server.url.is_node());
    let quic_servers = servers().filter(|server| server.url.speaks_quic()).count();
    let has_users = stretches.iter().any(|stretch| !stretch.logins.users.is_empty());
    let last = stretches.len() - 1;
    let stands_first = !stretches[0].tokens.is_empty();
    // The users may then stand before their pools too, though they have been read the other way.
    if stands_first && quic_servers > 0 && !has_node && !has_one_login {
        return Err(unclear_token());
    }
    let ends_with_quic = stretches[last].servers.iter().any(|server| server.url.speaks_quic());
    let stands_last = !stretches[last].tokens.is_empty();
    let is_beside_all = stands_first || stands_last && !(has_users && ends_with_quic);
    if quic_servers <= 1 || tokens.len() <= 1 && (has_node || is_beside_all) {
        return Ok(tokens.last().cloned());
    }

    // Whoever begins with a login may be writing each before its server.
    let begins_with_login = !stretches[0].logins.users.is_empty();
    for (place, stretch) in stretches.iter_mut().enumerate() {
        let Some(token) = stretch.tokens.last() else { continue };
        let [server] = &mut stretch.servers[..] else { return Err(unclear_token()) };
        let has_own_user = !stretch.logins.users.is_empty() || server.login.user.is_some() && !has_one_login;
        let is_clear = are_alike(&stretch.tokens) && (place == last || !begins_with_login);
        if !server.url.speaks_quic() || has_own_user || !is_clear {
            return Err(unclear_token());
        }
        server.login.token = Some(token.clone());
    }
    Ok(None)
}

impl Stretch {
    fn of(servers: Vec<Server>) -> Self {
        Self { servers, ..Self::default() }
    }
}
