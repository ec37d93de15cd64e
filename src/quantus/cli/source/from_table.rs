//! The layer of the file or of the variables. There, lists go side by side: the second user is the second pool's.

use lendwatt_settings::{Refusal, Table, Value};

use super::entry::Entry;
use super::flags::*;
use super::layer::{Layer, unclear_password, unclear_token, unclear_user};
use super::server::{Login, Server};

/// What the lists have at one place.
#[derive(Default)]
struct Row {
    servers: Vec<Server>,
    /// How many options name pools here.
    options: usize,
    login: Login,
}

/// `has_login` says whether any layer has a user.
pub fn read(table: &Table, has_login: bool) -> Result<Layer, Refusal> {
    for [itself, file] in [TOKENS, PINS] {
        if table.contains(itself) && table.contains(file) {
            return Err(Refusal::new(itself, format!("it cannot be used with {file}")));
        }
    }
    let is_list = |key: &str| matches!(table.get(key), Some(Value::List(_)));
    let lists_users = is_list(USER);
    let lists_passwords = PASSWORDS.into_iter().any(is_list);
    let lists_tokens = TOKENS.into_iter().any(is_list);

    let mut layer = Layer::default();
    let rows = rows(table, has_login, &mut layer)?;
    let first = rows[0].login.clone();
    let options: usize = rows.iter().map(|row| row.options).sum();
    let is_one_login = !lists_users && !lists_passwords;
    layer.has_one_login = is_one_login || options == 1;
    if options == 0 {
        layer.loose.user = rows.iter().find_map(|row| row.login.user.clone());
        layer.loose.password = first.password.clone();
    }

    for mut row in rows {
        if options > 0 && !is_one_login {
            row.check_owners()?;
        }
        if !lists_users {
            row.login.user = first.user.clone();
        }
        if is_one_login {
            row.login.password = first.password.clone();
        }
        if !lists_tokens {
            row.login.token = None;
        }
        layer.servers.extend(row.into_servers()?);
    }
    if let Some(token) = first.token.filter(|_| !lists_tokens) {
        layer.give_token(token, has_login)?;
    }
    Ok(layer)
}

impl Row {
    fn check_owners(&self) -> Result<(), Refusal> {
        if self.login.password.is_some() && self.options != 1 {
            Err(unclear_password())
        } else if self.login.user.is_some() && self.servers.is_empty() {
            Err(unclear_user())
        } else {
            Ok(())
        }
    }

    fn into_servers(mut self) -> Result<Vec<Server>, Refusal> {
        let quic_servers = self.servers.iter().filter(|server| server.url.speaks_quic()).count();
        if self.login.token.is_some() && quic_servers != 1 {
            return Err(unclear_token());
        }
        for server in &mut self.servers {
            let token = self.login.token.clone().filter(|_| server.url.speaks_quic());
            server.login = Login { token, ..self.login.clone() };
        }
        Ok(self.servers)
    }
}

/// At least one. What has no place in them is noted in the layer.
fn rows(table: &Table, has_login: bool, layer: &mut Layer) -> Result<Vec<Row>, Refusal> {
    let length = table.iter().map(|(_, value)| value.texts().len()).max().unwrap_or(1);
    let mut rows = Vec::from_iter((0..length).map(|_| Row::default()));
    // The servers of one row are tried in this order.
    let server_keys = [URL, STRATUM, POOL, NODE];
    for key in server_keys.into_iter().chain(table.keys().filter(|key| !server_keys.contains(key))) {
        let texts = table.get(key).map(Value::texts).unwrap_or_default();
        for (row, text) in rows.iter_mut().zip(texts).filter(|(_, text)| !text.is_empty()) {
            match Entry::parse(key, text, has_login)? {
                Some(Entry::Pools(urls, joiner)) => {
                    row.servers.extend(Server::each_of(urls, joiner));
                    row.options += 1;
                }
                Some(Entry::Node(url)) => row.servers.push(Server::new(url)),
                Some(Entry::User(user)) => row.login.user = Some(user),
                Some(Entry::Password(_)) if row.login.password.is_some() => {
                    return Err(Refusal::new(PASSWORD, format!("it cannot be used with {PASSWORD_FILE}")));
                }
                Some(Entry::Password(password)) => row.login.password = Some(password),
                Some(Entry::Token(token)) => row.login.token = Some(token),
                Some(entry) => layer.note(&entry),
                None => {}
            }
        }
    }
    Ok(rows)
}
