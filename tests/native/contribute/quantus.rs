//! `quantus`, with each source of jobs.

use std::collections::HashMap;
use std::net::TcpListener;

use lendwatt_quantus::{Bytes, Difficulty, Nonce, hash};
use serde_json::{Value, json};
use tempfile::tempdir;

use super::mock::{listen, reply};
use super::running::{Running, contributor};
use crate::relay::rig::{Relay, Upstream, saved_credentials};

const BEYOND_REACH: u64 = 1_000_000_000_000_000;

fn mine(source: &str) -> Running {
    Running::start(&format!("quantus --json {source}"))
}

fn scrape(run: &Running) -> HashMap<String, f64> {
    let url = run.until("metrics", |_| true)["url"].as_str().unwrap().to_owned();
    assert!(url.starts_with("http://127.0.0.1:"), "{url}");
    let agent = ureq::Agent::config_builder().proxy(None).build().new_agent();
    let text = agent.get(url).call().unwrap().body_mut().read_to_string().unwrap();
    let samples =
        text.lines().filter(|line| !line.starts_with('#')).map(|line| line.rsplit_once(' ').unwrap());
    samples.map(|(name, value)| (name.into(), value.parse().unwrap())).collect()
}

#[test]
fn a_node_gets_one_solution_for_each_job_however_many_are_found() {
    let node = Upstream::start("node --difficulty 200");
    let run = mine(&format!("serve {}", node.node_flags()));
    node.expect("login");
    let events = Vec::from_iter((0..20).map(|_| node.next_event()));
    // A second goes out only if the node is over half a second late with its next job.
    assert!(events.iter().filter(|event| event["event"] == "accepted").count() >= 17, "{events:?}");
    run.until("result", |share| share["nonce"] == events[0]["nonce"]);
    assert!(!(run.output() + &run.log()).contains(&node.token));
}

#[test]
fn upstreams_variables_and_files_as_people_save_them_reach_the_node() {
    let (node, folder) = (Upstream::start("node --difficulty 20000"), tempdir().unwrap());
    for [token_file, pin_file] in saved_credentials(&node, folder.path()) {
        let mut command = contributor("quantus serve");
        command.env("MINER_NODE_ADDR", &node.address).env("MINER_AUTH_TOKEN", "");
        command.env("MINER_AUTH_TOKEN_FILE", token_file).env("MINER_TLS_CERT_SHA256_FILE", pin_file);
        command.envs([("MINER_CUDA_GPU", "0"), ("MINER_VERBOSE", "1"), ("MINER_CPU_BATCH_SIZE", "10000")]);
        let run = Running::spawn(&mut command, None);
        while node.next_event()["event"] != "login" {}
        while node.next_event()["event"] != "accepted" {}
        run.has_logged("--cpu-batch-size is ignored");
    }
}

#[test]
fn a_refused_token_is_final() {
    let node = Upstream::start("node");
    let run =
        mine(&node.node_flags().replace(&node.token, "SECRET")).exits_with(1).has_logged("refused the token");
    assert!(!(run.output() + &run.log()).contains("SECRET"));
}

#[test]
fn a_pool_gets_no_share_twice_and_none_for_a_job_that_is_known_to_be_over() {
    let pool = Upstream::start("tcp --no-job --difficulty 5000");
    let run = mine(&pool.pool_flags("tcp"));
    pool.expect("login");
    run.until("status", |it| it["message"].as_str().unwrap().contains("The pool has no job yet."));
    // The first job comes back, as it was.
    for (id, extranonce) in [("a", "00000001"), ("b", "fffffffe"), ("a", "00000001")] {
        pool.order(json!({ "job": { "id": id, "header": "77".repeat(32), "extranonce": extranonce } }));
        // These were on their way.
        while pool.next_event()["job_id"] != id {}
        for _ in 0..20 {
            let share = pool.expect("accepted");
            assert!(share["job_id"] == id && share["nonce"].as_str().unwrap().starts_with(extranonce));
        }
    }
}

