//! From the flags to a list of servers, each with its own login and pin.

mod flags;
mod server_url;

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use clap::parser::ValueSource;
use clap::{ArgMatches, Args, Command, FromArgMatches};
use lendwatt_settings::file::read_text;
use lendwatt_terminal::server::Url;

use flags::Flags;
use lendwatt_quantus::upstream::{Endpoint, Node, Pin, Pool, Secret, Transport, Upstream, with_worker};
use server_url::{NOTHING_TO_PIN, Protocol, ServerUrl};

const MAX_FILE_BYTES: u64 = 4096;
const USUAL_NODE: &str = "127.0.0.1:9833";

pub enum Named {
    /// Or the captcha service.
    Relay(Url),
    Upstream(Upstream),
}

/// The flags, with their order.
pub struct SourceOptions {
    flags: Flags,
    matches: ArgMatches,
}

impl FromArgMatches for SourceOptions {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self { flags: Flags::from_arg_matches(matches)?, matches: matches.clone() })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|options| *self = options)
    }
}

impl Args for SourceOptions {
    fn augment_args(command: Command) -> Command {
        Flags::augment_args(command)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Flags::augment_args_for_update(command)
    }
}

#[derive(Clone, Default)]
struct Login {
    user: Option<String>,
    password: Option<Secret>,
}

impl SourceOptions {
    pub fn has_token(&self) -> bool {
        self.flags.auth_token.is_some() || self.flags.auth_token_file.is_some()
    }

    /// Upstream's miner looks for a node on this machine unless told otherwise.
    pub fn assume_local_node(&mut self) {
        let Flags { url, stratum, pool, node_addr, .. } = &mut self.flags;
        if url.is_empty() && stratum.is_empty() && pool.is_empty() && node_addr.is_none() {
            *node_addr = ServerUrl::of_node(USUAL_NODE).ok();
        }
    }

    pub fn resolve(self) -> Result<Named> {
        let Flags { url, stratum, pool, node_addr, user, password, proxy, .. } = &self.flags;
        let token =
            given_or_read("--auth-token", &self.flags.auth_token, &self.flags.auth_token_file, flags::token)?;
        let pin = given_or_read(
            "--tls-cert-sha256",
            &self.flags.tls_cert_sha256,
            &self.flags.tls_cert_sha256_file,
            |it| Ok(it.parse()?),
        )?;
        let relay = pool
            .iter()
            .find_map(|it| it.as_relay.clone().filter(|_| it.as_pool.is_none() || user.is_empty()));
        if let Some(relay) = relay {
            let is_alone = pool.len() == 1 && url.is_empty() && stratum.is_empty() && node_addr.is_none();
            ensure!(
                is_alone && token.is_none() && pin.is_none(),
                "a relay cannot be used with a pool, a node, a token or a pin"
            );
            ensure!(proxy.is_none(), "--proxy carries only stratum, and a relay speaks HTTP");
            return Ok(Named::Relay(relay));
        }

        let pools = Vec::from_iter(pool.iter().filter_map(|it| it.as_pool.clone()));
        let lists =
            [("url", &url[..]), ("stratum", stratum), ("pool", &pools), ("node_addr", node_addr.as_slice())];
        let mut servers = Vec::from_iter(lists.into_iter().flat_map(|(id, urls)| self.placed(id, urls)));
        servers.sort_by_key(|&(place, _)| place);
        let has = |is_it: fn(Protocol) -> bool| servers.iter().any(|(_, url)| is_it(self.protocol_of(url)));
        ensure!(
            token.is_none() || has(|it| matches!(it, Protocol::Node | Protocol::Quic)),
            "a token needs --node-addr"
        );
        if servers.is_empty() {
            ensure!(pin.is_none(), "a pinned certificate needs --node-addr or --stratum");
            ensure!(user.is_empty() && password.is_empty(), "a login needs a pool, such as -o HOST:PORT");
            return Ok(Named::Upstream(Upstream::Practice));
        }
        ensure!(pin.is_none() || has(|it| it != Protocol::Tcp), NOTHING_TO_PIN);

        let logins = self.logins(&Vec::from_iter(servers.iter().map(|&(place, _)| place)))?;
        let endpoint = |((_, url), login): ((usize, &ServerUrl), Login)| {
            // The common pin is the node's alone, if there is one.
            let pin = url.pin.or(pin.filter(|_| node_addr.is_none() || url.protocol == Protocol::Node));
            let token = token.clone().filter(|_| node_addr.is_none() || url.protocol == Protocol::Node);
            self.endpoint(url, login, pin, token)
        };
        Ok(Named::Upstream(Upstream::Servers(
            servers.iter().copied().zip(logins).map(endpoint).collect::<Result<_>>()?,
        )))
    }

