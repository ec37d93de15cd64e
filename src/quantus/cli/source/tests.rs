use std::path::Path;
use std::sync::LazyLock;

use clap::{Args, Command};
use lendwatt_quantus::upstream::{Endpoint, Node, Pool, Secret, Transport};
use lendwatt_settings::{Schema, Settings, command_line};
use proptest::prelude::*;
use serde_json::{Value as Json, json};

use super::*;
use crate::contribute::RULES;

const ADDRESS: &str = "qzjTEwCDN6vQ6g4C5dq2NBJ2yxkZ9XtJzprerRgPpmj3ay16V";

static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
    let command = SourceOptions::augment_args(Command::new("quantus"));
    Schema::new(Command::new("lendwatt").subcommand(command), vec![("quantus", &RULES)])
});

/// `PIN` stands for one.
fn with_pin(text: &str) -> String {
    text.replace("PIN", &"ab".repeat(32))
}

fn file(table: &str) -> anyhow::Result<Settings> {
    Ok(Settings::parse(Path::new("file"), with_pin(&format!("[quantus]\n{table}")), &SCHEMA)?)
}

/// The variables are like `URL=a:1 USER=ann`.
fn layers(flags: &str, variables: &str, settings: &Settings) -> anyhow::Result<Layers> {
    let words = with_pin(&format!("lendwatt quantus {flags}"));
    let matches = command_line::parse(SCHEMA.program(), words.split_whitespace().map(Into::into).collect())?;
    let variable = |name: &str| {
        let prefix = format!("{}=", name.strip_prefix("MINER_")?);
        variables.split(' ').find_map(|it| it.strip_prefix(&prefix)).map(with_pin)
    };
    Ok(Layers::new("quantus", matches.subcommand().unwrap().1, variable, settings)?)
}

/// Each server as `PROTOCOL ADDRESS` and then all that it is sent.
fn servers_with(flags: &str, variables: &str, settings: &Settings) -> anyhow::Result<Vec<String>> {
    let layers = layers(flags, variables, settings)?;
    let describe = |endpoint| match endpoint {
        Endpoint::Node(Node { address, token, .. }) => format!("quic {address} {}", token.expose()),
        Endpoint::Stratum(Pool { address, transport, user, password, .. }) => {
            let protocol = if let Transport::Tls(_) = transport { "tls" } else { "tcp" };
            format!("{protocol} {address} {user} {}", password.as_ref().map_or("x", Secret::expose))
        }
    };
    Ok(match resolve(&layers, Unnamed::Refuse)? {
        Named::Relay(url) => vec![format!("relay {url}")],
        Named::Upstream(Upstream::Practice) => vec!["practice".into()],
        Named::Upstream(Upstream::Servers(servers)) => servers.into_iter().map(describe).collect(),
    })
}

/// The input is `FLAGS | VARIABLES | FILE`, with `;` between the file's lines.
fn servers(input: &str) -> anyhow::Result<String> {
    let mut layers = input.split('|').map(str::trim);
    let [flags, variables, table] = [(); 3].map(|()| layers.next().unwrap_or_default());
    Ok(servers_with(flags, variables, &file(&table.replace(';', "\n"))?)?.join(", "))
}

fn assert_reads(cases: &[(&str, &str)]) {
    for (input, expected) in cases {
        assert_eq!(servers(input).unwrap_or_else(|why| why.to_string()), *expected, "{input}");
    }
}

#[test]
fn a_rig_is_named_by_its_worker_option_or_else_by_its_first_login_that_has_a_name() {
    for (flags, variables, table, name) in [
        ("-o a:1 -u ann.own --worker attic", "", "", Some("attic")),
        ("--practice", "WORKER=attic", "", Some("attic")),
        ("--node-addr a:1 --auth-token t", "", "worker = 'attic'", Some("attic")),
        ("-o a:1 -u ann -o b:2 -u bo/attic -o c:3 -u cy.other", "", "", Some("attic")),
        ("-o a:1!b:2 -u ann.attic!bo.other", "", "", Some("attic")),
        ("", "URL=a:1 USER=ann.attic", "", Some("attic")),
        ("-o a:1 -u ann.lee@example.org", "", "", None),
        ("--node-addr a:1 --auth-token secret.token", "", "", None),
    ] {
        let layers = layers(flags, variables, &file(table).unwrap()).unwrap();
        assert_eq!(rig_name(&layers).unwrap().as_deref(), name, "{flags} | {variables} | {table}");
    }
}