#[cfg(unix)]
#[test]
fn after_an_interrupt_the_counts_are_the_pools() {
    let pool = Upstream::start("tcp --difficulty 20000");
    let run = mine(&pool.pool_flags("tcp"));
    run.until("result", |_| true);
    for (words, count) in [("Stale share", "stale"), ("Banned", "rejected")] {
        pool.order(json!({ "answer": { "error": { "code": -1, "message": words } } }));
        run.until("status", |it| it["shares"][count].as_u64() > Some(0));
    }
    run.signal("INT");
    let run = run.exits_with(0).has_logged("The pool refused a share: Banned");
    let shares = &run.last_status()["shares"];
    let events = pool.last_events();
    let (after_login, results) = (events[1..].iter(), run.events("result"));
    assert!(after_login.zip(&results).all(|(judged, told)| judged["nonce"] == told["nonce"]));
    let counted: u64 =
        ["accepted", "stale", "rejected"].map(|count| shares[count].as_u64().unwrap()).iter().sum();
    assert_eq!(events.iter().filter(|event| event["event"] == "accepted").count() as u64, counted);
}

#[test]
fn a_backup_pool_takes_over() {
    let [untrusted, first, backup] =
        ["tls", "tcp --difficulty 20000", "tls --difficulty 20000"].map(Upstream::start);
    let run = mine(&format!(
        "--stratum stratum+tls://{} {} --stratum stratum+tls://{}#{}",
        untrusted.address,
        first.pool_flags("tcp"),
        backup.address,
        backup.pin
    ));
    first.expect("login");
    first.expect("accepted");
    first.order(json!({ "restart": "" }));
    backup.expect("login");
    backup.expect("accepted");
    run.has_logged(&format!("No link to the pool at {}: the pool is not trusted", untrusted.address));
}

#[test]
fn through_our_relay_a_solution_reaches_the_node() {
    let node = Upstream::start("node --difficulty 20000");
    let relay = Relay::start(&node.as_node());
    let run = mine(&format!("--pool {}", relay.served.1));
    node.expect("login");
    let nonce = node.expect("accepted")["nonce"].clone();
    run.until("result", |share| share["nonce"] == nonce);
    run.until("status", |it| it["message"] == "Mining Quantus for Ada.");
}

#[test]
fn the_http_pool_service_is_recognised_and_its_tokens_are_printed() {
    let (header, target) = (Bytes([9; 32]), Difficulty::at_least_one(1000).target());
    let url = listen(move |call, stream| match &*call.path {
        "/api/stats" => reply(stream, 200, "{}"),
        "/api/session" => {
            let challenge = json!({
                "session_id": "1", "header_hash": header, "nonce_start": "0", "nonce_end": "10000000000000000",
                "share_target": target, "expires_in_secs": 120,
            });
            reply(stream, 200, &challenge.to_string());
        }
        "/api/share" => {
            let nonce: Nonce =
                serde_json::from_value(call.body.parse::<Value>().unwrap()["nonce"].take()).unwrap();
            let token = target.is_met_by(hash(&header, &nonce)).to_string();
            reply(stream, 200, &json!({ "token": token, "block_found": false }).to_string());
        }
        _ => reply(stream, 404, ""),
    });
    let run = mine(&format!("--pool {url}"));
    assert_eq!(run.until("result", |_| true)["token"], "true");
    run.has_logged("pays no miner");
    mine(&format!("--pool {url}/elsewhere")).exits_with(1).has_logged("neither a Lendwatt relay nor");
}

#[test]
fn it_practises_on_the_embedded_server_only_when_asked_to() {
    mine("").exits_with(2).has_logged("no pool or node is named");
    let run = mine("--practice");
    run.until("status", |it| it["terms"]["source"] == "practice" && it["rate"].as_f64() > Some(0.0));
    run.has_logged("embedded server sets practice jobs, which pay no one");
}