    /// Each value with its place on the command line. A variable's come before all others.
    fn placed<'a, T>(&self, id: &str, values: &'a [T]) -> Vec<(usize, &'a T)> {
        let is_typed = self.matches.value_source(id) == Some(ValueSource::CommandLine);
        let places = self.matches.indices_of(id).into_iter().flatten().filter(|_| is_typed);
        places.chain(std::iter::repeat(0)).zip(values).collect()
    }

    /// A user or a password belongs to the server before it. A server with no user shares the first login.
    fn logins(&self, places: &[usize]) -> Result<Vec<Login>> {
        // The first is for what comes before any server.
        let mut logins = vec![Login::default(); places.len() + 1];
        let owner = |place: usize| places.iter().filter(|&&server| server < place).count();
        for (place, user) in self.placed("user", &self.flags.user) {
            ensure!(
                logins[owner(place)].user.replace(user.clone()).is_none(),
                "one pool has two logins. Put each -u after its own -o"
            );
        }
        for (place, password) in self.placed("password", &self.flags.password) {
            let earlier = logins[owner(place)].password.replace(password.clone());
            ensure!(earlier.is_none(), "one pool has two passwords. Put each -p after its own -o");
        }
        // With one user and one password, their order does not matter.
        if let ([user], [] | [_]) = (&self.flags.user[..], &self.flags.password[..]) {
            return Ok(vec![
                Login {
                    user: Some(user.clone()),
                    password: self.flags.password.first().cloned()
                };
                places.len()
            ]);
        }
        let (shared, common) =
            (logins.iter().find(|login| login.user.is_some()).cloned().unwrap_or_default(), logins.remove(0));
        let complete = |Login { user, password }| match user {
            Some(_) => Login { user, password: password.or(common.password.clone()) },
            None => Login {
                user: shared.user.clone(),
                password: password.or(shared.password.clone()).or(common.password.clone()),
            },
        };
        Ok(logins.into_iter().map(complete).collect())
    }

    fn protocol_of(&self, url: &ServerUrl) -> Protocol {
        match url.protocol {
            Protocol::Bare if self.flags.tls || url.pin.is_some() => Protocol::Tls,
            Protocol::Bare => Protocol::Tcp,
            protocol => protocol,
        }
    }

    fn endpoint(
        &self,
        url: &ServerUrl,
        Login { user, password }: Login,
        pin: Option<Pin>,
        token: Option<Secret>,
    ) -> Result<Endpoint> {
        let (address, proxy) = (url.address.clone(), self.flags.proxy.clone());
        let user =
            user.map(|user| self.flags.worker.iter().fold(user, |user, worker| with_worker(&user, worker)));
        let transport = match self.protocol_of(url) {
            Protocol::Node | Protocol::Quic if proxy.is_some() => {
                bail!("--proxy carries only stratum, and {address} speaks QUIC")
            }
            Protocol::Node if pin.is_none() => {
                bail!("a node needs --tls-cert-sha256 or --tls-cert-sha256-file")
            }
            Protocol::Node | Protocol::Quic => {
                let (token, user) = match (token, user) {
                    (Some(token), _) => (token, None),
                    (None, Some(user)) => (user.parse()?, Some(user)),
                    (None, None) => {
                        bail!("a node needs --auth-token or --auth-token-file, and a pool needs --user")
                    }
                };
                return Ok(Endpoint::Node(Node { address, token, pin, user }));
            }
            Protocol::Tls => Transport::Tls(pin),
            Protocol::Tcp | Protocol::Bare => Transport::Tcp,
        };
        Ok(Endpoint::Stratum(Pool {
            address,
            transport,
            user: user.context("a pool needs --user")?,
            password,
            proxy,
        }))
    }
}