#[test]
fn a_login_is_for_its_own_pool_unless_one_stands_before_or_after_them_all() {
    assert_reads(&[
        ("-p pw -u ann.own --worker rig --pool STRATUM+TCP://A:1/", "tcp a:1 ann.own pw"),
        ("--pool a:1 --wallet ann@example.org --worker rig", "tcp a:1 ann@example.org/rig x"),
        ("--stratum stratum+ssl://a:1,b:2 --user ann --password p,w", "tls a:1 ann p,w, tcp b:2 ann p,w"),
        ("-o a:1 -o b:2 -u ann -p pw", "tcp a:1 ann pw, tcp b:2 ann pw"),
        ("-u ann -p pw -o a:1 -o b:2", "tcp a:1 ann pw, tcp b:2 ann pw"),
        ("-o a:1 -u ann -p pa -o b:2 -u bo -o c:3", "tcp a:1 ann pa, tcp b:2 bo x, tcp c:3 ann x"),
        ("-o a:1 -u ann -o b:2 -p pb", "tcp a:1 ann x, tcp b:2 ann pb"),
        ("-u ann -p pa -o a:1 -u bo -p pb -o b:2", "tcp a:1 ann pa, tcp b:2 bo pb"),
        ("-u ann -o a:1 -p pa -o b:2 -p pb", "tcp a:1 ann pa, tcp b:2 ann pb"),
        ("-p x -o a:1 -u ann -o b:2 -u bo", "tcp a:1 ann x, tcp b:2 bo x"),
        ("--pool a:1!b:2 --wallet ann!bo --password pa!pb", "tcp a:1 ann pa, tcp b:2 bo pb"),
        ("--pool a:1,b:2 --wallet ann,bo --password pa,pb", "tcp a:1 ann pa, tcp b:2 bo pb"),
        ("-o a:1!b:2 -u ann -p pw", "tcp a:1 ann pw, tcp b:2 ann pw"),
        ("|| url = ['a:1', 'b:2']; user = 'ann'; password = 'pw'", "tcp a:1 ann pw, tcp b:2 ann pw"),
        ("|| url = ['a:1', 'b:2']; user = 'ann'; password = ['pa']", "tcp a:1 ann pa, tcp b:2 ann x"),
        ("|| url = ['a:1', 'b:2']; wallet = ['ann', 'bo']; pass = 'pa'", "tcp a:1 ann pa, tcp b:2 bo x"),
        ("|| o = ['a:1', 'b:2']; u = ['ann']; p = ['', 'pb']", "tcp a:1 ann x, tcp b:2 ann pb"),
    ]);
}

#[test]
fn a_token_is_for_the_node() {
    assert_reads(&[
        ("-o quic://p:1#PIN -u ann -o quic://n:2#PIN --auth-token T", "quic p:1 ann, quic n:2 T"),
        ("-o quic://n:2#PIN --auth-token T -o quic://p:1#PIN -u ann", "quic n:2 T, quic p:1 ann"),
        ("-o quic://m:1 --auth-token S -o quic://n:2 --auth-token T", "quic m:1 S, quic n:2 T"),
        ("--node-addr n:2#PIN -o quic://p:1 -u ann --auth-token T", "quic n:2 T, quic p:1 ann"),
        ("-o a:1 --node-addr n:2#PIN --auth-token T -u ann -p pa", "tcp a:1 ann pa, quic n:2 T"),
        ("--node-addr p:1#PIN -u ann", "quic p:1 ann"),
        ("-o quic://m:1 -o quic://n:2 --auth-token T", "quic m:1 T, quic n:2 T"),
        ("-o quic://n:2 --auth-token T || user = 'ann'", "quic n:2 T"),
        ("-o quic://n:2 --auth-token T -o quic://p:1 | USER=ann", "quic n:2 T, quic p:1 ann"),
        ("--auth-token T --tls-cert-sha256 PIN", "quic 127.0.0.1:9833 T"),
        (
            "|| url = ['quic://p:1', 'quic://n:2']; user = ['ann']; auth-token = 'T'",
            "quic p:1 ann, quic n:2 T",
        ),
    ]);
}

