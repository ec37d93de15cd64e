//! The three layers as one. A secret stays with the servers of its own layer, if that has any to take it.

use lendwatt_quantus::upstream::Secret;
use lendwatt_settings::{Flag, Refusal, Table, Value};

use super::entry::{Entry, Given};
use super::flags::*;
use super::layer::{Layer, unclear_password, unclear_token};
use super::server::{Login, Server};
use super::{from_flags, from_table};

pub fn merge(flags: &[Flag], variables: &Table, file: &Table) -> Result<Layer, Refusal> {
    let variables = not_overridden(variables, flags);
    let is_above_file = |key: &str| flags.iter().any(|flag| flag.key == key) || variables.contains(key);
    let has_login = is_above_file(USER) || file.contains(USER);
    let has_token = TOKENS.into_iter().any(is_above_file);

    let entries = flags.iter().filter_map(|flag| Entry::parse(&flag.key, &flag.text, has_login).transpose());
    let flags = from_flags::read(entries.collect::<Result<_, _>>()?, has_login, has_token)?;
    let variables = from_table::read(&variables, has_login)?;
    let file = match flags.names_a_source() || variables.names_a_source() {
        true => from_table::read(&without_source(file), has_login)?,
        false => from_table::read(file, has_login)?,
    };
    put_over(flags, put_over(variables, file)?)
}

/// Its secrets go too, even if it names no server: they were saved for some other run.
fn without_source(table: &Table) -> Table {
    table.without(&[&POOLS[..], &[NODE, PRACTICE], &PASSWORDS, &TOKENS, &PINS].concat())
}

/// A flag takes the place of its variable. A server's secrets go with it, unless the flag names the same server.
fn not_overridden(variables: &Table, flags: &[Flag]) -> Table {
    let in_flags = |keys: &[&str]| {
        Vec::from_iter(flags.iter().filter(|flag| keys.contains(&&*flag.key)).map(|flag| flag.text.trim()))
    };
    let in_variables = |keys: &[&str]| {
        Vec::from_iter(keys.iter().filter_map(|key| variables.get(key)).flat_map(Value::filled))
    };
    let is_replaced = |keys: &[&str]| {
        let new = in_flags(keys);
        let old = in_variables(keys);
        !new.is_empty() && !old.is_empty() && new != old
    };
    if !in_flags(&[PRACTICE]).is_empty() {
        return without_source(variables);
    }

    let mut overridden = Vec::from_iter(flags.iter().map(|flag| flag.key.as_str()));
    for names in [&POOLS[..], &PASSWORDS, &TOKENS, &PINS] {
        if !in_flags(names).is_empty() {
            overridden.extend(names);
        }
    }
    if !in_flags(&POOLS).is_empty() || !in_flags(&[NODE]).is_empty() {
        overridden.push(PRACTICE);
    }
    if is_replaced(&POOLS) {
        overridden.extend(PASSWORDS);
    }
    if is_replaced(&[NODE]) || is_replaced(&POOLS) && !variables.contains(NODE) {
        overridden.extend(TOKENS.into_iter().chain(PINS));
    }
    variables.without(&overridden)
}

/// The lower layer's servers come first.
fn put_over(mut upper: Layer, mut lower: Layer) -> Result<Layer, Refusal> {
    let mut from_upper = std::mem::take(&mut upper.loose);
    give_secrets(&mut from_upper, &mut lower)?;
    let mut from_lower = std::mem::take(&mut lower.loose);
    give_secrets(&mut from_lower, &mut upper)?;
    if upper.may_hold_token_of(&lower) || lower.may_hold_token_of(&upper) {
        return Err(unclear_token());
    }
    if from_upper.user.is_some() {
        for server in &mut lower.servers {
            server.login.user = from_upper.user.clone();
        }
    }
    Ok(Layer {
        has_one_login: if upper.pools().next().is_some() { upper.has_one_login } else { lower.has_one_login },
        servers: [lower.servers, upper.servers].concat(),
        loose: Login {
            user: from_upper.user.or(from_lower.user),
            password: from_upper.password.or(from_lower.password),
            token: from_upper.token.or(from_lower.token),
        },
        relay: upper.relay.or(lower.relay),
        is_practice: upper.is_practice || lower.is_practice,
        pin: upper.pin.or(lower.pin),
        worker: upper.worker.or(lower.worker),
        tls: upper.tls.or(lower.tls),
        proxy: upper.proxy.or(lower.proxy),
    })
}

/// Takes from one layer's loose login each secret that another layer has a server for.
fn give_secrets(loose: &mut Login, layer: &mut Layer) -> Result<(), Refusal> {
    if let Some(password) = loose.password.take_if(|_| layer.pools().next().is_some()) {
        if !layer.has_one_login && !password.is_public() {
            return Err(unclear_password());
        }
        for server in &mut layer.servers {
            server.login.password = Some(password.clone());
        }
    }
    if let Some(token) = loose.token.take_if(|_| layer.servers.iter().any(|it| it.url.speaks_quic())) {
        give_token(token, loose.user.is_some(), layer)?;
    }
    Ok(())
}

/// A token from elsewhere may well be for a node that this run does not use. So it goes only to one that can be no pool.
fn give_token(token: Given<Secret>, comes_with_user: bool, layer: &mut Layer) -> Result<(), Refusal> {
    let has_node = layer.has_node();
    let may_have_pools = comes_with_user || layer.first_user().is_some();
    let can_take = |server: &&mut Server| match has_node {
        true => server.url.is_node(),
        false => server.url.speaks_quic() && (server.login.token.is_some() || !may_have_pools),
    };
    let [server] = &mut Vec::from_iter(layer.servers.iter_mut().filter(can_take))[..] else {
        return Err(unclear_token());
    };
    server.login.token = Some(token);
    Ok(())
}