#[test]
fn upstreams_metrics_are_there_before_a_job_and_add_up_while_one_runs() {
    let node = Upstream::start("node --no-job");
    let run = mine(&format!("--cpu-workers 3 --gpu-throttle-ms 50 {}", node.node_flags()));
    run.until("status", |it| it["state"] == "waiting");
    let idle = scrape(&run);
    assert_eq!(
        ["miner_hash_rate", "miner_hashes_total", "miner_active_jobs"].map(|name| idle[name]),
        [0.0; 3]
    );

    node.order(json!({ "job": { "difficulty": BEYOND_REACH } }));
    let status =
        run.until("status", |it| it["devices"][0]["threads"] == 3 && it["rate"].as_f64() > Some(0.0));
    let busy = scrape(&run);
    let counts = ["active_jobs", "workers", "cpu_workers", "gpu_devices", "gpu_hash_rate", "effective_cpus"];
    let cores = lendwatt_devices::cores() as f64;
    assert_eq!(counts.map(|name| busy[&format!("miner_{name}")]), [1.0, 3.0, 3.0, 0.0, 0.0, cores]);
    assert!(
        busy["miner_hash_rate"] > 0.0 && busy["miner_hash_rate"] == busy["miner_cpu_hash_rate"],
        "{busy:?}"
    );
    assert!(busy["miner_hashes_total"] >= status["hashes"].as_f64().unwrap());
    assert!(!run.log().contains("The intensity is"), "only a GPU is throttled");
}

#[cfg(feature = "wgpu")]
#[test]
fn a_gpu_and_the_cpu_mine_together_and_each_has_its_rate() {
    let run = mine("--practice --gpu-devices 1 --cpu-workers 2 --allow-software --gpu-throttle-ms 4");
    let mut metrics = HashMap::new();
    let both_work = || {
        metrics = scrape(&run);
        metrics["miner_gpu_hash_rate"] > 0.0 && metrics["miner_cpu_hash_rate"] > 0.0
    };
    run.until("status", |_| true);
    assert!(crate::relay::rig::eventually(both_work), "{}", run.log());
    let of_devices = metrics.iter().filter(|(name, _)| name.starts_with("lendwatt_device_rate{"));
    assert_eq!(metrics["miner_hash_rate"], of_devices.map(|(_, rate)| rate).sum::<f64>());
    assert_eq!(metrics["miner_gpu_devices"], 1.0);
    run.until_logged("The intensity is 75%.");
}

#[test]
fn a_busy_metrics_port_stops_only_a_run_that_asked_for_it() {
    // Whoever has the usual port, the second of these cannot.
    let [_first, second] = [(); 2].map(|()| {
        let run = Running::spawn(
            contributor("quantus --practice --json --intensity 5%").env_remove("MINER_METRICS_PORT"),
            None,
        );
        run.until("status", |_| true);
        run
    });
    assert!(scrape(&second).contains_key("miner_hash_rate"));
    second.has_logged("cannot have port 9900").has_logged("The intensity is 5%.");

    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let asked = mine(&format!("--practice --metrics-port {}", taken.local_addr().unwrap().port()));
    asked.exits_with(1).has_logged("could not serve the metrics");
}

#[cfg(unix)]
#[test]
fn output_that_no_one_reads_holds_up_neither_mining_nor_a_signal() {
    let (pool, data) = (Upstream::start("tcp --difficulty 200"), tempfile::tempdir().unwrap());
    let (_unread, pipe) = std::io::pipe().unwrap();
    let mut command = contributor(&format!("quantus --json {}", pool.pool_flags("tcp")));
    let mut miner = command
        .arg("--data")
        .arg(data.path())
        .stdout(pipe.try_clone().unwrap())
        .stderr(pipe)
        .spawn()
        .unwrap();
    pool.expect("login");
    // Far more lines than a pipe holds.
    (0..2000).for_each(|_| drop(pool.expect("accepted")));
    std::process::Command::new("sh").args(["-c", &format!("kill {}", miner.id())]).status().unwrap();
    assert!(miner.wait().unwrap().success());
}

#[test]
fn shares_that_a_pool_ignores_are_shown_as_unanswered() {
    let pool = Upstream::start("tcp --difficulty 20000");
    let run = mine(&pool.pool_flags("tcp"));
    run.until("result", |_| true);
    pool.order(json!({ "answer": { "id": 0, "result": true } }));
    run.until("status", |it| it["shares"]["unanswered"].as_u64() > Some(0));
}