#[test]
fn a_higher_layer_overrides_and_a_replaced_server_takes_its_secrets_along() {
    assert_reads(&[
        ("-o b:2 || url = 'a:1'; user = 'ann'; password = 'pa'", "tcp b:2 ann x"),
        ("-o b:2 | URL=a:1 USER=ann PASSWORD=pa", "tcp b:2 ann x"),
        ("-o a:1 | URL=a:1 USER=ann PASSWORD=pa", "tcp a:1 ann pa"),
        ("-o b:2 -u bo | URL=nonsense USER=.rig", "tcp b:2 bo x"),
        ("-o a:1 -o b:2 -u ann | PASSWORD=pw", "tcp a:1 ann pw, tcp b:2 ann pw"),
        ("-o a:1 -u ann -o b:2 || user = 'zed'", "tcp a:1 ann x, tcp b:2 ann x"),
        ("-u bo | PASSWORD=new | url = 'a:1'; user = 'ann'; password = 'old'", "tcp a:1 bo new"),
        ("-o a:1 -u ann | NODE_ADDR=n:2#PIN AUTH_TOKEN=T", "quic n:2 T, tcp a:1 ann x"),
        ("--node-addr n:2 | AUTH_TOKEN=T TLS_CERT_SHA256=PIN", "quic n:2 T"),
        ("--practice | URL=a:1 | url = 'b:2'; user = 'ann'", "practice"),
        ("-o a:1 -u ann || practice = true", "tcp a:1 ann x"),
        ("--pool 127.0.0.1:1", "relay http://127.0.0.1:1/"),
    ]);
}

