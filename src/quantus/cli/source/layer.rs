//! What the flags, the variables or the file say by themselves about the source.

use lendwatt_quantus::upstream::{Pin, Proxy, Secret};
use lendwatt_settings::Refusal;
use lendwatt_terminal::server::Url;

use super::entry::{Entry, Given};
use super::flags::{PASSWORD, TOKEN, USER};
use super::server::{Login, Server};

#[derive(Clone, Default)]
pub struct Layer {
    /// Each with what this layer gives it.
    pub servers: Vec<Server>,
    /// Whether its pools share one login, so that a password from another layer can only be for them all.
    pub has_one_login: bool,
    /// What none of its own servers can take, and so is meant for another layer's.
    pub loose: Login,
    pub relay: Option<Url>,
    pub is_practice: bool,
    /// The node's, or else that of each server with none of its own.
    pub pin: Option<Given<Pin>>,
    pub worker: Option<String>,
    pub tls: Option<bool>,
    pub proxy: Option<Proxy>,
}

impl Layer {
    /// Keeps the last of each entry whose place does not matter, and passes over the rest.
    pub fn note(&mut self, entry: &Entry) {
        match entry.clone() {
            Entry::Relay(url) => self.relay = Some(url),
            Entry::Practice(is_on) => self.is_practice = is_on,
            Entry::Pin(pin) => self.pin = Some(pin),
            Entry::Worker(name) => self.worker = Some(name),
            Entry::Tls(is_on) => self.tls = Some(is_on),
            Entry::Proxy(proxy) => self.proxy = Some(proxy),
            Entry::Pools(..) | Entry::Node(_) | Entry::User(_) | Entry::Password(_) | Entry::Token(_) => {}
        }
    }

    pub fn names_a_source(&self) -> bool {
        !self.servers.is_empty() || self.relay.is_some() || self.is_practice
    }

    pub fn pools(&self) -> impl Iterator<Item = &Server> {
        self.servers.iter().filter(|server| !server.url.is_node())
    }

    pub fn first_user(&self) -> Option<&String> {
        self.servers.iter().find_map(|server| server.login.user.as_ref()).or(self.loose.user.as_ref())
    }

    pub fn has_node(&self) -> bool {
        self.servers.iter().any(|server| server.url.is_node())
    }

    /// Whether it has given a token to a server that may be a pool, while the `other` layer's node has none.
    pub fn may_hold_token_of(&self, other: &Self) -> bool {
        let lacks_token = other.servers.iter().any(|it| it.url.is_node() && it.login.token.is_none());
        lacks_token && self.servers.iter().any(|server| server.login.token.is_some())
    }

    /// Gives out a token whose place says nothing, once the users have been given. It is the node's, or else that of
    /// the one QUIC server that needs it. With a user in any layer, as `has_login` says, a QUIC server may be a pool.
    pub fn give_token(&mut self, token: Given<Secret>, has_login: bool) -> Result<(), Refusal> {
        let has_node = self.has_node();
        // A login for all the pools leaves a QUIC server free to be a node, as long as another pool takes that login.
        let is_user_common = self.has_one_login && self.servers.iter().any(|it| !it.url.speaks_quic());
        if !self.servers.iter().any(|server| server.url.speaks_quic()) {
            self.loose.token = Some(token);
            return Ok(());
        }
        let can_take = |server: &&mut Server| match has_node {
            true => server.url.is_node(),
            false => server.url.speaks_quic() && (server.login.user.is_none() || is_user_common),
        };
        let takers = Vec::from_iter(self.servers.iter_mut().filter(can_take));
        if has_login && takers.len() != 1 {
            return Err(unclear_token());
        }
        for server in takers {
            server.login.token = Some(token.clone());
        }
        Ok(())
    }
}

pub fn unclear_token() -> Refusal {
    Refusal::new(TOKEN, "it is not clear which server the token is for").in_terminal(
        "it is not clear which server the token is for. Name the node with --node-addr, and give a pool only --user",
    )
}

pub fn unclear_password() -> Refusal {
    Refusal::new(PASSWORD, "it is not clear which pool the password is for. Give one for each pool").in_terminal(
        "it is not clear which pool a password is for. Put each -p after its own -o, or one -u and -p after all the pools",
    )
}

pub fn unclear_user() -> Refusal {
    Refusal::new(USER, "it is not clear which pool each login is for. Give one for each pool")
        .in_terminal("it is not clear which pool each login is for. Put each -u and -p after its own -o")
}
