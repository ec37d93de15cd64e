//! A SOCKS5 proxy for stratum. It is given the pool's name, so that not even a look-up goes round it.

use std::str::FromStr;

use lendwatt_client::RequestError;
use lendwatt_input::InputError;
use tokio::net::TcpStream;
use tokio_socks::tcp::Socks5Stream;

use super::{Address, Secret, in_time, passing};

#[derive(Clone)]
pub struct Proxy {
    address: Address,
    login: Option<(String, Secret)>,
}

impl FromStr for Proxy {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        let parse = || {
            let (scheme, rest) = text.trim().split_once("://").unwrap_or(("socks5", text));
            ["socks5", "socks5h"].contains(&&*scheme.to_ascii_lowercase()).then_some(())?;
            let Some((login, address)) = rest.rsplit_once('@') else {
                return Some(Self { address: rest.parse().ok()?, login: None });
            };
            // RFC 1929 has no empty name.
            let (user, password) = login.split_once(':').filter(|(user, _)| !user.is_empty())?;
            let [user, password] =
                [user, password].map(|it| percent_encoding::percent_decode_str(it).decode_utf8_lossy());
            Some(Self { address: address.parse().ok()?, login: Some((user.into(), password.parse().ok()?)) })
        };
        parse().ok_or(InputError::Expected("like socks5://HOST:PORT or socks5://USER:PASSWORD@HOST:PORT"))
    }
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
