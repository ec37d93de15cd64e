//! A server, with all that is for it alone.

use lendwatt_quantus::upstream::{Endpoint, Node, Pin, Pool, Proxy, Secret, Transport, clean_login};
use lendwatt_settings::Refusal;

use super::entry::{self, Given};
use super::flags::{PASSWORD, PASSWORD_FILE, PIN, PIN_FILE, PROXY, TOKEN, TOKEN_FILE, USER};
use super::server_url::{Protocol, ServerUrl};

#[derive(Clone, Default)]
pub struct Login {
    pub user: Option<String>,
    pub password: Option<Given<Secret>>,
    pub token: Option<Given<Secret>>,
}

#[derive(Clone)]
pub struct Server {
    pub url: ServerUrl,
    pub login: Login,
    pub pin: Option<Given<Pin>>,
    joined: Option<Joined>,
}

/// A pool's place in `A!B`, whose logins other miners join in the same way.
#[derive(Clone, Copy)]
struct Joined {
    joiner: char,
    place: usize,
    count: usize,
}

impl Server {
    pub fn new(url: ServerUrl) -> Self {
        Self { pin: url.pin.map(Given::Itself), url, login: Login::default(), joined: None }
    }

    /// The pools of one option.
    pub fn each_of(urls: Vec<ServerUrl>, joiner: Option<char>) -> Vec<Self> {
        let count = urls.len();
        let server = |(place, url)| Self {
            joined: joiner.map(|joiner| Joined { joiner, place, count }),
            ..Self::new(url)
        };
        urls.into_iter().enumerate().map(server).collect()
    }

    /// Of a user that was joined as the pools were, keeps this pool's part.
    pub fn keep_own_user(&mut self) -> Result<(), Refusal> {
        let (Some(joined), Some(user)) = (self.joined, &self.login.user) else { return Ok(()) };
        // Pools' passwords often hold commas, which join several only if the users are joined too.
        if joined.joiner == ',' && !user.contains(',') {
            self.joined = None;
        }
        self.login.user = Some(joined.part_of(user, USER)?.into());
        Ok(())
    }

    /// A user is first checked part by part, since it may be joined. What is sent must pass as a whole.
    pub fn check_payee(&self) -> Result<(), Refusal> {
        if let Some(payee) = self.payee() {
            clean_login(payee).map_err(|why| Refusal::new(USER, why))?;
        }
        Ok(())
    }

    pub fn password(&self) -> Result<Option<Secret>, Refusal> {
        let Some(given) = &self.login.password else { return Ok(None) };
        let whole = given.read(PASSWORD_FILE, |text| Ok(text.parse()?))?;
        let Some(joined) = self.joined else { return Ok(Some(whole)) };
        let part = joined.part_of(whole.expose(), PASSWORD)?;
        part.parse().map(Some).map_err(|why| Refusal::new(PASSWORD, why))
    }

    /// Whom the pool pays. A node, which takes a token, pays its own operator.
    pub fn payee(&self) -> Option<&str> {
        self.login.user.as_deref().filter(|_| self.login.token.is_none())
    }

    /// Whether it has all that its protocol needs.
    pub fn check(&self, proxy: Option<&Proxy>) -> Result<(), Refusal> {
        let Login { user, token, .. } = &self.login;
        let address = &self.url.address;
        if self.url.speaks_quic() && proxy.is_some() {
            let why = format!("carries only stratum, and {address} speaks QUIC");
            return Err(Refusal::new(PROXY, format!("a proxy {why}")).in_terminal(format!("--proxy {why}")));
        }
        if self.url.is_node() && self.pin.is_none() {
            return Err(Refusal::new(PIN, "a node needs the fingerprint of its certificate")
                .in_terminal("a node needs --tls-cert-sha256 or --tls-cert-sha256-file"));
        }
        if user.is_some() || token.is_some() {
            return Ok(());
        }
        let no_user = Refusal::new(USER, "a pool needs the address that it should pay");
        let for_quic = "a node needs --auth-token or --auth-token-file, and a pool needs --user";
        Err(match self.url.protocol {
            Protocol::Node => Refusal::new(TOKEN, "a node needs its token").in_terminal(for_quic),
            Protocol::Quic => no_user.in_terminal(for_quic),
            Protocol::Tcp | Protocol::Tls => {
                no_user.in_terminal("a pool needs --user or -u, with the address that it should pay")
            }
        })
    }

    /// Reads its files. It must have passed [`Self::check`].
    pub fn endpoint(&self, proxy: Option<&Proxy>) -> Result<Endpoint, Refusal> {
        let address = self.url.address.clone();
        let pin = self.pin.as_ref().map(|pin| pin.read(PIN_FILE, |text| Ok(text.parse()?))).transpose()?;
        if let Some(token) = &self.login.token {
            let token = token.read(TOKEN_FILE, entry::token)?;
            return Ok(Endpoint::Node(Node { address, token, pin, user: None }));
        }
        let user = self.login.user.clone().expect("it has been checked");
        let transport = match self.url.protocol {
            Protocol::Tcp => Transport::Tcp,
            Protocol::Tls => Transport::Tls(pin),
            // Such a pool takes the login as a token.
            Protocol::Quic | Protocol::Node => {
                let token = user.parse().map_err(|why| Refusal::new(USER, why))?;
                return Ok(Endpoint::Node(Node { address, token, pin, user: Some(user) }));
            }
        };
        let password = self.password()?;
        Ok(Endpoint::Stratum(Pool { address, transport, user, password, proxy: proxy.cloned() }))
    }
}

impl Joined {
    /// Text with no joiner in it is for all the pools.
    fn part_of<'a>(self, text: &'a str, key: &str) -> Result<&'a str, Refusal> {
        let Self { joiner, place, count } = self;
        let parts = Vec::from_iter(text.split(joiner));
        if parts.len() == 1 {
            Ok(text)
        } else if parts.len() == count && !parts.contains(&"") {
            Ok(parts[place])
        } else {
            let why = format!("{count} pools are joined by `{joiner}`, and this has not one part for each");
            Err(Refusal::new(key, format!("{why}. Name each pool by itself, with its own login")))
        }
    }
}
