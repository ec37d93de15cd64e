//! A SOCKS5 proxy for stratum. It is given the pool's name, so that not even a look-up goes round it.

use std::str::FromStr;

use lendwatt_client::RequestError;
use lendwatt_input::InputError;
use tokio::net::TcpStream;
use tokio_socks::tcp::Socks5Stream;

use super::{Address, Secret, in_time, passing};

const MALFORMED: InputError =
    InputError::Expected("like socks5://HOST:PORT or socks5://USER:PASSWORD@HOST:PORT");

#[derive(Clone)]
pub struct Proxy {
    address: Address,
    login: Option<(String, Secret)>,
}

impl FromStr for Proxy {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        let text = text.trim();
        let (scheme, rest) = text.split_once("://").unwrap_or(("socks5", text));
        if !["socks5", "socks5h"].contains(&&*scheme.to_ascii_lowercase()) {
            return Err(MALFORMED);
        }
        let (login, address) = match rest.rsplit_once('@') {
            Some((login, address)) => (Some(read_login(login)?), address),
            None => (None, rest),
        };
        Ok(Self { address: address.parse().map_err(|_| MALFORMED)?, login })
    }
}

fn read_login(text: &str) -> Result<(String, Secret), InputError> {
    let (user, password) = text.split_once(':').ok_or(MALFORMED)?;
    let [user, password] =
        [user, password].map(|it| percent_encoding::percent_decode_str(it).decode_utf8_lossy());
    // RFC 1929 has no others.
    if ![&user, &password].iter().all(|it| (1..=255).contains(&it.len())) {
        return Err(InputError::Expected(
            "a proxy with no login, or with a user name and a password of 1 to 255 bytes each",
        ));
    }
    Ok((user.into(), password.parse().map_err(|_| MALFORMED)?))
}

impl Proxy {
    pub(super) async fn connect(&self, pool: &Address) -> Result<TcpStream, RequestError> {
        let failed =
            |why: &dyn std::fmt::Display| passing(format!("the proxy at {} failed: {why}", self.address));
        let socket = self.address.connect_tcp().await.map_err(|why| failed(&why))?;
        let handshake = async {
            match &self.login {
                Some((user, password)) => {
                    Socks5Stream::connect_with_password_and_socket(
                        socket,
                        pool.to_string(),
                        user,
                        password.expose(),
                    )
                    .await
                }
                None => Socks5Stream::connect_with_socket(socket, pool.to_string()).await,
            }
        };
        in_time("connecting through the proxy", handshake)
            .await?
            .map(Socks5Stream::into_inner)
            .map_err(|why| failed(&why))
    }
}