fn given_or_read<T: Clone>(
    flag: &str,
    given: &Option<T>,
    file: &Option<PathBuf>,
    parse: fn(&str) -> Result<T>,
) -> Result<Option<T>> {
    let Some(file) = file else { return Ok(given.clone()) };
    let text = read_text(file, MAX_FILE_BYTES).with_context(|| format!("{flag}-file could not be read"))?;
    parse(&text).with_context(|| format!("{flag}-file")).map(Some)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each server as `PROTOCOL ADDRESS USER PASSWORD`, with `pinned` after it if it is.
    fn servers(words: &str) -> Result<Vec<String>> {
        let matches = SourceOptions::augment_args(Command::new(""))
            .no_binary_name(true)
            .try_get_matches_from(words.split(' '))?;
        let Named::Upstream(Upstream::Servers(servers)) =
            SourceOptions::from_arg_matches(&matches)?.resolve()?
        else {
            return Ok(vec![]);
        };
        let describe = |server| match server {
            Endpoint::Node(Node { address, token, pin, .. }) => {
                format!("quic {address} {}{}", token.expose(), pin.map_or("", |_| " pinned"))
            }
            Endpoint::Stratum(Pool { address, transport, user, password, .. }) => {
                let (protocol, pin) =
                    if let Transport::Tls(pin) = transport { ("tls", pin) } else { ("tcp", None) };
                format!(
                    "{protocol} {address} {user} {}{}",
                    password.as_ref().map_or("-", Secret::expose),
                    pin.map_or("", |_| " pinned")
                )
            }
        };
        Ok(servers.into_iter().map(describe).collect())
    }

    #[test]
    fn each_server_gets_its_own_login_and_no_others_secret() {
        let pin = "ab".repeat(32);
        for (words, expected) in [
            ("-o a:1 -u ada -p x --worker rig -a quantus", vec!["tcp a:1 ada.rig x"]),
            ("-p x -u ada.own --worker rig --pool STRATUM+TCP://A:1/", vec!["tcp a:1 ada.own x"]),
            ("--pool a:1 --wallet ada@example.org --worker rig --tls", vec!["tls a:1 ada@example.org/rig -"]),
            ("--pool a:1", vec![]),
            (
                "--stratum stratum+ssl://a:1,b:2 --user ada --password one",
                vec!["tls a:1 ada one", "tcp b:2 ada one"],
            ),
            (
                "-o a:1 -u ada -p one -o b:2 -u bob -o c:3",
                vec!["tcp a:1 ada one", "tcp b:2 bob -", "tcp c:3 ada one"],
            ),
            (
                &format!(
                    "-o quic://a:1#{pin} -u ada --node-addr b:2 --auth-token own --tls-cert-sha256 {pin} -o tls://c:3 -u bob"
                ),
                vec!["quic a:1 ada pinned", "quic b:2 own pinned", "tls c:3 bob -"],
            ),
        ] {
            assert_eq!(servers(words).unwrap(), expected, "{words}");
        }
    }

    #[test]
    fn what_cannot_be_meant_or_cannot_go_through_the_proxy_is_refused() {
        for (words, cause) in [
            ("-o a:1 -u ada -u bob", "two logins"),
            ("-u ada", "needs a pool"),
            ("-o quic://a:1 -u ada --proxy socks5://p:1", "speaks QUIC"),
            ("--pool http://a:1 --proxy socks5://p:1", "speaks HTTP"),
            ("-o a:1 -u ada --proxy http://me:SECRET@p:1", "like socks5://"),
            ("--pool http://a:1 -o b:2 -u ada", "cannot be used with"),
        ] {
            let error = servers(words).unwrap_err().to_string();
            assert!(error.contains(cause) && !error.contains("SECRET"), "{error}");
        }
    }
}
