//! The flags that name a source and a payee.

use tempfile::tempdir;

use super::rig::{Relay, Upstream, saved_credentials};
use crate::command_line::program;

#[test]
fn a_token_and_a_pin_are_read_from_files_as_people_save_them() {
    let (node, folder) = (Upstream::start("node"), tempdir().unwrap());
    for [token_file, pin_file] in saved_credentials(&node, folder.path()) {
        let _relay = Relay::start(&format!(
            "--payee Ada --node-addr {} --auth-token-file {} --tls-cert-sha256-file {}",
            node.address.replace("127.0.0.1", "localhost"),
            token_file.display(),
            pin_file.display()
        ));
        node.expect("login");
    }
}

#[test]
fn flags_that_do_not_fit_exit_with_2_and_quote_no_secret() {
    let upstream = Upstream::start("tcp");
    let pin = format!("--tls-cert-sha256 {}", upstream.pin);
    let node = format!("--node-addr {}", upstream.address);
    let pool = format!("--stratum stratum+tcp://{}", upstream.address);
    for (flags, cause) in [
        (format!("{node} {pin} --auth-token SECRET"), "real mining needs --payee"),
        (format!("{pool} --user ada --password SECRET"), "real mining needs --payee"),
        (format!("{pool} --user ada --payee="), "it is empty"),
        (format!("{pool} --user ada --payee A\x07"), "control character"),
        (format!("{pool} --user ada --payee {}", "é".repeat(201)), "at most 200 characters"),
        ("--payee Ada".into(), "pay no one"),
        (format!("{node} {pin}"), "needs --auth-token"),
        (format!("{node} --auth-token SECRET"), "needs --tls-cert-sha256"),
        (format!("{node} --auth-token t --tls-cert-sha256 SECRET"), "64 hex digits"),
        (format!("{node} {pin} --auth-token {}", "SECRET".repeat(86)), "at most 512 characters"),
        (format!("{node} {pin} --auth-token-file SECRET"), "--auth-token-file could not be read"),
        (format!("{node} {pin} --auth-token-file Cargo.lock"), "over 4096 bytes"),
        (format!("{node} {pin} --auth-token SECRET --auth-token-file f"), "cannot be used with"),
        ("--pool http://127.0.0.1:1".into(), "another relay"),
        (format!("{pool} --auth-token SECRET"), "a token needs --node-addr"),
        ("--auth-token SECRET".into(), "--node-addr"),
        (pin.clone(), "needs --node-addr or --stratum"),
        (pool.clone(), "needs --user"),
        (format!("{pool} --user ada {pin}"), "no certificate to pin"),
        (pool.replace("stratum+tcp", "http"), "must begin with stratum+tcp://"),
        (pool.replace("//", "//me:SECRET@"), "a host and a port"),
    ] {
        let output = program(&format!("serve --listen 0 {flags}")).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(2) && said.contains(cause) && !said.contains("SECRET"),
            "{flags}: {said}"
        );
    }
}