#[test]
fn other_miners_spellings_are_taken_and_a_repeated_option_has_its_last_value() {
    assert_reads(&[
        ("--coin quantus --server a:1 -u ann -w rig -k --api-enable --api-port 1", "tcp a:1 ann.rig x"),
        ("--algorithm-gpu quantus -a qpow --pool a:1 --wallet ann --worker-name rig", "tcp a:1 ann.rig x"),
        ("-o a:1 -u ann -p old -w one -u bo -p new -w two", "tcp a:1 bo.two new"),
        ("--node-addr m:1#PIN --node-addr n:2#PIN --auth-token S --auth-token T", "quic n:2 T"),
        ("-o a:1 -u ann --pass=", "tcp a:1 ann x"),
        ("-o a:1 --tls true -u ann", "tls a:1 ann x"),
        ("-o a:1 --tls off -u ann | TLS=1", "tcp a:1 ann x"),
        ("-o stratum+tcp://a:1 --tls -u ann", "tls a:1 ann x"),
        ("-o tcp://a:1 -u ann || tls = true", "tls a:1 ann x"),
        ("-o 'stratum+tls://a:1#PIN' -u ann -p 'pw'", "tls a:1 ann 'pw'"),
        ("--node-addr 'n:2' --tls-cert-sha256 'PIN' --auth-token T", "quic n:2 T"),
        (r#"| POOL="a:1" USER="ann" WORKER="rig" PROXY="socks5://p:1""#, "tcp a:1 ann.rig x"),
        ("-o a:1 -u ann. -w rig", "tcp a:1 ann.rig x"),
    ]);
    assert_eq!(
        servers(&format!("-o a:1,b:2 -u {ADDRESS},{ADDRESS}.two")).unwrap(),
        format!("tcp a:1 {ADDRESS} x, tcp b:2 {ADDRESS}.two x")
    );
    assert_eq!(servers(&format!("-o a:1 -u '{ADDRESS}\u{200b}'")).unwrap(), format!("tcp a:1 {ADDRESS} x"));
}

#[test]
fn what_is_ambiguous_or_cannot_be_meant_is_refused_and_no_secret_is_quoted() {
    for (input, cause) in [
        ("", "--practice"),
        ("-u ann", "needs a pool"),
        ("--practice -o a:1 -u ann", "cannot be used with"),
        ("-o a:1 -o b:2 -u ann -u bo", "each login"),
        ("-o a:1 -u ann -o b:2 -p SECRET -p other", "a password"),
        ("-u ann -o a:1 -p SECRET -o b:2", "a password"),
        ("-p SECRET -o a:1 -u ann -o b:2 -u bo", "a password"),
        ("-o a:1 -o b:2 -p SECRET | USER=ann", "a password"),
        ("-o a:1 -u ann -o b:2 -u bo | PASSWORD=SECRET", "a password"),
        ("-o a:1!b:2 -u ann -p SECRET!", "one part for each"),
        ("|| url = 'a:1'; user = 'ann'; password = ['one', 'SECRET']", "a password"),
        ("-o quic://p:1 -o quic://n:2 -u ann --auth-token SECRET", "the token"),
        ("-u ann -o quic://p:1 --auth-token SECRET -o quic://n:2", "the token"),
        ("--auth-token SECRET -o quic://n:2 -u ann -o quic://p:1", "the token"),
        ("-o quic://p:1 -u ann | AUTH_TOKEN=SECRET", "the token"),
        ("-o quic://p:1 | AUTH_TOKEN=SECRET | user = 'ann'", "the token"),
        ("-o quic://p:1 -o quic://n:2 --auth-token SECRET | USER=ann", "the token"),
        ("-o quic://p:1 -o quic://n:2 --auth-token SECRET || user = 'ann'", "the token"),
        ("-u ann | URL=quic://p:1,quic://n:2 AUTH_TOKEN=SECRET", "the token"),
        ("-u ann || url = ['quic://p:1', 'quic://n:2']; auth-token = 'SECRET'", "the token"),
        ("-o quic://p:1 --auth-token SECRET | NODE_ADDR=n:2#PIN USER=ann", "the token"),
        ("--node-addr n:2#PIN -u ann | URL=quic://p:1 AUTH_TOKEN=SECRET", "the token"),
        ("-o quic://n:2 --auth-token SECRET --node-addr p:1#PIN -u ann", "the token"),
        (&format!("-o a:1 -u {ADDRESS},"), "other text joined"),
        (&format!("-o a:1 -u {ADDRESS}!rig"), "other text joined"),
        (&format!("-o a:1 -o b:2 | USER={ADDRESS},{ADDRESS}"), "other text joined"),
        ("--node-addr m:1#PIN --auth-token SECRET --node-addr n:2#PIN", "the token"),
        ("--node-addr n:2#PIN | NODE_ADDR=m:1 AUTH_TOKEN=SECRET", "needs --auth-token"),
        ("-o a:1 --tls -o b:2 --tls off -u ann", "both on and off"),
        ("--pool http://a:1 --tls", "plain HTTP"),
        ("-o quic://a:1 -u ann --proxy socks5://p:1", "speaks QUIC"),
        ("--pool http://a:1 --proxy socks5://p:1", "speaks HTTP"),
        ("-o a:1 -u ann --proxy http://me:SECRET@p:1", "like socks5://"),
        ("-o a:1 -u ann --proxy socks5://:SECRET@p:1", "1 to 255 bytes"),
        ("-o a:1 -u ann --proxy socks5://me:@p:1", "1 to 255 bytes"),
        (&format!("-o a:1 -u ann --proxy socks5://{}:SECRET@p:1", "é".repeat(128)), "1 to 255 bytes"),
        (&format!("-o a:1 -u ann --proxy socks5://me:{}@p:1", "SECRET".repeat(43)), "1 to 255 bytes"),
        ("--pool http://a:1 -o b:2 -u ann", "cannot be used with"),
        ("-o a:1 -u ann -w %WORKER_NAME%", "not filled in"),
        (&format!("-o a:1 -w {ADDRESS}"), "Give your address with -u"),
        (&format!("--pool a:1 -w {ADDRESS}.rig"), "Give your address with -u"),
        ("-o a:1 | USER=.rig", "MINER_USER: it has no address"),
        ("|| url = 'a:1'; user = 'qzSECRET'", "line 3: user: the address has a wrong"),
    ] {
        let error = servers(input).expect_err(input).to_string();
        assert!(error.contains(cause) && !error.contains("SECRET"), "{input}: {error}");
    }
}

/// A server that someone means to use. Its name is in its address, and in each of its secrets.
#[derive(Clone, Debug)]
struct Meant {
    name: String,
    scheme: &'static str,
    user: Option<String>,
    password: Option<String>,
    token: Option<String>,
}

impl Meant {
    fn url(&self) -> String {
        format!("{}://{}:1{}", self.scheme, self.name, if self.scheme == "quic" { "#PIN" } else { "" })
    }

    fn login_flags(&self, is_reversed: bool) -> String {
        let parts = [("-u", &self.user), ("-p", &self.password), ("--auth-token", &self.token)];
        let mut flags =
            Vec::from_iter(parts.iter().filter_map(|(flag, it)| Some(format!("{flag} {}", it.as_ref()?))));
        if is_reversed {
            flags.reverse();
        }
        flags.join(" ")
    }

    fn variables(&self) -> String {
        let [user, password, token] =
            [&self.user, &self.password, &self.token].map(|it| it.as_deref().unwrap_or(""));
        format!("URL={} USER={user} PASSWORD={password} AUTH_TOKEN={token}", self.url())
    }
}

/// The first and the last have a login of their own, since else the others' would be one for them all.
fn meant(layer: &'static str, count: std::ops::Range<usize>) -> impl Strategy<Value = Vec<Meant>> {
    prop::collection::vec((0..4usize, any::<[bool; 2]>()), count).prop_map(move |choices| {
        let last = choices.len().saturating_sub(1);
        let server = |(place, (kind, [has_user, has_password])): (usize, (usize, [bool; 2]))| {
            let name = format!("{layer}{place}");
            let is_node = kind == 3;
            Meant {
                scheme: ["tcp", "tls", "quic", "quic"][kind],
                user: (!is_node && (has_user || place == 0 || place == last)).then(|| format!("user-{name}")),
                password: (kind < 2 && has_password).then(|| format!("secret-{name}")),
                token: is_node.then(|| format!("secret-{name}")),
                name,
            }
        };
        choices.into_iter().enumerate().map(server).collect()
    })
}

fn as_lists(servers: &[Meant]) -> String {
    let list = |part: fn(&Meant) -> Option<String>| {
        json!(Vec::from_iter(servers.iter().map(|it| part(it).unwrap_or_default())))
    };
    format!(
        "url = {}\nuser = {}\npassword = {}\nauth-token = {}",
        list(|it| Some(it.url())),
        list(|it| it.user.clone()),
        list(|it| it.password.clone()),
        list(|it| it.token.clone())
    )
}

fn is_sent_only_its_own(server: &str) -> bool {
    let name = server.split([' ', ':']).nth(1).unwrap();
    server.split(' ').filter_map(|word| word.strip_prefix("secret-")).all(|owner| owner == name)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 600, failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_secret_reaches_only_the_server_that_it_was_given_for(
        in_flags in meant("flag", 0..5),
        in_variables in meant("variable", 0..2),
        in_file in meant("file", 0..4),
        [is_login_first, is_reversed] in any::<[bool; 2]>(),
    ) {
        let flags_of = |server: &Meant| match is_login_first {
            true => format!("{} -o {} ", server.login_flags(is_reversed), server.url()),
            false => format!("-o {} {} ", server.url(), server.login_flags(is_reversed)),
        };
        let flags = String::from_iter(in_flags.iter().map(flags_of));
        let variables = String::from_iter(in_variables.iter().map(Meant::variables));
        let used = [&in_flags, &in_variables, &in_file].into_iter().find(|layer| !layer.is_empty());
        // With a node at either end, one pool's login stands before or after all the pools.
        let is_one_login = in_flags.iter().filter(|it| it.user.is_some() || it.password.is_some()).count() == 1;
        prop_assume!(!is_one_login || in_flags.iter().filter(|it| it.token.is_none()).count() == 1);

        let outcome = servers_with(&flags, &variables, &file(&as_lists(&in_file)).unwrap());
        let (Ok(servers), Some(used)) = (&outcome, used) else {
            // The forms that the manual shows are refused only for want of a user.
            let has_user = used.is_some_and(|it| it[0].user.is_some());
            prop_assert!(!has_user || is_login_first && in_flags.len() > 1, "{flags}: {outcome:?}");
            return Ok(());
        };
        prop_assert_eq!(servers.len(), used.len());
        for (server, meant) in servers.iter().zip(used) {
            prop_assert!(is_sent_only_its_own(server), "{flags}: {servers:?}");
            let has_secret = meant.password.is_some() || meant.token.is_some();
            prop_assert_eq!(server.contains("secret-"), has_secret, "{}: {:?}", flags, servers);
        }
    }

    #[test]
    fn on_the_page_a_password_stays_with_its_pool_through_any_changes(
        lists in prop::collection::vec(prop::sample::subsequence(vec!["a", "b", "c", "d"], 1..=4).prop_shuffle(), 1..4),
    ) {
        let mut settings = file("url = ['a:1', 'b:1']\nuser = 'ann'\npassword = ['secret-a', 'secret-b']").unwrap();
        let mut saved = vec!["a", "b"];
        for names in lists {
            let urls = Vec::from_iter(names.iter().map(|name| format!("{name}:1")));
            settings = changed(&settings, json!({ "url": urls, "user": "ann" })).unwrap();
            saved.retain(|name| names.contains(name));
            let expected = names.iter().map(|name| match saved.contains(name) {
                true => format!("tcp {name}:1 ann secret-{name}"),
                false => format!("tcp {name}:1 ann x"),
            });
            prop_assert_eq!(servers_with("", "", &settings).unwrap(), Vec::from_iter(expected));
        }
    }
}

fn changed(settings: &Settings, change: Json) -> Result<Settings, lendwatt_settings::SettingsError> {
    settings.changed(&serde_json::from_value(json!({ "quantus": change })).unwrap())
}

#[test]
fn the_page_changes_the_pools_with_no_secret_in_hand() {
    let one = "stratum = 'tls://a:1'; user = 'ann'; password = 'pa'";
    let node = "node-addr = 'n:2'; auth-token = 'T'; tls-cert-sha256 = 'PIN'";
    for (before, change, expected) in [
        (one, json!({ "url": ["tls://a:1", "b:2"] }), "tls a:1 ann pa, tcp b:2 ann x"),
        (one, json!({ "url": ["stratum+tls://A:1/"], "user": "bo" }), "tls a:1 bo pa"),
        (one, json!({ "url": ["tcp://a:1"] }), "tcp a:1 ann x"),
        (one, json!({ "url": "tls://a:2" }), "tls a:2 ann x"),
        (one, json!({ "url": ["b:2", "tls://a:1"], "password": "pb" }), "tcp b:2 ann pb, tls a:1 ann pa"),
        (
            one,
            json!({ "url": ["tls://a:1", "b:2"], "password": [null, "pb"] }),
            "tls a:1 ann pa, tcp b:2 ann pb",
        ),
        (one, json!({ "password": null }), "tls a:1 ann x"),
        (one, json!({ "url": null, "practice": true }), "practice"),
        ("practice = true", json!({ "url": "a:1", "user": "ann" }), "tcp a:1 ann x"),
        (
            "url = ['a:1', 'b:2']; user = 'ann'; password = 'pw'",
            json!({ "user": ["ann", "bo"] }),
            "tcp a:1 ann pw, tcp b:2 bo pw",
        ),
        (
            "url = ['a:1', 'b:2']; user = ['ann', 'bo']",
            json!({ "url": ["b:2", "a:1"] }),
            "tcp b:2 bo x, tcp a:1 ann x",
        ),
        (node, json!({ "url": "quic://p:1", "user": "ann" }), "quic p:1 ann"),
        (
            &format!("{node}; {one}"),
            json!({ "url": ["tls://a:1", "b:2"] }),
            "tls a:1 ann pa, quic n:2 T, tcp b:2 ann x",
        ),
        (
            "url = 'quic://n:2'; auth-token = 'T'",
            json!({ "url": ["quic://p:1", "quic://n:2"], "user": "ann" }),
            "quic p:1 ann, quic n:2 T",
        ),
        (node, json!({ "url": null, "user": null, "worker": "rig" }), "quic n:2 T"),
    ] {
        let after = changed(&file(&before.replace(';', "\n")).unwrap(), change.clone()).unwrap();
        assert_eq!(servers_with("", "", &after).unwrap().join(", "), expected, "{change}");
    }
}

#[test]
fn the_page_is_shown_no_secret_and_no_flag() {
    let table =
        format!("stratum = 'a:1,b:2'\nuser = '{ADDRESS}'\npassword = 'SECRET'\nproxy = 'me:SECRET@p:1'");
    let settings = file(&table).unwrap();
    let source = |address| json!({ "kind": "pool", "address": address, "user": ADDRESS, "hasPassword": true, "isAddress": true });
    let sources = ["a:1", "b:2"].map(source);
    assert_eq!(
        json!(settings.view()["quantus"]),
        json!({ "url": ["a:1", "b:2"], "user": [ADDRESS], "password": true, "proxy": true, "sources": sources })
    );
    for (change, key) in [
        (json!({ "user": null }), "user"),
        (json!({ "user": &ADDRESS[1..] }), "user"),
        (json!({ "url": "a" }), "url"),
        (json!({ "url": "quic://a:1" }), "proxy"),
    ] {
        let problem = changed(&settings, change).err().unwrap().problem();
        assert!(problem.key.as_deref() == Some(key) && !problem.message.contains("--"), "{problem:?}");
    }
    assert_eq!(file("").unwrap().check_complete("quantus").unwrap_err().key, "url");
}
